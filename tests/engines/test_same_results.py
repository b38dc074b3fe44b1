"""Every command gives the same result on every engine as on the table in memory."""

import json
import random
import re
import warnings
from decimal import Decimal

import duckdb
import oracle
import pyarrow as pa
import pyarrow.parquet
import pytest
from engines.backends import PLAN, new_name, orders
from tables import ROOT

import roughsql

ORDERS = orders()
CATEGORIES = [PLAN, "gift", "items", "due"]
OWN_FIGURES = ("statements", "scans", "rows_fetched", "seconds", "source", "notes", "tables")


@pytest.fixture(scope="module")
def table(backend):
    return backend.load(ORDERS)


def facts(report):
    def shared(own):  # SQL is written in each engine's dialect.
        return {key: value for key, value in own.items() if not key.endswith("_sql")}

    found = json.loads(json.dumps(report.to_dict(), default=str), object_hook=shared)
    return {key: value for key, value in found.items() if key not in OWN_FIGURES}


def same(function, address, table, **options):
    found = function(address, table=table, **options)
    assert facts(found) == facts(function(ORDERS, **options))
    return found


def by_id(table):
    return table.sort_by("order_id").select(["prediction", "rule_id", "confidence", "status"])


def test_a_reduct_keeps_what_the_oracle_counts(backend, table):
    found = same(roughsql.reduce, backend.reader, table, columns=CATEGORIES, method="rslrs")
    rows = [
        {name: row[name] for name in CATEGORIES} | {"d": row["outcome"]}
        for row in ORDERS.to_pylist()
        if row["outcome"] is not None
    ]
    assert found.dependency == oracle.positive(rows, CATEGORIES) / len(rows)
    assert found.granules == len(oracle.granules(rows, found.columns))


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("reduce", {"method": "gain", "sample": 120}),
        ("reduce", {"method": "shortest"}),
        ("reducts", {"bins": "quantile:3"}),
        ("check", {"columns": CATEGORIES}),
        ("rank", {}),
        ("segments", {"sample": 200}),
        ("evaluate", {"folds": 2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value),
)
def test_commands(backend, table, command, options):
    same(getattr(roughsql, command), backend.reader, table, **options)


