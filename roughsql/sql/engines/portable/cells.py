"""The types of a query's columns, and its rows as Arrow. Drivers tell too little of either."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa
from sqlglot import exp

from roughsql.sql.engines.portable.catalog import Columns, T
from roughsql.sql.syntax import Expr, Query

ARROW_TYPES = {
    T.BOOLEAN: pa.bool_(),
    **dict.fromkeys((T.SMALLINT, T.INT, T.BIGINT), pa.int64()),
    T.FLOAT: pa.float32(),
    T.DOUBLE: pa.float64(),
    T.TEXT: pa.string(),
    T.DATE: pa.date32(),
    T.TIME: pa.time64("us"),
    T.TIMESTAMP: pa.timestamp("us"),
    T.TIMESTAMPTZ: pa.timestamp("us", "UTC"),
}
UNKNOWN = exp.DataType(this=T.UNKNOWN)


class Scope(NamedTuple):
    described: Callable[[Expr], Columns]
    """The columns of a user's table or query."""
    clauses: Mapping[str, Query]


def columns_of(relation: Expr, scope: Scope) -> Columns:
    """Follows each column of a planner's query down to a cast or to the source.

    The type of anything else is UNKNOWN, and its values must tell.
    """
    if isinstance(relation, exp.Table) and relation.name in scope.clauses and not relation.db:
        return columns_of(scope.clauses[relation.name], scope)
    if isinstance(relation, exp.Var):  # a dialect's own words for one row
        return []
    if isinstance(relation, exp.Alias):  # an array that is joined
        return [(relation.alias, UNKNOWN)]
    if isinstance(relation, exp.Table) or isinstance(relation.this, exp.Var):
        return scope.described(relation)
    if isinstance(relation, exp.Values | exp.Unnest):
        return [(name, UNKNOWN) for name in relation.alias_column_names]
    own = {clause.alias: clause.this for clause in getattr(relation, "ctes", ())}
    scope = scope._replace(clauses={**scope.clauses, **own})
    if not isinstance(relation, exp.Select):
        return columns_of(relation.this, scope)
    parts = filter(None, [relation.args.get("from_"), *(relation.args.get("joins") or ())])
    sources = {part.this.alias: columns_of(part.this, scope) for part in parts}
    sources[""] = [column for columns in sources.values() for column in columns]
    by_name = {alias: dict(columns) for alias, columns in sources.items()}
    found: Columns = []
    for item in relation.expressions:
        if item.is_star:
            found += sources[item.text("table")]
        else:
            found.append((item.alias_or_name, _type_of(item, by_name)))
    return found


def _type_of(node: Expr, sources: Mapping[str, Mapping[str, exp.DataType]]) -> exp.DataType:
    match node:
        case exp.Cast():
            return node.to
        case exp.Column():
            return sources.get(node.table, {}).get(node.name, UNKNOWN)
        case exp.Alias() | exp.Paren() | exp.Collate() | exp.Nullif() | exp.Min() | exp.Max():
            return _type_of(node.this, sources)
        case exp.TimeToUnix():
            return exp.DataType(this=T.DOUBLE)
        case exp.Boolean() | exp.Predicate() | exp.Connector() | exp.Not():
            return exp.DataType(this=T.BOOLEAN)
        case exp.Literal() if node.is_string:
            return exp.DataType(this=T.TEXT)
        case exp.Case():
            results = [*(branch.args["true"] for branch in node.args["ifs"]), node.args["default"]]
            types = (_type_of(result, sources) for result in results if result)
            return next((type_ for type_ in types if type_ is not UNKNOWN), UNKNOWN)
    return UNKNOWN


def to_array(cells: Sequence[Any], type_: exp.DataType) -> pa.Array:
    """A column keeps the driver's own type if its values don't fit, and failing that is text."""
    wanted = ARROW_TYPES.get(type_.this)
    if type_.this is T.DECIMAL and type_.expressions:
        precision, scale = (int(part.name) for part in type_.expressions)
        wanted = pa.decimal128(min(precision, 38), scale)
    if type_.this is T.UNKNOWN and all(map(_is_whole, cells)):  # a SUM
        cells = [cell if cell is None else int(cell) for cell in cells]
    try:
        array = pa.array(cells) if type_.this is not T.TEXT else _texts(cells)
    except (pa.ArrowException, OverflowError):
        array = _texts(cells)
    if wanted is not None and not (type_.this is T.BOOLEAN and {*cells} - {0, 1, None}):
        with suppress(pa.ArrowException):
            if type_.this is T.TIME and pa.types.is_string(array.type):
                moments = pa.array([cell and f"1970-01-01 {cell}" for cell in cells], pa.string())
                array = moments.cast(pa.timestamp("us"))
            return array.cast(wanted, safe=not pa.types.is_floating(wanted))
    return array


def _is_whole(cell: Any) -> bool:
    return cell is None or (isinstance(cell, Decimal) and cell.as_tuple().exponent == 0)


def _texts(cells: Sequence[Any]) -> pa.Array:
    return pa.array([cell if cell is None else _text(cell) for cell in cells], pa.string())


def _text(cell: Any) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
