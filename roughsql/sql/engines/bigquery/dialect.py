"""What BigQuery spells differently."""

from collections.abc import Sequence

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.bigquery.names import move_aliases_aside
from roughsql.sql.engines.dialect import Dialect, Grouping
from roughsql.sql.engines.phrasebook import Phrasebook, T
from roughsql.sql.engines.rules import ZONED
from roughsql.sql.syntax import Expr

TIDY = "REGEXP_REPLACE(%s, '[.]?0+$', '')"
WITH_SECONDS = r"REGEXP_REPLACE({0}, r'^([^:]*:\d\d)($|[^:])', r'\1:00\2')"
"""A cast takes no time that ends with its minutes."""

PHRASES = Phrasebook(
    dialect="bigquery",
    exact="COLLATE({0}, '')",
    not_nan="IF(IS_NAN({0}), NULL, {0})",
    whole_division="DIV({0}, {1})",
    matches="REGEXP_CONTAINS({0}, {1})",
    text="CAST({0} AS STRING)",
    texts={
        T.TIMESTAMP: TIDY % "FORMAT_DATETIME('%F %H:%M:%E6S', {0})",
        T.TIMESTAMPTZ: "CONCAT(%s, '+00')" % (TIDY % "FORMAT_TIMESTAMP('%F %H:%M:%E6S', {0})"),
        T.TIME: TIDY % "FORMAT_TIME('%H:%M:%E6S', {0})",
    },
    literals={
        T.DATE: "CAST({0} AS DATE)",
        T.TIMESTAMP: "CAST({0} AS DATETIME)",
        T.TIMESTAMPTZ: "CAST({0} AS TIMESTAMP)",
        T.TIME: "CAST({0} AS TIME)",
    },
    parsed={
        T.DOUBLE: "SAFE_CAST({0} AS FLOAT64)",
        T.TIMESTAMP: f"SAFE_CAST({WITH_SECONDS} AS DATETIME)",
        T.TIMESTAMPTZ: f"SAFE_CAST({WITH_SECONDS} AS TIMESTAMP)",
        T.TIME: f"SAFE_CAST({WITH_SECONDS} AS TIME)",
    },
    microseconds={
        T.TIMESTAMP: "UNIX_MICROS(TIMESTAMP({0}, 'UTC'))",
        T.TIMESTAMPTZ: "UNIX_MICROS({0})",
        T.TIME: "TIME_DIFF({0}, TIME '00:00:00', MICROSECOND)",
    },
)


def _window(node: exp.Window) -> Expr:
    """A FLOAT64 can't part a window, and a running total can't take NULLS LAST."""
    keys = node.args.get("partition_by") or ()
    node.set("partition_by", [q.call("TO_JSON_STRING", key) for key in keys])
    if isinstance(node.this, exp.Sum) and (order := node.args.get("order")):
        keys = [part for x in order.expressions for part in (q.is_null(x.this.copy()), x.this)]
        order.set("expressions", [exp.Ordered(this=key, nulls_first=True) for key in keys])
    return node


def _values(node: exp.Values) -> Expr:
    """An array whose type is declared, since a NULL in a struct would be taken for an INT64.

    It is a subquery because a join to a bare UNNEST goes through the array for every row.
    """
    rows = [row.expressions for row in node.expressions]
    types = map(_type_of, zip(*rows, strict=True))
    fields = ", ".join(map("{} {}".format, node.alias_column_names, types))
    start = "STRUCT(" if len(rows[0]) == 1 else "("
    listed = ", ".join(start + ", ".join(["{}"] * len(row)) + ")" for row in rows)
    array = PHRASES.spell(f"ARRAY<STRUCT<{fields}>>[{listed}]", *(x for row in rows for x in row))
    alias = exp.TableAlias(this=exp.to_identifier(node.alias))
    return exp.Table(this=PHRASES.spell("(SELECT * FROM UNNEST({0}))", array), alias=alias)


def _type_of(cells: Sequence[Expr]) -> str:
    given = [cell.unnest() for cell in cells if not isinstance(cell, exp.Null)]
    if any(cell.is_string for cell in given):
        return "STRING"
    if any(isinstance(cell, exp.Boolean) for cell in given):
        return "BOOL"
    return "INT64" if all(cell.is_int for cell in given) else "FLOAT64"


BIGQUERY = Dialect(
    "bigquery",
    "BigQuery",
    {**PHRASES.rules, exp.Values: _values, exp.Window: _window},
    functions={
        "TEXT_HASH": "CAST(CONCAT('0x', LEFT(TO_HEX(SHA256({0})), 7)) AS INT64)",
        "IS_NUMBER": "(TYPEOF({0}) IN ('INT64', 'FLOAT64', 'NUMERIC', 'BIGNUMERIC'))",
        "IN_UTC": (
            f"IF(REGEXP_CONTAINS(CAST({{0}} AS STRING), '{ZONED}'),"
            " DATETIME(CAST({0} AS TIMESTAMP), 'UTC'), CAST({0} AS DATETIME))"
        ),
    },
    grouping=Grouping.ONE_SCAN,
    most_bytes=1_024_000,
    most_view_bytes=256_000,
    bills_first_rows=True,
    prepare=move_aliases_aside,
)
