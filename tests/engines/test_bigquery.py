"""What is peculiar to BigQuery, through Google's driver on ZetaSQL."""

import pyarrow as pa
import pytest
from engines.backends import new_name, orders
from engines.test_large_models import tree_of_cuts
from engines.test_same_results import facts
from models.random_models import probes

import roughsql
from roughsql.api.fitted import Fitted
from roughsql.sql.engines.bigquery.catalog import BigQuery

ROWS = pa.table({"share": ["5%", "5%%", "%s", "%(x)s"] * 10, "d": [*"abcd"] * 10})


@pytest.fixture
def service(bigquery):
    bigquery.service.billed.clear()
    bigquery.service.received.clear()
    return bigquery.service


def test_percent_signs_reach_the_service_as_they_are(bigquery):
    name, query = new_name(), f"SELECT * FROM {bigquery.load(ROWS)} WHERE share != '%%'"
    connection = bigquery.connect()
    roughsql.fit(connection, query=query, into=connection, name=name, full=True)
    scored = roughsql.predict(connection, connection, name=name, query=query)
    assert scored["prediction"].to_pylist() == scored["d"].to_pylist() == ROWS["d"].to_pylist()


def test_the_check_on_connecting_notices_a_driver_that_drops_them(bigquery, monkeypatch):
    monkeypatch.setattr(BigQuery, "begin", lambda _: None)
    with pytest.raises(roughsql.EngineError, match="treats text otherwise"):
        roughsql.reduce(bigquery.reader, query="SELECT 1 AS a, 2 AS b")


def test_an_array_is_set_aside_and_a_required_column_is_not(bigquery, service):
    name, odd = new_name(), "[share] AS tags, [1, 2] AS sizes, STRUCT(1 AS a) AS pair"
    bigquery.run(f"CREATE TABLE {name} AS SELECT {odd}, * FROM {bigquery.load(ROWS)}")
    tables = service.datasets["shop"]
    tables[name] = tables[name]._replace(required=("share",))
    found = roughsql.reduce(bigquery.reader, table=name, method="gain")
    assert found.columns == ["share"]
    assert found.set_aside == {
        "tags": "type array can't be grouped",
        "sizes": "type array can't be grouped",
        "pair": "type record can't be grouped",
    }
    scored = roughsql.fit(ROWS, full=True).predict(bigquery.reader, table=name)
    assert scored["sizes"].to_pylist() == [[1, 2]] * len(ROWS)


@pytest.mark.parametrize("kind", ["tree", "scorecard"])
def test_columns_may_be_named_as_the_aliases_of_tables(bigquery, kind):
    rows = orders(300).rename_columns(["order_id", "T", "r", "t_", "m", "s", "v", "outcome"])
    table, options = bigquery.load(rows), {"model": kind, "sample": 200}
    model = roughsql.fit(bigquery.reader, table=table, **options)
    wanted = roughsql.fit(rows, **options).predict(rows)["prediction"].to_pylist()
    predicted = model.predict(bigquery.reader, table=table).to_pylist()
    for scored in (predicted, bigquery.select(model.export(dialect="bigquery", table=table))):
        assert [row["prediction"] for row in sorted(scored, key=lambda x: x["order_id"])] == wanted


@pytest.mark.parametrize("method", ["auto", "gain"])
def test_every_billed_read_is_counted_and_foretold(bigquery, service, method):
    rows = orders(2500).select(["gift", "price", "outcome"])
    rows = rows.add_column(0, "code", pa.array([f"{n % 7}.5" for n in range(2500)]))
    options = {"table": bigquery.load(rows), "sample": 300, "method": method}
    planned = roughsql.reduce(bigquery.reader, dry_run=True, **options)
    assert not service.billed
    found = roughsql.reduce(bigquery.reader, **options)
    assert facts(found) == facts(roughsql.reduce(rows, sample=300, method=method))
    assert found.scans >= len(service.billed)  # Two readings in one statement are billed once.
    if method == "auto":
        assert found.scans == len(service.billed) == planned.most_scans


