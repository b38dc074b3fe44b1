"""What Trino spells differently. Athena's engine version 3 is Trino."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect, Grouping, Hiding, Rules
from roughsql.sql.engines.phrasebook import Phrasebook, T
from roughsql.sql.engines.rules import constant_type
from roughsql.sql.syntax import Constant, Expr, Relation

LONGEST_METHOD = 1500
"""Characters of SQL, or nodes of its tree, that are sure to compile to under Java's 64 kB."""

TIDY = r"REGEXP_REPLACE(CAST(%s AS VARCHAR), '\.?0+$', '')"
"""Six places of seconds, without the zeros at their end."""
WALL_CLOCK = "CAST({0} AS TIMESTAMP(6))"
IN_UTC = "CAST(AT_TIMEZONE({0}, 'UTC') AS TIMESTAMP(6))"
ON_FIRST_DAY = "CAST('1970-01-01 ' || CAST(CAST({0} AS TIME(6)) AS VARCHAR) AS TIMESTAMP(6))"
SINCE_1970 = "ROUND(TO_UNIXTIME(WITH_TIMEZONE(%s, 'UTC')) * 1e6)"
JAVA = "NULLIF(FORMAT('%s', {0}), 'null')"
NO_EXPONENT = TIDY % f"CAST({JAVA} AS DECIMAL(38, 21))"
DIGITS = f"IF(ABS({{0}}) >= 1e-4 AND ABS({{0}}) < 1e16, {NO_EXPONENT}, {JAVA})"
ANY_IN_UTC = IN_UTC.format("CAST({0} AS TIMESTAMP(6) WITH TIME ZONE)")
WITH_SPACE = "REPLACE(REPLACE(REPLACE({0}, ' UTC', 'Z'), 'T', ' '), 'Z', '+00:00')"
AS_TEXT = WITH_SPACE.format("CAST({0} AS VARCHAR)")
UNSEEN_IN_UTC = (
    f"CASE WHEN TYPEOF({{0}}) LIKE '%zone' THEN {ANY_IN_UTC}"
    f" WHEN TYPEOF({{0}}) NOT LIKE '%char%' THEN {WALL_CLOCK}"
    f" WHEN REGEXP_LIKE({AS_TEXT}, ':.*[-+]') THEN {ANY_IN_UTC.format(AS_TEXT)}"
    f" ELSE {WALL_CLOCK.format(AS_TEXT)} END"
)

PHRASES = Phrasebook(
    dialect="trino",
    not_nan="IF(IS_NAN({0}), NULL, {0})",
    whole_division="(CAST({0} AS BIGINT) / {1})",
    matches="REGEXP_LIKE({0}, {1})",
    text="CAST({0} AS VARCHAR)",
    texts={
        T.FLOAT: DIGITS,
        T.DOUBLE: DIGITS,
        T.TIMESTAMP: TIDY % WALL_CLOCK,
        T.TIMESTAMPTZ: f"({TIDY % IN_UTC} || '+00')",
        T.TIME: TIDY % "CAST({0} AS TIME(6))",
    },
    literals={
        T.TIMESTAMP: WALL_CLOCK,
        T.TIMESTAMPTZ: "CAST({0} AS TIMESTAMP(6) WITH TIME ZONE)",
        T.TIME: "CAST({0} AS TIME(6))",
        T.DATE: "CAST({0} AS DATE)",
    },
    parsed={
        T.DOUBLE: "TRY_CAST(REGEXP_REPLACE({0}, '(?i)inf(inity)?', 'Infinity') AS DOUBLE)",
        T.TIMESTAMP: f"TRY_CAST({WITH_SPACE} AS TIMESTAMP(6))",
        T.TIMESTAMPTZ: f"TRY_CAST({WITH_SPACE} AS TIMESTAMP(6) WITH TIME ZONE)",
        T.TIME: "TRY_CAST({0} AS TIME(6))",
    },
    microseconds={
        T.TIMESTAMP: SINCE_1970 % WALL_CLOCK,
        T.TIMESTAMPTZ: SINCE_1970 % IN_UTC,
        T.TIME: SINCE_1970 % ON_FIRST_DAY,
    },
)


def _in_methods(node: Expr) -> Expr:
    """An expression compiles to one Java method, but each lambda in it to a method of its own."""
    if isinstance(node, exp.Case):
        _nest_branches(node)
    if _size(node) < LONGEST_METHOD or node.find(exp.AggFunc, exp.Window):
        return node
    return _apart(node)


def _nest_branches(case: exp.Case) -> None:
    """Moves the later branches of a long CASE into its ELSE."""
    kept: list[Expr] = []
    size, on = 0, case.args.get("this")
    if _size(case) < 2 * LONGEST_METHOD or case.find(exp.AggFunc, exp.Window):
        return
    for branch in reversed(case.args["ifs"]):
        if size > LONGEST_METHOD:
            rest = exp.Case(this=on and on.copy(), ifs=kept, default=case.args.get("default"))
            case.set("default", _apart(rest))
            kept, size = [], 0
        kept.insert(0, branch)
        size += _size(branch)
    case.set("ifs", kept)


def _apart(node: Expr) -> Expr:
    method = PHRASES.spell("TRANSFORM(ARRAY[0], roughsql_ -> {0})[1]", node)
    method.meta["apart"] = True
    return method


def _size(tree: Expr) -> int:
    spelled = (n for n in tree.walk() if not n.meta.get("apart"))
    return sum(len(node.name) if isinstance(node, exp.Var) else 5 for node in spelled)


def _from_json(cells: Sequence[object], type_: str) -> Expr:
    """An array, written as one literal. Planning VALUES takes milliseconds for each cell."""
    text = q.lit(json.dumps(cells, ensure_ascii=False, separators=(",", ":")))
    return PHRASES.spell(f"CAST(JSON_PARSE({{0}}) AS ARRAY({type_}))", text)


def _long_table(columns: Mapping[str, Sequence[Constant]]) -> Relation:
    def array(cells: Sequence[Constant]) -> Expr:
        # As text, a double keeps its digits.
        exact = [json.dumps(cell) if isinstance(cell, float) else cell for cell in cells]
        return _from_json(exact, exp.DataType(this=constant_type(cells)).sql("trino"))

    names = exp.TableAlias(this=exp.to_identifier("v"), columns=[*map(exp.to_identifier, columns)])
    rows = exp.Unnest(expressions=[*map(array, columns.values())], alias=names)
    return q.subquery(exp.Select(expressions=q.cols(columns), from_=exp.From(this=rows)))


RULES: Rules = {
    **PHRASES.rules,
    **dict.fromkeys((exp.Case, exp.Add), _in_methods),
}

TRINO = Dialect(
    "trino",
    "Trino",
    RULES,
    functions={
        "TEXT_HASH": "FROM_BASE(SUBSTR(TO_HEX(SHA256(TO_UTF8({0}))), 1, 7), 16)",
        "IS_NUMBER": "REGEXP_LIKE(TYPEOF({0}), '^([a-z]*int|integer|real|double|decimal.*)$')",
        "IN_UTC": UNSEEN_IN_UTC,
    },
    grouping=Grouping.ONE_SCAN,
    hiding=Hiding.UNNEST,
    long_table=_long_table,
    most_bytes=1_000_000,
)
ATHENA = replace(TRINO, name="athena", title="Athena", most_bytes=262_144)
