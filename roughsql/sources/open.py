"""Chooses how to open a source."""

import os
from typing import Any

from roughsql.options import Reading
from roughsql.sources.database import open_database
from roughsql.sources.fields import Source
from roughsql.sources.files import open_files
from roughsql.sources.frames import open_frame
from roughsql.sources.lake.tables import is_table, open_table
from roughsql.sources.warehouses import is_spark_frame, open_spark_frame
from roughsql.workspace import Workspace


def open_source(
    source: Any, reading: Reading, workspace: Workspace, usual: Reading | None = None
) -> Source:
    """Open a path, an address, a connection or a data frame. The workspace closes it.

    `usual` holds defaults for reading a file.
    """
    if database := open_database(source, workspace):
        return database.source(reading)
    if not isinstance(source, str | os.PathLike):
        reading.refuse_all_but((), "a data frame")
        if is_table(source):
            return open_table(source, workspace)
        if is_spark_frame(source):
            return open_spark_frame(source, workspace)
        return open_frame(source, workspace.local)
    return open_files(os.fspath(source), reading, workspace, usual)
