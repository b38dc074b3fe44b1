"""Tables as lists of records, whose cells have the same Python types whatever the engine."""

import hashlib
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from roughsql.table.concepts.counts import whole

if TYPE_CHECKING:
    import pyarrow as pa

Record: TypeAlias = dict[str, Any]
Records: TypeAlias = dict[str, list[Record]]
"""The rows of a model's tables, by the end of each table's name."""
Schema: TypeAlias = Mapping[str, Callable[[Any], Any]]
"""Each column's type: `str`, `int`, `float`, `bool`, or `whole` for a number of rows."""
Reader: TypeAlias = Callable[[str], "pa.Table"]
"""Fetches one of a model's tables, by the end of its name."""
ARROW_TYPES: dict[object, str] = {int: "int64", float: "double", bool: "bool", str: "string"}


class Damaged(ValueError):
    """The tables are not as they were written."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Damaged(otherwise)


def conformed(records: Iterable[Record], schema: Schema) -> list[Record]:
    """Records with just the schema's columns, in its order. A cell that isn't given is NULL."""
    return [{name: _cell(x.get(name), type_) for name, type_ in schema.items()} for x in records]


def read_records(read: Reader, part: str, schema: Schema) -> list[Record]:
    """Conformed. A column that the engine kept in its type is taken as it is."""
    table, columns = read(part), []
    for name, type_ in schema.items():
        require(name in table.column_names, f"the column {name} of {part} is gone")
        cells, is_kept = table[name].to_pylist(), str(table[name].type) == ARROW_TYPES.get(type_)
        columns.append(cells if is_kept else [_cell(x, type_) for x in cells])
    return [dict(zip(schema, row, strict=True)) for row in zip(*columns, strict=True)]


def to_arrow(records: Sequence[Record], schema: Schema) -> "pa.Table":
    """A number of rows is an integer, unless weights made one in its column fractional."""
    import pyarrow as pa

    columns = {}
    for name, type_ in schema.items():
        cells = [record[name] for record in records]
        if type_ is whole:
            type_ = float if any(isinstance(x, float) or x >= 2**53 for x in cells if x) else int
            cells = [x if x is None else type_(x) for x in cells]
        columns[name] = pa.array(cells, ARROW_TYPES[type_])
    return pa.table(columns)


def checksum(records: Records) -> str:
    """A digest of conformed records, which doesn't depend on their order."""
    digest = hashlib.sha256()
    for part in sorted(records):
        rows = sorted(ascii([*record.values()]) for record in records[part])
        digest.update("\n".join([part, *rows, ""]).encode())
    return digest.hexdigest()


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _cell(cell: Any, type_: Callable[[Any], Any]) -> Any:
    if cell is None or (type_ is float and math.isnan(cell)):
        return None
    return float(cell) + 0.0 if type_ is float else type_(cell)  # Adding 0 drops a zero's sign.