def test_a_model_is_stored_and_replaced_in_few_round_trips(bigquery, service):
    model, name, before = roughsql.fit(ROWS), new_name(), len(bigquery.catalog())
    for replace, besides in ((False, 7), (True, 12)):
        service.received.clear()
        model.save(bigquery.address, name, replace=replace)
        assert len(service.received) <= len(bigquery.catalog()) - before + besides


def test_a_block_of_renames_that_fails_midway_is_undone(bigquery, service, monkeypatch):
    from engines.bigquery_api import RefusalError

    name, run = new_name(), service.run
    roughsql.fit(ROWS, full=True).save(bigquery.address, name)
    before, refusals = bigquery.catalog(), [RefusalError("Access Denied", 403, "accessDenied")]

    def refusing(sql, default):
        if sql.endswith(f"RENAME TO `{name}_rules`") and refusals:
            raise refusals.pop()
        return run(sql, default)

    monkeypatch.setattr(service, "run", refusing)
    with pytest.raises(roughsql.InputError, match="refused: Access Denied"):
        roughsql.fit(orders(100)).save(bigquery.address, name, replace=True)
    assert bigquery.catalog() == before
    assert roughsql.load(bigquery.reader, name).columns == ["share"]


@pytest.mark.parametrize(("rules", "is_a_table"), [(50, False), (4000, True)])
def test_a_dbt_model_too_long_for_a_view_is_a_table(bigquery, tmp_path, rules, is_a_table):
    import jinja2
    from google.api_core.exceptions import BadRequest

    table, asked = bigquery.load(probes(0).slice(0, 3)), {}
    Fitted(tree_of_cuts(rules)).export("dbt", dialect="bigquery", table="rows", output=tmp_path)
    template = jinja2.Template((tmp_path / "rows_scored.sql").read_text())
    sql = template.render(ref=lambda _: table, config=lambda **given: asked.update(given) or "")
    assert asked == ({"materialized": "table"} if is_a_table else {})
    if is_a_table:
        with pytest.raises(BadRequest, match="view is too large"):
            bigquery.run(f"CREATE VIEW {new_name()} AS {sql}")
    bigquery.run(f"CREATE {'TABLE' if is_a_table else 'VIEW'} {table}_scored AS {sql}")
    assert bigquery.run(f"SELECT COUNT(prediction) FROM {table}_scored") == [(3,)]


def test_a_dataset_that_cannot_be_listed_is_not_called_empty(bigquery, service, monkeypatch):
    table = bigquery.load(ROWS)
    monkeypatch.setattr(service, "hidden", {"shop"})
    for call in (
        lambda: roughsql.reduce(bigquery.reader, table=table),
        lambda: roughsql.reduce(bigquery.reader, table=f"shop.{table}"),
        lambda: roughsql.load(bigquery.reader, "churn"),
        lambda: roughsql.load(bigquery.reader, "shop.churn"),
        lambda: roughsql.fit(ROWS, into=bigquery.address),
    ):
        with pytest.raises(roughsql.InputError, match=r"Can't list the tables.*Access Denied"):
            call()


def test_a_connection_needs_no_default_dataset(bigquery):
    connection, table, name = bigquery.connect(None), bigquery.load(ROWS), f"shop.{new_name()}"
    with pytest.raises(roughsql.InputError, match=r"write schema\.table"):
        roughsql.reduce(connection, table=table)
    with pytest.raises(roughsql.InputError, match="no model"):
        roughsql.load(connection, name)
    roughsql.fit(connection, table=f"`test-project.shop.{table}`", into=connection, name=name)
    assert roughsql.load(connection, name).columns == ["share"]


def test_an_error_is_the_services_own_sentence(bigquery):
    with pytest.raises(roughsql.InputError, match="BigQuery says: Unrecognized name: nothing"):
        roughsql.reduce(bigquery.reader, query="SELECT nothing")


@pytest.mark.xfail(
    reason="this build of ZetaSQL lacks und:ci", raises=roughsql.InputError, strict=True
)
def test_a_columns_collation_is_ignored(bigquery):
    query = "SELECT COLLATE(x, 'und:ci') AS grade, x AS d FROM UNNEST(['a', 'A']) AS x"
    found = roughsql.reduce(bigquery.reader, query=f"{query} WHERE COLLATE(x, 'und:ci') = 'a'")
    assert found.granules == 2
