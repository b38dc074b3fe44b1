"""JSON Lines, or one JSON list of objects."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind, Source
from roughsql.io.sources.files.inputs import InputFile, path_literal, scratch_path
from roughsql.io.sources.files.records import TextRecord, too_long
from roughsql.io.sources.files.staging import Staging, find, reader
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.field import TextField
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Relation

LONGEST_OBJECT = 16 << 20
"""Bytes, as in DuckDB's reader."""


def load_jsonl(file: InputFile, staging: Staging) -> None:
    """DuckDB loads regular UTF-8 as it lies. Any other file is first rewritten, or refused."""
    if staging.reading.encoding is None:
        with suppress(InputError):
            _load(file, staging)
            return
    path = scratch_path(staging.workspace)
    with path.open("w", encoding="utf-8", errors="replace") as clean:
        written = 1
        for line, row in _rows(staging.in_utf8(file)):
            text = json.dumps(row, ensure_ascii=False)
            if len(text.encode(errors="replace")) > LONGEST_OBJECT:
                raise too_long(f"{file.name}, line {line}", LONGEST_OBJECT)
            clean.write("\n" * (line - written) + text)  # Each row keeps its line, for messages.
            written = line
    _load(replace(file, path=path), staging)


def with_quoted_codes(source: Source) -> Source:
    """Digits in quotes are text, unless the file quotes all its numbers, as converted CSV does."""
    texts = [field for field in source.fields if isinstance(field, TextField)]
    if not any(field.types & {"BIGINT", "UBIGINT", "DOUBLE"} for field in texts):
        return source
    digits = (Form(whole=True), Form(whole=True, missing=("",)))
    codes = {f.name for f in texts if f.types == {"VARCHAR"} and f.form in digits}
    fields = (replace(f, kind=Kind.NOMINAL) if f.name in codes else f for f in source.fields)
    return replace(source, fields=tuple(fields))


def _load(file: InputFile, staging: Staging) -> None:
    objects = reader(
        "read_json_objects",
        path_literal(file.path),
        format=q.lit("auto"),
        compression=q.lit("uncompressed"),
        hive_partitioning=q.lit(False),
    )
    types = _key_types(objects, staging)
    if not types:
        raise InputError(f"{file.name} has no rows.")
    # A key that is always null is often left out, so a later file may lack it.
    if "" in types:
        raise InputError(f"{file.name} has an empty key. Give that column a name.")
    names = staging.names if set(types) <= set(staging.names) else list(types)
    pointers = [q.lit("/" + name.replace("~", "~0").replace("/", "~1")) for name in names]
    texts = q.call("json_extract_string", q.col("json"), exp.Array(expressions=pointers))
    listed = q.select([q.named(texts, "texts")], objects)
    values = [q.call("list_extract", q.col("texts"), p + 1) for p in range(len(names))]
    staging.append(file.name, names, values, q.subquery(listed), held=("", *staging.missing))
    for name, found in types.items():
        staging.types.setdefault(name, set()).update(found)

    def finder(position: int, value: str) -> str | None:
        with suppress(InputError, UnicodeError):
            name = staging.names[position]
            records = (TextRecord(line, [str(row.get(name))]) for line, row in _rows(file))
            return find(file.name, records, 0, value)
        return None

    staging.finders.append(finder)


def _key_types(objects: Relation, staging: Staging) -> dict[str, set[str]]:
    """The JSON types under each key. Keys come in the order of the fullest rows."""
    row = q.col("json")
    outline = [
        q.call("json_keys", row),
        q.call("json_type", row, q.lit("$.*")),
        q.call("json_type", row),
    ]
    query = q.grouped(outline, [q.count()], objects)
    found: dict[str, set[str]] = {}
    shapes = staging.engine.fetch(query)
    for keys, types, type_, _ in sorted(
        shapes, key=lambda s: (-len(s[0] or ()), -s[3], s[0] or [])
    ):
        if type_ != "OBJECT" or len(set(keys)) < len(keys):
            raise InputError("Each row must be an object with no key repeated.")
        for key, value_type in zip(keys, types, strict=True):
            found.setdefault(key, set()).update({value_type} - {"NULL"})
    return found


def _rows(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, and its line."""
    with file.open() as stream:
        text = stream.read()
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
        yield line, row


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"The key {max(keys, key=keys.count)!r} is repeated")
    return row
