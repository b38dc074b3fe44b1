"""What ClickHouse spells differently. No setting is used, since a read-only account can't."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.clickhouse.names import nullable_side, unshadowed
from roughsql.sql.engines.dialect import Dialect, Grouping, Rules
from roughsql.sql.engines.phrasebook import Phrasebook, T
from roughsql.sql.syntax import Constant, Expr, Relation

# A DateTime with no zone of its own is taken for the time that it shows.
WALL_CLOCK = "toDateTime64(toString({0}), 6, 'UTC')"
IN_UTC = "toDateTime64({0}, 6, 'UTC')"
TIDY = r"replaceRegexpOne(toString(%s), '\\.?0+$', '')"
PARSED = "parseDateTime64BestEffortOrNull({0}, 6, 'UTC')"
REAL_DAY = f"if(toString(toDate32OrNull(left({{0}}, 10))) = left({{0}}, 10), {PARSED}, NULL)"
"""The parser would take 30 February for a day in March."""
PADDED = r"replaceRegexpAll({0}, '(^|[- T])([0-9])\\b', '\\10\\2')"
"""2024-03-05 01:05 for 2024-3-5 1:05."""
WITHOUT_ZONE = rf"replaceRegexpOne({PADDED}, '(:[0-9.]+)[-+Z].*', '\\1')"

PHRASES = Phrasebook(
    dialect="clickhouse",
    not_nan="if(isNaN({0}), NULL, {0})",
    unwritable={"NaN": "nan", "Infinity": "inf", "-Infinity": "(-inf)"},
    whole_division="intDiv({0}, {1})",
    matches="match({0}, {1})",
    replace="replaceRegexpAll({0}, {1}, {2})",
    text="CAST({0} AS Nullable(String))",
    texts={
        T.DECIMAL: "toDecimalString({0}, {1})",
        T.TIMESTAMP: TIDY % WALL_CLOCK,
        T.TIMESTAMPTZ: f"concat({TIDY % IN_UTC}, '+00')",
    },
    literals={
        T.DATE: "toDate32({0})",
        T.TIMESTAMP: "toDateTime64({0}, 6)",
        T.TIMESTAMPTZ: "parseDateTime64BestEffort({0}, 6, 'UTC')",
        T.TIME: "{0}",
    },
    parsed={
        T.DOUBLE: "toFloat64OrNull({0})",
        T.TIMESTAMP: REAL_DAY.format(WITHOUT_ZONE),
        T.TIMESTAMPTZ: REAL_DAY.format(PADDED),
        T.TIME: PADDED,
    },
    microseconds={
        T.TIMESTAMP: f"toUnixTimestamp64Micro({WALL_CLOCK})",
        T.TIMESTAMPTZ: f"toUnixTimestamp64Micro({IN_UTC})",
        T.TIME: "toUnixTimestamp64Micro(parseDateTime64BestEffortOrNull("
        "concat('1970-01-01 ', toString({0})), 6, 'UTC'))",
    },
)


def _values(node: exp.Values) -> Expr:
    alias, rows = node.args["alias"], [row.expressions for row in node.expressions]
    columns = zip(alias.columns, zip(*rows, strict=True), strict=True)
    arrays = {column.name: exp.Array(expressions=list(cells)) for column, cells in columns}
    return q.aliased(_side_by_side(arrays), alias.name)


def _long_table(columns: Mapping[str, Sequence[Constant]]) -> Relation:
    """With no spaces or casts, since a statement has little room."""

    def written(cell: Constant) -> str:
        if isinstance(cell, str):
            return PHRASES.spell("{0}", _percent(exp.Literal.string(cell))).name
        return "NULL" if cell is None else str(cell).lower()

    arrays = {n: exp.Var(this=f"[{','.join(map(written, x))}]") for n, x in columns.items()}
    return q.subquery(_side_by_side(arrays))


def _side_by_side(columns: Mapping[str, Expr]) -> exp.Select:
    """An array for each column. It counts as one element of the syntax tree, however long."""
    first, *rest = map(q.named, columns.values(), columns)
    source = exp.From(this=PHRASES.spell("(SELECT 1)"))
    each = exp.Join(this=first, expressions=rest, kind="ARRAY")
    return exp.Select(expressions=q.cols(columns), from_=source, joins=[each])


def _percent(node: exp.Literal | exp.Identifier) -> Expr:
    """Some drivers turn %% into %, even in a statement with no parameters."""
    if "%%" not in node.name:
        return node
    return PHRASES.spell(node.sql("clickhouse").translate(ESCAPES))


ESCAPES = str.maketrans({"%": r"\x25", "{": "{{", "}": "}}"})
RULES: Rules = {
    **PHRASES.rules,
    exp.Values: _values,
    exp.Column: unshadowed,
    exp.Join: nullable_side,
    exp.Literal: _percent,
    exp.Identifier: _percent,
    exp.Lower: lambda node: q.call("lowerUTF8", node.this),
    exp.Upper: lambda node: q.call("upperUTF8", node.this),
}

CLICKHOUSE = Dialect(
    "clickhouse",
    "ClickHouse",
    RULES,
    functions={
        "TEXT_HASH": "toInt64(intDiv(reinterpretAsUInt32(reverse(left(SHA256({0}), 4))), 16))",
        "IS_NUMBER": "match(toTypeName({0}), 'Int|Float|Decimal')",
        "IN_UTC": f"if(toTypeName({{0}}) LIKE '%''%', {IN_UTC},"
        " parseDateTime64BestEffort(toString({0}), 6, 'UTC'))",
    },
    grouping=Grouping.ONE_SCAN,
    names_differ_by_case=True,
    utc_type=T.TIMESTAMPTZ,
    cut_as_seconds=(T.TIME,),
    long_table=_long_table,
    most_bytes=262_144,
)
