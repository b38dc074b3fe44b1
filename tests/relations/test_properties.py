"""Regions, reducts, proofs and rules under each relation, against brute force."""

import random
from dataclasses import replace

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from relations.brute import Case, cases
from relations.checks import check_reducts, check_regions, check_rules

import roughsql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
OTHERS = ["tolerance", "characteristic", "dominance"]
METHODS = ["gain", "rslrs", "quickreduct", "entropy", "shortest"]
LARGE = {
    "relations.base.WORK_A_STATEMENT": 1,
    "relations.base.WORTH_NARROWING": 0.9,
    "relations.base.FEWEST_TO_SHARE": 3,
    "relations.dominance.ROWS_A_CELL": 1,
    "relations.reducts.SAMPLE_WORK": 10,
    "granules.layout.WORD_BITS": 8,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("relations")


@pytest.mark.parametrize("relation", ["equal", *OTHERS])
@settings(max_examples=6)
@given(data=st.data())
def test_regions(relation, folder, data):
    case = data.draw(cases(relation))
    check_regions(case, folder, source=case.table)


@pytest.mark.parametrize("relation", OTHERS)
@settings(max_examples=6)
@given(data=st.data(), method=st.sampled_from(METHODS))
def test_reducts_and_proofs(relation, folder, data, method):
    case = data.draw(cases(relation))
    with duckdb.connect() as con:
        con.from_arrow(case.table).create("t")

        def select(sql):
            return con.sql(sql).to_arrow_table().to_pylist()

        check_reducts(case, method, folder, select, source=con, table="t")


@pytest.mark.parametrize("relation", ["equal", *OTHERS])
@settings(max_examples=6)
@given(data=st.data(), possible=st.booleans())
def test_rules(relation, data, possible):
    case = data.draw(cases(relation))
    check_rules(case, possible and not case.consistency, source=case.table)


def planted(relation, seed, rows=45):
    """Two columns nearly decide the label, so the boundary shrinks as columns are added."""
    rng, table = random.Random(seed), []
    for _ in range(rows):
        row = {f"a{j}": rng.randrange(3 + j) for j in range(5)}
        row["d"] = "pqr"[min((row["a0"] + row["a1"] + (rng.random() < 0.1)) // 2, 2)]
        if relation != "dominance":
            row["a2"] = rng.choice([None, "*", *"uvwxyz"])
            row["a1"] = row["a1"] if rng.random() < 0.9 else None
        table.append(row)
    if relation != "dominance":
        return Case(table, relation)
    return Case(table, relation, {"a0": "up", "a1": "up", "a3": "down", "a4": "up"}, tuple("pqr"))


@pytest.mark.parametrize(
    "case",
    [*(planted(x, 1) for x in OTHERS), replace(planted("dominance", 2), consistency=0.05)],
    ids=[*OTHERS, "consistency"],
)
def test_the_ways_kept_for_large_tables(case, folder, monkeypatch):
    for name, value in LARGE.items():
        monkeypatch.setattr(f"roughsql.rough.{name}", value)
    check_regions(case, folder, source=case.table)
    check_reducts(case, "gain", folder, source=case.table)


@pytest.mark.parametrize(("relation", "possible"), [("equal", False), ("characteristic", True)])
def test_rules_from_a_sample_are_repaired_on_all_rows(relation, possible, monkeypatch):
    case = planted(relation, 3, rows=29)
    case.rows = [row | {"a3": n * 0.5, "d": "pq"[row["a0"] > 0]} for n, row in enumerate(case.rows)]
    for name, value in {"induction.MOST_ROWS": 28, "induction.FIRST_ROWS": 2}.items():
        monkeypatch.setattr(f"roughsql.rough.rules.{name}", value)
    check_rules(case, possible, source=case.table)


@pytest.mark.parametrize("relation", ["equal", "dominance"])
def test_rules_that_stride_over_many_values_keep_their_promises(relation, monkeypatch):
    for name in ("MANY_ROWS", "MANY_VALUES", "STEPS"):
        monkeypatch.setattr(f"roughsql.rough.rules.lem2.{name}", 2)
    case = planted(relation, 4, rows=29)
    check_rules(case, False, source=case.table)


@pytest.mark.parametrize("relation", OTHERS)
def test_weights_count_as_copies_and_order_never_matters(relation):
    case = planted(relation, 5, rows=25)
    weighted = replace(case, rows=[row | {"n": 1 + n % 3} for n, row in enumerate(case.rows)])
    copies = replace(
        case, rows=[x for n, x in enumerate(case.rows) for _ in range(1 + n % 3)][::-1]
    )

    def answers(table, **options):
        options |= case.options
        rules = roughsql.fit(table, **options, model="rules").rules()
        checked = roughsql.check(table, **options)
        return checked.approximations, roughsql.reduce(table, **options).steps, rules.rules

    assert answers(weighted.table, weight="n") == answers(copies.table)
