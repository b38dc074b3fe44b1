"""What Redshift spells differently, by its documents. It has not been run."""

from sqlglot import exp

from roughsql.sql.engines.dialect import Dialect, Grouping
from roughsql.sql.engines.phrasebook import Phrasebook, T
from roughsql.sql.engines.redshift.windows import frame_running_totals
from roughsql.sql.syntax import Expr

SINCE_1970 = "DATEDIFF(MICROSECOND, CAST('1970-01-01' AS TIMESTAMP), %s)"
IN_UTC = "TIMEZONE('UTC', {0})"

PHRASES = Phrasebook(
    dialect="redshift",
    exact="COLLATE({0}, 'case_sensitive')",
    # This holds whether NaN is above every number, as in PostgreSQL, or compares with none.
    not_nan="CASE WHEN {0} <= CAST('Infinity' AS DOUBLE PRECISION) THEN {0} END",
    has_double_literals=False,
    whole_division="(CAST({0} AS BIGINT) / CAST({1} AS BIGINT))",
    matches="(REGEXP_INSTR({0}, {1}, 1, 1, 0, 'p') > 0)",
    replace="REGEXP_REPLACE({0}, {1}, {2}, 1, 'p')",
    text="CAST({0} AS VARCHAR(MAX))",
    texts={
        T.BOOLEAN: "CASE WHEN {0} IS TRUE THEN 'true' WHEN {0} IS FALSE THEN 'false' END",
        T.TIMESTAMPTZ: f"(CAST({IN_UTC} AS VARCHAR) || '+00')",
    },
    literals={
        T.DATE: "CAST({0} AS DATE)",
        T.TIMESTAMP: "CAST({0} AS TIMESTAMP)",
        T.TIMESTAMPTZ: "CAST({0} AS TIMESTAMPTZ)",
        T.TIME: "CAST({0} AS TIME)",
    },
    parsed={
        T.DOUBLE: "TRY_CAST({0} AS DOUBLE PRECISION)",
        T.TIMESTAMP: "TRY_CAST({0} AS TIMESTAMP)",
        T.TIMESTAMPTZ: "TRY_CAST({0} AS TIMESTAMPTZ)",
        T.TIME: "TRY_CAST({0} AS TIME)",
    },
    microseconds={
        T.TIMESTAMP: SINCE_1970 % "CAST({0} AS TIMESTAMP)",
        T.TIMESTAMPTZ: SINCE_1970 % IN_UTC,
        T.TIME: "DATEDIFF(MICROSECOND, CAST('00:00:00' AS TIME), {0})",
    },
)


def _exclude_last(select: exp.Select) -> Expr:
    """EXCLUDE follows the whole list of columns, not its star."""
    for item in select.expressions:
        star = item.this if isinstance(item, exp.Column) else item
        if isinstance(star, exp.Star) and star.args.get("except_"):
            select.set("exclude", star.args.pop("except_"))
    return select


def _remainder(node: exp.Mod) -> Expr:
    """It is an INTEGER if either side is one, and would overflow in the next product."""
    return PHRASES.spell("(CAST({0} AS BIGINT) % CAST({1} AS BIGINT))", node.left, node.right)


REDSHIFT = Dialect(
    "redshift",
    "Redshift",
    {**PHRASES.rules, exp.Select: _exclude_last, exp.Mod: _remainder},
    functions={"TEXT_HASH": "STRTOL(LEFT(SHA2({0}, 256), 7), 16)"},
    grouping=Grouping.ONE_SCAN,
    ignores_trailing_spaces=True,
    prepare=frame_running_totals,
    most_bytes=16 * 2**20,
)
