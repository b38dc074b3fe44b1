"""Opens a related table in the engine of its base table."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from roughsql.errors import InputError
from roughsql.io.sources.database import Database, open_database
from roughsql.io.sources.fields import Source
from roughsql.io.sources.open import open_source
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.columns import judged
from roughsql.options import Reading
from roughsql.sql.engines.opening import is_spark_frame
from roughsql.sql.workspace import Workspace
from roughsql.table.related.links import is_path


def open_related(
    name: str, place: Any, base: Source, workspace: Workspace, usual: Style | None = None
) -> Source:
    """`place` is a table's name, a file or a frame. `usual` is as for `open_source`."""
    engine, given = base.engine, base.reading
    in_database = bool(given.table or given.query) or not engine.is_local
    is_name = isinstance(place, str) and not is_path(place)
    if is_name and in_database:
        table = Database(engine, base.name, base.files).source(Reading(table=place), judge=False)
        if usual is not None:
            return table
        judging = _as_the_base(given, lambda reading: judged(replace(table, reading=reading)))
        return replace(judging, reading=table.reading)
    if place is None or (is_name and not os.path.exists(place)):
        raise InputError(
            f"There is no table {name} beside {base.name}. Say where it is, with --tables"
            f" {name}=FILE, or in Python with tables={{{name!r}: frame}}."
        )
    apart = InputError(
        f"{name} and {base.name} must be in one engine. Load one beside the other, and give its"
        " name; or export both to Parquet."
    )
    if engine.is_local == is_spark_frame(place):
        raise apart
    shared = workspace.enter_context(workspace.nested())
    if engine.is_local:
        vars(shared)["local"] = engine  # So files are loaded where the base table is.
    if open_database(place, shared):
        raise apart
    found = _as_the_base(given, lambda reading: open_source(place, reading, shared, usual))
    if not engine.may_be(found.engine):
        raise apart
    return replace(found, engine=engine, name=found.name if found.files else name)


def _as_the_base(given: Reading, read: Callable[[Reading], Source]) -> Source:
    """With those of the base table's options for its cells that apply to this table too."""
    cells = Reading(encoding=given.encoding, missing=given.missing, decimal=given.decimal)
    with_dates = replace(cells, date_format=given.date_format)
    for reading in dict.fromkeys([with_dates, cells]):
        with suppress(InputError):
            if reading != Reading():
                return read(reading)
    return read(Reading())
