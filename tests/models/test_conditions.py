import math
import random

import duckdb
import pytest
from models import by_hand
from models.random_models import COLUMNS, probes, split

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import WORD_STEP
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.condition import Condition, ConditionSQL, conjunction_text, merged

LEGS = [0, 2, 4, 5, 6]
WORDS = {"<LOD": -WORD_STEP, "oops": WORD_STEP}


def number(low=-math.inf, high=math.inf, **more):
    return Condition.between("x", Kind.NUMBER, low, high, **more)


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (Condition.among("x", ["<0"]), 'x = "<0"'),
        (Condition.among("x", ["red", "deep orange", "or"]), 'x in ("deep orange", "or", red)'),
        (Condition.among("x", "abcdefghijklm"), "x in (a, b, c, d, e, f, … 7 more)"),
        (Condition.other_than("x", ["a"], missing=True), "(x != a or missing)"),
        (Condition.other_than("x", "ba"), "x not in (a, b)"),
        (Condition.other_than("x", []), "x is not missing"),
        (Condition.between("x", Kind.DATE, 90_000), "x > 1970-01-02"),
        (number(2.45, 4.75), "2.45 < x <= 4.75"),
        (number(high=5, special=[999, -9]), "x <= 5 and x != -9"),
        (number(5, special=[9]) & Condition.is_code("x", [1, 7, 9]), "x = 7"),
        (number(1, 3, known=LEGS), "x = 2"),
        (number(3, known=LEGS) & number(high=5.5, known=LEGS), "4 <= x <= 5"),
        (number(high=3, missing=True) & number(3, missing=True), "x is missing"),
        (number(high=-WORD_STEP / 2, words=WORDS), 'x = "<LOD"'),
        (number(high=5, missing=True, words=WORDS), '(x <= 5 or "<LOD" or missing)'),
        (number(5, words=WORDS) & number(high=WORD_STEP / 2, words=WORDS), "x > 5"),
    ],
)
def test_the_text(condition, text):
    assert condition.text == text


def test_a_merged_conjunction_selects_the_same_rows():
    rng, rows, selected = random.Random(0), probes(0, 300), 0
    pool = [test for k in range(60) for test in split(rng, k % 2)]
    sql = ConditionSQL(COLUMNS, pool, [], dialect_named("duckdb"))
    with duckdb.connect() as con:
        con.from_arrow(rows).create("t")
        for first in pool[::2]:
            alike = [test for test in pool if test.column == first.column]
            tests = [first, rng.choice(pool), *rng.choices(alike, k=rng.randrange(1, 3))]
            short = merged(tests)
            assert [x.column for x in short] == list(dict.fromkeys(x.column for x in tests))
            met = [
                r["k"]
                for r in rows.to_pylist()
                if all(by_hand.meets(by_hand.plain(x), r) for x in tests)
            ]
            found = con.sql(f"SELECT k FROM t WHERE {sql(*short)} ORDER BY k").fetchall()
            assert [k for (k,) in found] == met, conjunction_text(tests)
            selected += bool(met)
    assert selected > 15
