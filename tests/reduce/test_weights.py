"""A row of whole weight w counts as w equal rows, in every method of the papers."""

import csv
import random
import re

import duckdb
import pytest
from tables import arrow

import roughsql

COSTS = {"costs": {"a": 3, "b": 1, "c": 2, "x": 9}}
OF_THE_RUN = {"set_aside", "statements", "rows_fetched", "weight", "notes"}


def counted(seed=0):
    """Noisy rows with conflicts. Some have weight 0, and hold values that no other row has."""
    rng, rows = random.Random(seed), []
    for _ in range(60):
        row = {"a": rng.choice("pqr"), "b": rng.randrange(2), "c": rng.randrange(3)}
        row["x"] = rng.randrange(14) / 4
        row["d"] = "ny"[(row["x"] > 1.6) ^ (row["a"] == "p") ^ (rng.random() < 0.1)]
        rows.append(row | {"n": rng.choice([1, 1, 2, 3, 9])})
    rows += [row | {"d": "ny"[row["d"] == "n"], "n": 2} for row in rows[:4]]
    return [*rows, rows[5] | {"d": "other", "n": 0}, rows[6] | {"x": 99.0, "a": "z", "n": 0}]


def both(function, **options):
    rows = counted()
    expanded = [{k: v for k, v in row.items() if k != "n"} for row in rows for _ in range(row["n"])]
    results = (
        function(arrow(rows), "d", weight="n", **options),
        function(arrow(expanded), "d", **options),
    )
    return [{k: v for k, v in r.to_dict().items() if k not in OF_THE_RUN} for r in results]


@pytest.mark.parametrize(
    "options",
    [
        {"method": "gain"},
        {"method": "gain", "sample": 50},
        {"method": "entropy", "tolerance": 0.05},
        {"method": "rslrs"},
        {"method": "quickreduct", "bins": "quantile:3"},
        {"method": "astar", "bins": "none"},
        {"method": "shortest", "delta": 0.1},
        {"method": "cheapest", **COSTS},
        {"method": "nrs"},
        {"method": "vpnrs", "beta": 0.7, "delta": 0.2},
        {"method": "maxnrs", "delta": 0.2},
        {"method": "nmcbrs", "delta": 0.2},
        {"method": "test-cost", **COSTS},
    ],
    ids=lambda options: options["method"],
)
def test_reduce(options):
    weighted, expanded = both(roughsql.reduce, **options)
    assert weighted == expanded


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (roughsql.reducts, {}),
        (roughsql.check, {}),
        (roughsql.check, {"method": "nmcbrs", "delta": 0.2}),
        (roughsql.evaluate, {"method": "nrs", "folds": 3}),
    ],
)
def test_other_commands(function, options):
    weighted, expanded = both(function, **options)
    assert weighted == expanded


def proved(rows, folder, **options):
    """The rows that each query of a proof returns, on a CSV file and a bare DuckDB."""
    with (source := folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    result = roughsql.reduce(source, "d", method="gain", proof=folder / "proof.sql", **options)
    queries = re.split(r";\n", (folder / "proof.sql").read_text())[:-1]
    return result.columns, [len(duckdb.sql(query).fetchall()) for query in queries]


def test_a_proof_counts_weights_and_leaves_out_rows_of_weight_0(tmp_path):
    """`c` changes a vote by weight but not by rows. The last row would spoil a certain granule."""
    cells = [(0, 0, "p", 9), (0, 0, "q", 1), (1, 0, "p", 1), (1, 0, "q", 9), (2, 0, "p", 1)]
    rows = [dict(zip("abdn", row, strict=True)) for row in [*cells, (2, 1, "p", 1), (2, 1, "q", 0)]]
    rows = [row | {"c": int(row["a"] == 1), "a": int(row["a"] == 2)} for row in rows]
    columns, found = proved(rows, tmp_path, weight="n")
    assert (sorted(columns), found) == (["a", "c"], [0, 2, 2])


def test_a_number_cut_into_classes_can_be_proven_and_checked(tmp_path):
    rows = [{"a": n % 3, "b": n % 2, "d": n % 3 * 10 + n / 100} for n in range(30)]
    assert proved(rows, tmp_path, cuts="d=5,15") == (["a"], [0, 2])
    output = tmp_path / "conflicts.csv"
    found = roughsql.check(tmp_path / "rows.csv", columns="b", cuts="d=15", output=output)
    assert [(one.label, one.rows) for one in found.examples[:2]] == [("<= 15", 10), ("> 15", 5)]
    written = sorted(float(row["d"]) for row in csv.DictReader(output.read_text().splitlines()))
    assert written == sorted(row["d"] for row in rows)


def test_blocks_name_each_weighted_row_once():
    table = {"id": list("wxyz"), "v": [0, 0, 0.1, 1], "n": [3, 2, 0, 1], "d": list("ABAB")}
    options = {"weight": "n", "delta": 0.2}
    assert roughsql.consistent_blocks(table, key="id", **options) == [["w", "x"], ["z"]]
    with pytest.raises(roughsql.InputError, match="key="):
        roughsql.neighbors(table, columns="v", **options)


@pytest.mark.parametrize("method", ["gain", "astar", "nrs", None])
def test_numbers_and_fractions_are_refused_with_a_way_out(method):
    run = (lambda *a, **o: roughsql.reduce(*a, method=method, **o)) if method else roughsql.reducts
    subject = f"--method {method}, unlike the default method," if method else "and reducts"
    rows = [{"a": n % 3, "n": 0.5 + n, "d": n % 2, "price": n / 7} for n in range(30)]
    with pytest.raises(roughsql.InputError, match=f"{subject} needs classes.*--cuts price="):
        run(arrow(rows), "price")
    with pytest.raises(roughsql.InputError, match=f"{subject} counts whole rows. Round"):
        run(arrow(rows), "d", weight="n")


def test_weights_that_add_up_to_one_are_not_shown_as_no_rows():
    rows = {"a": list("ppqq"), "w": [0.1, 0.2, 0.3, 0.4], "d": list("xxyy")}
    assert re.search(r" p .* 0\.3\n", str(roughsql.reduce(rows, weight="w")))
