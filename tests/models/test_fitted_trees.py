"""Every route agrees on trees that were fitted, to columns of every type and at large sizes."""

import math
import random
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from models import by_hand
from models.routes import check_every_route
from tree.walker import records

import roughsql
from roughsql.sql.engines.registry import dialect_named

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")
MOMENT = datetime(2024, 2, 28, 23, 59, 58)
STEP = timedelta(microseconds=1)
DOMAINS = {
    "text": (pa.string(), ["a", "A", "it's", "-", 'x"y', "back\\slash", "é, ü", "01", "1"]),
    "bool": (pa.bool_(), [True, False]),
    "small": (pa.int8(), [-3, 0, 1, 4]),
    "int": (pa.int64(), [k * k * 1001 - 9000 for k in range(30)]),
    "few": (pa.float64(), [-math.inf, 0.1, 0.1 + 2**-56, 0.94, 1e300, math.inf, math.nan]),
    "many": (pa.float64(), [k / 7 for k in range(-9, 20)] + [math.inf, -math.inf, math.nan]),
    "single": (pa.float32(), [0.1, 0.2, 0.3, 16777217.0, math.nan]),
    "money": (pa.decimal128(9, 2), [Decimal(k * 47) / 100 for k in range(-4, 16)]),
    "day": (pa.date32(), [date(1969, 12, 20) + timedelta(k * k) for k in range(16)]),
    "moment": (pa.timestamp("us"), [MOMENT + STEP * k**5 for k in range(24)]),
    "zoned": (pa.timestamp("us", "UTC"), [MOMENT.replace(hour=k, tzinfo=UTC) for k in range(5)]),
    "clock": (pa.time64("us"), [time(k, k, 1, k) for k in range(14)]),
}


def training_table(rng, names, rows):
    """Labels follow the first two columns, with noise and so with tied votes."""
    cells = {n: rng.choices([*DOMAINS[n][1], *[None] * rng.randrange(2)], k=rows) for n in names}
    rule = {}
    keys = zip(*(map(str, cells[name]) for name in names[:2]), strict=True)
    labels = [rule.setdefault(key, rng.choice("pqr")) for key in keys]
    labels = ["p", "q", *(rng.choice("pq") if rng.random() < 0.15 else x for x in labels[2:])]
    return pa.table({n: pa.array(cells[n], DOMAINS[n][0]) for n in names} | {"d": labels})


def near(name, cut):
    """Values of a column at a cut and one step either side."""
    if name in ("few", "many", "single"):
        return [math.nextafter(cut, -math.inf), cut, math.nextafter(cut, math.inf)]
    if name in ("small", "int"):
        return [math.floor(cut) + step for step in (-1, 0, 1)]
    if name == "money":
        return [Decimal(round(cut * 100) + step) / 100 for step in (-1, 0, 1)]
    at = datetime(1970, 1, 1) + timedelta(seconds=cut)
    if name == "day":
        return [at.date() + timedelta(step) for step in (-1, 0, 1)]
    moments = [at + step * STEP for step in (-1, 0, 1)]
    return [moment.time() for moment in moments] if name == "clock" else moments


def probes(rng, training, tree):
    """The training rows, and copies with a cell made missing, unseen, or put beside a cut."""
    rows = training.to_pylist()
    changes = [(n, v) for n in training.column_names[:-1] for v in [None, *DOMAINS[n][1]]]
    changes += [("text", "unseen")] * ("text" in training.column_names)
    for test in dict.fromkeys(tree.model.conditions()):
        if test.high is not None and test.column != "bool":
            changes += [(test.column, value) for value in near(test.column, test.high)]
    rows += [rng.choice(rows) | {name: value} for name, value in changes * 2]
    table = pa.Table.from_pylist(rows, training.schema)
    return table.append_column("k", [range(len(rows))])


def check_agreement(con, tree, rows):
    """Returns the rows' answers, after checking every route and each node's SQL."""
    con.register("new_rows", rows)
    expected, ask = check_every_route(
        tree, rows, con, "new_rows", "rct", lambda sql: records(con, sql)
    )
    by_hand.check(tree.predict(rows, **ask).to_pylist(), expected)
    nodes = records(con, "FROM rct_nodes")
    lists = [f"list(k) FILTER ({node['conditions_sql']})" for node in nodes]
    [extents] = con.sql(f"SELECT {', '.join(lists)} FROM new_rows").fetchall()
    for node, extent in zip(nodes, extents, strict=True):
        on_it = [k for k, row in enumerate(expected) if node["node_id"] in row["path"]]
        assert sorted(extent or []) == on_it
    return expected


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_every_route_agrees(con, seed, full):
    """Each type decides the labels once in each kind of tree, and the ways to bin take turns."""
    rng, types = random.Random(seed), list(DOMAINS)
    names = [types[seed], types[seed + 6], types[(seed + 3) % 12]][: 2 + seed % 2]
    bins = ["mdlp", "none", "quantile:4", "width:3"][(seed + full) % 4]
    training = training_table(rng, names, 25 if full else 90)
    con.execute("SET TimeZone = 'Asia/Kolkata'")
    tree = roughsql.fit(training, full=full, bins=bins, columns=names)
    answers = check_agreement(con, tree, probes(rng, training, tree))
    trained = Counter(answer["rule_id"] for answer in answers[: len(training)])
    assert trained == {rule.rule_id: rule.support for rule in tree.rules()}


