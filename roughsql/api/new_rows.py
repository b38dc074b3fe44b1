"""Opens the rows that a model is to score, with any related columns that it needs."""

from collections.abc import Mapping
from typing import Any

from roughsql.io.sources.database import Database
from roughsql.io.sources.fields import Source
from roughsql.io.sources.open import open_source
from roughsql.models.model import Model
from roughsql.options import Reading, Relating
from roughsql.sql.workspace import Workspace
from roughsql.table.related.scoring import rejoined


def open_new_rows(
    model: Model,
    source: Any,
    database: Database | None,
    options: Mapping[str, object],
    workspace: Workspace,
) -> Source:
    """`database` is the source, if that is one."""
    reading, relating = Reading.of(options), Relating.of(options)
    places = model.places(relating)
    if database:
        data = database.source(reading, judge=False)
    else:
        data = open_source(source, reading, workspace, model.style)
    related = model.related
    # A table that reduce wrote has the columns already.
    if related is None or (all(map(data.has, related.features)) and not relating.given()):
        return data
    return rejoined(data, related, places, relating.as_of, workspace)
