"""One statement of constants that tries what the planner relies on. It reads no table.

An engine that nobody has tested, or a session with odd settings, then stops the run with a cause
instead of giving a wrong answer.
"""

import hashlib
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlglot import exp

from roughsql.errors import EngineError
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Row
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.engines.warehouse import typed_values
from roughsql.sql.syntax import Expr, Query

AWKWARD = "it's \\ 5% 100%% %s ${x} é😀"
"""Holds what a driver or a server might take for an escape, a parameter or a variable."""
PATTERN = r"^(?:[a-z']+\s){1}\\ [0-9]% 10{2}%% .*\$\{x\} [€é].$"
"""Matches AWKWARD, with each piece of syntax that the patterns for numbers and dates use."""
PRIME = 2**31 - 1


class Trial(NamedTuple):
    subject: str
    value: Expr
    right: Any


def try_out(dialect: Dialect, fetch: Callable[[Query], list[Row]]) -> None:
    """Raises EngineError unless every answer is DuckDB's."""
    trials = _trials(dialect)
    try:
        _check(dialect, fetch, trials)
    except EngineError:
        # A session that misreads a backslash refuses the patterns. The others then name the cause.
        _check(dialect, fetch, [trial for trial in trials if trial.subject != "patterns"])
        raise


def _check(dialect: Dialect, fetch: Callable[[Query], list[Row]], trials: list[Trial]) -> None:
    one = typed_values({"n": [1], "word": ["a"]})
    none = q.join(
        typed_values({"m": [2], "other": ["b"]}), "r", q.col("n").eq(q.col("m")), left=True
    )
    items = [q.named(trial.value, f"c{place}") for place, trial in enumerate(trials)]
    [answers] = fetch(q.select(items, one, none))
    for trial, answer in zip(trials, answers, strict=True):
        if answer != trial.right:
            raise EngineError(
                f"This {dialect.title} treats {trial.subject} otherwise than roughsql relies on:"
                f" {dialect.render(trial.value)} gives {answer!r}, not {trial.right!r}. Check the"
                " session's settings and the dialect, or export the table to Parquet."
            )


def _trials(dialect: Dialect) -> list[Trial]:
    def holds(test: Expr) -> Expr:
        return q.case((test, 1), default=0)

    def seconds(text: str, type_: exp.DType) -> Expr:
        cell = q.cast(q.lit(text), type_)
        return q.reading(exp.DataType(this=type_), exp.TimeToUnix(this=cell))

    awkward = q.exact(q.text(q.lit(AWKWARD)))
    no_signs = exp.Replace(this=awkward, expression=q.lit("%"), replacement=q.lit(""))
    no_digits = exp.RegexpReplace(
        this=awkward, expression=q.lit("[0-9]"), replacement=q.lit(""), modifiers=q.lit("g")
    )
    word, absent = q.exact(q.text(q.col("word"))), q.col("m")
    large, digest = q.bigint(PRIME - 2), hashlib.sha256(AWKWARD.encode()).hexdigest()
    trials = [
        Trial("NULL", absent, None),
        Trial("NULL", holds(~absent.isin(1, 3)), 0),
        Trial("NULL", q.switch(absent, [(0, 1)], default=2), 2),
        Trial("NULL", holds(q.is_null(q.text(q.lit("")))), 0),
        Trial("text", q.text(q.lit(AWKWARD)), AWKWARD),
        Trial("text", holds(word.isin(q.lit("A"), q.lit("á"))), 0),
        Trial("text", holds(word > q.lit("Z")), 1),
        Trial("text", q.text_hash(q.text(q.lit(AWKWARD))), int(digest[:7], 16)),
        Trial("text", no_signs, AWKWARD.replace("%", "")),
        Trial("patterns", holds(exp.Like(this=awkward, expression=q.lit("%5_ 1%"))), 1),
        Trial("patterns", holds(q.matches(awkward, PATTERN)), 1),
        Trial("patterns", holds(q.matches(awkward, "100")), 1),
        Trial("patterns", holds(q.matches(awkward, "^100|IT")), 0),
        Trial("patterns", no_digits, re.sub("[0-9]", "", AWKWARD)),
        Trial("whole numbers", large * large % PRIME * PRIME, 4 * PRIME),
        Trial("whole numbers", q.whole_division(q.bigint(2**62 - 1), 7), (2**62 - 1) // 7),
        Trial("fractions", q.bigint(exp.Floor(this=q.lit(-1.5))), -2),
        Trial("fractions", holds((q.lit(0.1) + q.lit(0.2)).eq(q.lit(0.30000000000000004))), 1),
        Trial("dates", seconds("1950-01-02", exp.DType.DATE), -631065600),
        Trial("dates", seconds("1969-12-31 23:59:59.25", exp.DType.TIMESTAMP), -0.75),
        Trial("dates", seconds("2001-09-09 03:46:40+02:00", exp.DType.TIMESTAMPTZ), 10**9),
    ]
    if dialect.has_nan:
        trials.append(Trial("NaN", q.not_nan(q.lit(math.nan)), None))
    if not dialect.ignores_trailing_spaces:
        trials.append(Trial("text", holds(word.eq(q.lit("a "))), 0))
    return trials
