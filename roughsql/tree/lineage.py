"""The tables behind a source, which no result may replace."""

from contextlib import suppress

import duckdb
import sqlglot
from sqlglot import exp

from roughsql.engines.duckdb import DuckDB
from roughsql.errors import InputError
from roughsql.options import Reading
from roughsql.queries import syntax as q
from roughsql.sources.fields import Source


def tables_read(source: Source, reading: Reading) -> list[exp.Table]:
    """The table itself, or those that the query names. DuckDB also tells what its views read."""
    engine, names = source.engine, set()
    if reading.table is not None:
        names.add(reading.table)
    elif reading.query is not None:
        with suppress(sqlglot.errors.SqlglotError):
            tables = sqlglot.parse_one(reading.query, dialect=engine.dialect).find_all(exp.Table)
            names |= {".".join(part.name for part in table.parts) for table in tables}
    if isinstance(engine, DuckDB) and (reading.table or reading.query):
        query = reading.query or engine.sql(q.select([q.star()], source.relation))
        with suppress(duckdb.Error):
            names |= engine.connection.get_table_names(query)
    found = []
    for name in names:
        with suppress(InputError):  # It names a WITH or a function.
            found.append(engine.find_table(name))
    return found
