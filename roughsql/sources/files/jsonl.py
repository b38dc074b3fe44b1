"""JSON Lines, or one JSON list of objects."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Relation
from roughsql.sources.fields import Field, Kind
from roughsql.sources.files.cells import Cells, reader, unless_among
from roughsql.sources.files.inputs import Input, path_literal


def load_jsonl(file: Input, cells: Cells) -> None:
    """DuckDB loads regular UTF-8 as it lies. Any other file is first rewritten, or refused."""
    if cells.reading.encoding is None:
        with suppress(InputError):
            _load(file, file.path, cells)
            return
    path = cells.workspace.folder / cells.engine.scratch_name()
    with path.open("w", encoding="utf-8", errors="replace") as clean:
        clean.writelines(
            json.dumps(row, ensure_ascii=False) + "\n" for _, row in _rows(file, cells)
        )
    _load(file, path, cells)


def with_json_types(fields: dict[int, Field], types: dict[int, set[str]]) -> dict[int, Field]:
    """Respect what JSON says of its values.

    Digits in quotes are text, unless the file quotes all its numbers, as converted CSV does.
    """
    has_numbers = any(found & {"BIGINT", "UBIGINT", "DOUBLE"} for found in types.values())

    def typed(field: Field, found: set[str]) -> Field:
        if found == {"BOOLEAN"}:
            raw = q.cast(field.raw, exp.DType.BOOLEAN)
            return Field(field.name, raw, exp.DataType(this=exp.DType.BOOLEAN), Kind.NOMINAL)
        if found and found <= {"OBJECT", "ARRAY"}:
            raw = q.cast(field.raw, exp.DType.JSON)
            return Field(field.name, raw, exp.DataType(this=exp.DType.JSON), None)
        if found == {"VARCHAR"} and field.kind is Kind.NUMBER and has_numbers:
            return replace(field, kind=Kind.NOMINAL)
        return field

    return {position: typed(field, types[position]) for position, field in fields.items()}


def _load(file: Input, path: Path, cells: Cells) -> None:
    objects = reader(
        "read_json_objects",
        path_literal(path),
        format=q.lit("auto"),
        compression=q.lit("uncompressed"),
        hive_partitioning=q.lit(False),
    )
    types = _key_types(objects, cells)
    if not types:
        raise InputError(f"{file.name} has no rows.")
    # A key that is always null is often left out, so a later file may lack it.
    names = cells.names if set(types) <= set(cells.names) else list(types)
    pointers = [q.lit("/" + name.replace("~", "~0").replace("/", "~1")) for name in names]
    texts = q.call("json_extract_string", q.col("json"), exp.Array(expressions=pointers))
    listed = q.select([q.named(texts, "texts")], objects)
    values = [q.call("list_extract", q.col("texts"), p + 1) for p in range(len(names))]
    values = [unless_among(value, ("", *cells.missing)) for value in values]
    cells.append(file.name, names, values, q.subquery(listed))
    for position, name in enumerate(cells.names):
        cells.json_types.setdefault(position, set()).update(types.get(name, ()))

    def finder(position: int, value: str) -> str | None:
        with suppress(InputError):
            rows = _rows(file, cells)
            places = (place for place, row in rows if str(row.get(cells.names[position])) == value)
            return next(places, None)
        return None

    cells.finders.append(finder)


def _key_types(objects: Relation, cells: Cells) -> dict[str, set[str]]:
    """The JSON types under each key. Keys come in the order of the fullest rows."""
    row = q.col("json")
    structure = q.select(
        [
            q.named(q.call("json_keys", row), "keys"),
            q.named(q.call("json_type", row, q.lit("$.*")), "types"),
            q.named(q.call("json_type", row), "type"),
        ],
        objects,
    )
    query = q.grouped(q.cols(["keys", "types", "type"]), [q.count()], structure)
    found: dict[str, set[str]] = {}
    shapes = cells.engine.fetch(query)
    for keys, types, type_, _ in sorted(shapes, key=lambda s: (-len(s[0]), -s[3], s[0])):
        if type_ != "OBJECT" or len(set(keys)) < len(keys):
            raise InputError("Each row must be an object with no key repeated.")
        for key, value_type in zip(keys, types, strict=True):
            found.setdefault(key, set()).update({value_type} - {"NULL"})
    return found


def _rows(file: Input, cells: Cells) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, and where it stands."""
    text = file.text(cells.reading.encoding).read()
    decoder = json.JSONDecoder(object_pairs_hook=_unique)
    between = re.compile(r"[\s,\[\]]*" if text.lstrip().startswith("[") else r"[\s,]*")
    position, counted, line = 0, 0, 1
    while (gap := between.match(text, position)) and (start := gap.end()) < len(text):
        line += len(re.findall(r"\r\n?|\n", text[counted:start]))
        counted = start
        place = f"{file.name}, line {line}"
        try:
            row, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(f"{place}: this row is not valid JSON. {cause}.") from error
        if not isinstance(row, dict):
            raise InputError(f'{place}: each row must be an object, such as {{"a": 1}}.')
        yield place, row


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"The key {max(keys, key=keys.count)!r} is repeated")
    return row
