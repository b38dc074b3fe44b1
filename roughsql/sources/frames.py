"""Tables in memory as sources."""

from typing import Any

from roughsql.engines.duckdb import DuckDB
from roughsql.sources.fields import Source, describe


def open_frame(frame: Any, engine: DuckDB) -> Source:
    relation = engine.register(frame)
    return Source(engine, relation, describe(engine, relation), "the table")