@pytest.mark.usefixtures("in_place")
@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("reduce", {"method": "gain", "sample": 120, "columns": [PLAN, "gift", "placed"]}),
        ("reducts", {"columns": CATEGORIES[:3], "time_limit": 3600}),
        ("check", {"columns": CATEGORIES}),
        ("fit", {"columns": [PLAN, "gift"], "method": "rslrs"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_commands_on_tables_too_large_to_fetch(native, command, options, monkeypatch):
    monkeypatch.setattr("roughsql.rough.granules.boundary.FEWEST_ROWS_TO_SHRINK", 0)
    monkeypatch.setattr("roughsql.rough.granules.boundary.FEWEST_ROWS_FOR_MASKS", 0)
    if command == "reducts":
        monkeypatch.setattr("roughsql.table.coded.LONGEST_DICTIONARY", 4)
    same(getattr(roughsql, command), native.reader, native.load(ORDERS), **options)


@pytest.mark.usefixtures("in_place")
@pytest.mark.parametrize("role", ["address", "reader"])
@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("reduce", {"sample": 120}),
        ("reduce", {"method": "quickreduct", "bins": "none"}),
        ("reduce", {"method": "astar"}),
        ("evaluate", {"folds": 2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value),
)
def test_searches_with_and_without_temporary_tables(postgres, role, command, options):
    same(getattr(roughsql, command), getattr(postgres, role), postgres.load(ORDERS), **options)


@pytest.mark.usefixtures("in_place")
def test_the_shortcuts_for_large_noisy_tables(native, monkeypatch):
    options = {"method": "gain", "sample": 120, "columns": [PLAN, "gift", "placed"]}
    wanted = facts(roughsql.reduce(ORDERS, **options))
    lowered = {"FEWEST_ROWS_FOR_EXCEPTIONS": 0, "MOST_EXCEPTIONS": 1000, "WORTH_HALVING": 0}
    for name, value in (lowered | {"ROWS_A_RULE": 2}).items():
        monkeypatch.setattr(f"roughsql.rough.granules.prefixes.{name}", value)
    assert facts(roughsql.reduce(native.reader, table=native.load(ORDERS), **options)) == wanted


def test_neighborhoods_say_that_they_fetch_rows(backend, table):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        same(roughsql.reduce, backend.reader, table, method="nrs", delta=0.1)
    notes = [note for note in caught if "were fetched" in str(note.message)]
    assert len(notes) == (backend.dialect != "duckdb")


def test_a_wide_table_of_few_values(backend):
    """Its sample hashes dozens of columns, which an optimizer can take hours over."""
    rng = random.Random(0)
    cells = {f"c{column}": rng.choices(range(2), k=300) for column in range(70)}
    wide = pa.table(cells | {"d": [a + b for a, b in zip(cells["c3"], cells["c9"], strict=True)]})
    found = roughsql.reduce(backend.reader, table=backend.load(wide), method="gain", sample=100)
    assert facts(found) == facts(roughsql.reduce(wide, method="gain", sample=100))
    assert sorted(found.columns) == ["c3", "c9"]


def test_sample_all_fetches_counts_only(postgres):
    def fetched(rows):
        table = postgres.load(orders(rows))
        found = roughsql.reduce(
            postgres.reader, table=table, columns=CATEGORIES, method="gain", sample="all"
        )
        assert facts(found) == facts(
            roughsql.reduce(orders(rows), columns=CATEGORIES, method="gain", sample="all")
        )
        return found.rows_fetched

    # The test for copies fetches a count for each size of a set of equal rows, and those grow.
    few, many = fetched(400), fetched(8000)
    assert many < min(3 * few, 800)


def test_the_reduced_table_holds_the_original_values(backend, table, tmp_path):
    kept = [name for name in ORDERS.column_names if name != "outcome"]
    options = {"keep": kept, "method": "rslrs", "bins": "none"}
    roughsql.reduce(backend.reader, table=table, output=tmp_path / "all.parquet", **options)
    written = pyarrow.parquet.read_table(tmp_path / "all.parquet").sort_by("order_id")
    if backend.dialect == "sqlite":  # It has no decimals.
        written = written.set_column(3, "price", written["price"].cast(ORDERS["price"].type))
    assert written.to_pylist() == ORDERS.to_pylist()


def test_a_proof_runs_on_its_engine(backend, table, tmp_path):
    path, columns = tmp_path / "proof.sql", [PLAN, "gift", "placed"]
    found = roughsql.reduce(backend.reader, table=table, columns=columns, proof=path)
    queries = re.split(r";\n", path.read_text())[:-1]
    assert [len(backend.run(query)) for query in queries] == [0] + [2] * len(found.columns)


@pytest.fixture(scope="module")
def expected():
    return roughsql.fit(ORDERS, exclude=["order_id"])


@pytest.fixture(scope="module")
def model(backend, table):
    name = new_name("model")
    roughsql.fit(backend.address, table=table, into=backend.address, name=name, key="order_id")
    return name


@pytest.fixture(scope="module")
def model_in_duckdb():
    with duckdb.connect() as connection:
        roughsql.fit(ORDERS, into=connection, key="order_id")
        yield connection


def test_the_stored_tree_is_the_same(backend, model, expected):
    rules = roughsql.rules(backend.reader, model).to_dict()["rules"]
    assert len(rules) > 2
    for found, wanted in zip(rules, expected.rules().to_dict()["rules"], strict=True):
        assert found | {"conditions_sql": ""} == wanted | {"conditions_sql": ""}


def test_conditions_select_each_leafs_extent(backend, table, model):
    rules = backend.run(f"SELECT rule_id, conditions_sql FROM {model}_rules")
    leaf = " ".join(f"WHEN {condition} THEN {rule}" for rule, condition in rules)
    selected = f"SELECT CASE {leaf} END, order_id FROM {table} WHERE outcome IS NOT NULL"
    extents = backend.run(f"SELECT node_id, row_key FROM {model}_extents")
    assert sorted(backend.run(selected)) == sorted(extents)


@pytest.mark.parametrize(
    "recipe", sorted((ROOT / "sql/recipes").glob("*.sql")), ids=lambda p: p.stem
)
def test_recipes(backend, model, model_in_duckdb, recipe):
    sql = recipe.read_text().replace("invertebrate", "lost").rstrip(";\n")
    wanted = model_in_duckdb.execute(sql).fetchall()
    found = backend.run(sql.replace("rct_", f"{model}_"))
    assert wanted
    assert [[float(x) if isinstance(x, Decimal) else x for x in row] for row in found] == [
        pytest.approx(list(row)) for row in wanted
    ]


def test_scores_inside_the_engine_and_by_exported_sql(backend, model, expected):
    fresh, scored = orders(200, seed=1), new_name("scored")
    name, address = backend.load(fresh), backend.address
    wanted = [tuple(row.values()) for row in by_id(expected.predict(fresh)).to_pylist()]
    roughsql.predict(address, address, name=model, table=name, output_table=scored)
    exported = roughsql.export(backend.reader, model, table=name).rstrip().rstrip(";")
    for rows in (scored, f"({exported})"):
        added = f"SELECT prediction, rule_id, confidence, status FROM {rows} AS scored"
        assert backend.run(f"{added} ORDER BY order_id") == wanted


@pytest.mark.usefixtures("in_place")
def test_conflicting_rows_are_written_alike(backend, table, tmp_path):
    here, there, columns = tmp_path / "here.parquet", tmp_path / "there.parquet", [PLAN, "gift"]
    roughsql.check(ORDERS, columns=columns, output=here)
    roughsql.check(backend.reader, table=table, columns=columns, output=there)
    wanted, found = (
        pyarrow.parquet.read_table(path, columns=["conflict", "order_id"]) for path in (here, there)
    )
    assert wanted.num_rows and found.to_pylist() == wanted.to_pylist()


def test_a_model_from_one_engine_predicts_on_another(backend, table, model, expected):
    wanted = by_id(expected.predict(ORDERS))
    assert by_id(roughsql.predict(backend.reader, ORDERS, name=model)) == wanted
    assert by_id(expected.predict(backend.reader, table=table)).to_pylist() == wanted.to_pylist()


def test_rows_in_memory_are_scored_into_the_store(backend, model):
    scored = new_name("scored")
    roughsql.predict(backend.address, ORDERS, name=model, output_table=scored)
    both = (scored, backend.load(ORDERS))
    found, wanted = (
        backend.run(f"SELECT price, placed, due FROM {t} ORDER BY order_id") for t in both
    )
    assert found == wanted


def test_replacing_a_model_leaves_only_the_new_one(backend, expected):
    name, small = new_name("model"), roughsql.fit(ORDERS, columns=["gift"], key="order_id")
    small.save(backend.address, name)
    before = backend.catalog()
    expected.save(backend.address, name, replace=True)
    left = {table[1] for table in set(before) ^ set(backend.catalog())}
    assert {table for table in left if "pg_toast" not in table} == {f"{name}_extents"}
    assert backend.run(f"SELECT COUNT(*) FROM {name}_nodes") == [(len(expected.model.nodes),)]


def test_no_result_replaces_the_table_under_a_view(backend, table, expected):
    view = new_name("view")
    backend.run(f"CREATE VIEW {view} AS SELECT * FROM {table}")
    with pytest.raises(roughsql.InputError, match="source of this run"):
        roughsql.predict(expected, backend.address, table=view, output_table=table, replace=True)