@pytest.mark.parametrize("full", [False, True])
def test_nodes_with_hundreds_of_branches_agree(con, full):
    rng = random.Random(1)
    words = [f"{rng.choice('aZé_')}{k}" for k in range(150)]
    rows = [
        {"w": word, "x": x, "d": str(x // 2 % 2) if k % 50 == 0 else "ab"[k % 2]}
        for k, word in enumerate(words)
        for x in (range(120) if k % 50 == 0 else [0, 7, 70, 119])
    ]
    tree = roughsql.fit(pa.Table.from_pylist(rows), full=full, bins="none", keep="w")
    assert len(tree.rules()) > (60 if full else 1)
    rows = rows[::3] + [
        {"w": w, "x": x} for w in (None, "", "a0x", words[0]) for x in (None, 3, 999)
    ]
    check_agreement(con, tree, pa.Table.from_pylist([r | {"k": k} for k, r in enumerate(rows)]))


@pytest.mark.filterwarnings("ignore:.*are read as codes")
@pytest.mark.parametrize("dialect", ["duckdb", "postgres", "sqlite"])
def test_a_rule_is_as_plain_as_its_columns_types_allow(tmp_path, dialect):
    rows = {"milk": [0, 1], "size": [0.5, 4.5], "plan": ["a", "b"], "code": ["01", "02"]}
    expected = {"milk": '"milk" > 0', "size": '"size" <= 2.5', "plan": "\"plan\" = 'a'"}
    for name, cells in rows.items():
        (path := tmp_path / f"{name}.csv").write_text("{},d\n{},p\n{},q\n".format(name, *cells))
        for source in (path, {name: cells, "d": ["p", "q"]}):
            model = roughsql.fit(source, method="gain", full=True).model
            sql = " ".join(map(model.condition_sql(dialect_named(dialect)), model.conditions()))
            if name in expected and dialect != "sqlite":  # Its columns may hold any type.
                assert expected[name] in sql
            else:
                assert "CAST(" in sql


def test_export_copes_with_thousands_of_rules(con):
    con.execute(
        "CREATE TABLE t AS SELECT i % 7 AS a, 'v' || i // 7 % 9 AS b, i // 63 % 8 AS c,"
        " i // 504 AS e, hash(i) % 5 AS d FROM range(3024) AS r(i)"
    )
    tree = roughsql.fit(con, table="t", full=True)
    assert len(tree.rules()) > 3000
    scored = f"SELECT count(*) FILTER (prediction = d) FROM ({tree.export(table='t')})"
    assert con.sql(scored).fetchall() == [(3024,)]


def test_a_deep_tree_does_not_nest_deeply(con):
    size = 70
    table = {f"f{j:02}": [int(i == j) for i in range(size + 1)] for j in range(size)}
    rows = pa.table(table | {"d": ["hit"] * size + ["none"]})
    tree = roughsql.fit(rows, full=True)
    assert tree.to_dict()["depth"] == size
    assert tree.export().count("CASE") == 1
    assert tree.predict(rows)["prediction"].equals(rows["d"])


def test_names_and_values_stay_text(con):
    nasty = "x\"; DROP TABLE rct_rules; --'"
    rows = pa.table({nasty: [nasty, "b"] * 4, "node_id": [0, 0, 1, 1] * 2, "k": range(8)})
    rows = rows.append_column("d", [[nasty, "*/", "*/", "t"] * 2])
    tree = roughsql.fit(rows, exclude="k", full=True)
    assert [answer["prediction"] for answer in check_agreement(con, tree, rows)] == rows[
        "d"
    ].to_pylist()
    con.register("odd; name", rows)
    assert len(con.sql(tree.export(table="odd; name")).fetchall()) == 8


def test_a_tree_from_text_scores_the_table_that_a_loader_makes_of_it(con, tmp_path):
    path = tmp_path / "t.csv"
    lines = [
        f"{member},{code},{spent},2024-01-{day:02},{(i + j + m + day) % 2}"
        for i, member in enumerate(["yes", "no"])
        for j, code in enumerate(["1.50", "2.0"])
        for m, spent in enumerate(["-999", "3"])
        for day in (1, 12)
    ]
    path.write_text("\n".join(["member,code,spent,day,d", *lines]))
    tree = roughsql.fit(path, full=True, nominal="code")
    con.execute(f"CREATE TABLE new_rows AS FROM '{path}'")
    assert con.table("new_rows").types[0] == "BOOLEAN"
    for scored in (records(con, tree.export()), tree.predict(con, table="new_rows").to_pylist()):
        assert [(row["prediction"], row["status"]) for row in scored] == [
            (row["d"], "certain") for row in scored
        ]
