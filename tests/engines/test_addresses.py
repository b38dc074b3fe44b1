"""Addresses that can't be used get a message, and the message holds no password."""

import subprocess
import sys
import traceback

import pytest

import roughsql

SECRET = "hunter2"


def refusal(address):
    with pytest.raises(roughsql.InputError) as caught:
        roughsql.reduce(address, table="orders")
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    ("login", "options", "message"),
    [
        (f"reader:{SECRET}", "", "password authentication failed"),
        ("reader", f"?password={SECRET}", "password authentication failed"),
        (f"reader:%zz{SECRET}", "", "not of the form"),
        (f"reader:{SECRET}", "?colour=red", "not of the form"),
    ],
)
def test_a_bad_postgres_login(postgres, login, options, message):
    server = postgres.address.rpartition("@")[2]
    assert message in refusal(f"postgresql://{login}@{server}{options}")


def test_a_password_that_is_taken_for_a_database(postgres):
    server = postgres.address.rpartition("@")[2].partition("/")[0]
    assert "write @ as %40" in refusal(f"postgresql://{server}/{SECRET}@db?user=reader&password=x")


def test_a_bad_spark_address(spark):
    assert "not of the form" in refusal(f"{spark.address}/;token={SECRET}=;oops")


@pytest.mark.parametrize(
    "address", [f"oracle://me:{SECRET}@db.invalid/shop", f"host=db.invalid password={SECRET}"]
)
def test_another_kind_of_address(address):
    assert "starts with postgresql://" in refusal(address)


@pytest.mark.parametrize("scheme", ["abfss", "az", "wasbs", "hdfs"])
def test_a_store_of_files_is_not_taken_for_a_database(scheme):
    with pytest.raises(roughsql.InputError, match=f"doesn't read {scheme}://.*Download") as caught:
        roughsql.reduce(f"{scheme}://sales@store.invalid/orders.parquet?sig={SECRET}")
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("module", "address", "extra"),
    [("psycopg", "postgresql://db.invalid", "postgres"), ("pyspark", "sc://db.invalid", "spark")],
)
def test_a_missing_extra_gets_its_install_command(module, address, extra):
    script = f"import sys, roughsql.cli; sys.modules[{module!r}] = None; roughsql.cli.main()"
    command = [sys.executable, "-c", script, "reduce", address, "--table", "orders"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert f"pip install 'roughsql[{extra}]'" in done.stderr
