"""Chooses how to open a source."""

import os
from dataclasses import replace
from typing import Any

from roughsql.io.sources.database import open_database
from roughsql.io.sources.fields import Source, describe
from roughsql.io.sources.files import open_files
from roughsql.io.sources.frames import open_frame
from roughsql.io.sources.lake.tables import is_table, open_table
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.columns import TEXT_OPTIONS, judged
from roughsql.io.sources.text.field import TextField
from roughsql.options import Reading
from roughsql.sql.engines.opening import Opener, is_spark_frame
from roughsql.sql.workspace import Workspace


def open_source(
    source: Any, reading: Reading, workspace: Workspace, usual: Style | None = None
) -> Source:
    """Open a path, an address, a connection or a data frame. The workspace closes it.

    `usual` is how a model's table was written, if these rows are to be scored. Their text is then
    left as it is, for the model to read.
    """
    if database := open_database(source, workspace):
        return database.source(reading, judge=usual is None)
    if isinstance(source, str | os.PathLike):
        found = open_files(os.fspath(source), reading, workspace, usual)
    else:
        reading.refuse_all_but(TEXT_OPTIONS, "a data frame")
        found = _open_object(source, workspace)
    found = replace(found, reading=reading, trained=usual)
    is_loaded = any(isinstance(field, TextField) for field in found.fields)
    return found if is_loaded or usual else judged(found)


def _open_object(source: Any, workspace: Workspace) -> Source:
    if is_table(source):
        return open_table(source, workspace)
    if is_spark_frame(source):
        engine = Opener(workspace).spark(source.sparkSession)
        relation = engine.register(source)
        fields = describe(engine, relation)
        return Source(engine, engine.snapshot(relation), fields, "the table")
    return open_frame(source, workspace.local)
