"""The tables and files behind a source, which no result may replace."""

import glob
import os
from contextlib import suppress
from pathlib import Path

import sqlglot
from sqlglot import exp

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
            tables = sqlglot.parse_one(reading.query, dialect=engine.dialect.name).find_all(
                exp.Table
            )
            names |= {".".join(part.name for part in table.parts) for table in tables}
    if reading.table or reading.query:
        query = reading.query or engine.sql(q.select([q.star()], source.relation))
        names |= engine.tables_behind(query)
    found = []
    for name in names:
        with suppress(InputError):  # It names a WITH or a function.
            found.append(engine.find_table(name))
    return found


def files_read(source: Source) -> list[Path]:
    """The source's own files, the one on standard input, and any that its SQL or views name."""
    names = _words(source.sql)
    if names:
        views = source.engine.file_views()
        while used := [v for v in views if v[0].lower() in map(str.lower, names)]:
            views = [view for view in views if view not in used]
            names = names.union(*(_words(sql) for _, sql in used))
    patterns = ["/dev/stdin", *(os.path.expanduser(name) for name in names if "." in name)]
    found = (path for pattern in patterns for path in glob.glob(pattern, recursive=True))
    return [*source.files, *map(Path, filter(os.path.isfile, found))]


def _words(sql: str) -> set[str]:
    """The names and strings of a statement. `FROM zoo.csv` names a file too."""
    with suppress(sqlglot.errors.TokenError):
        texts = [token.text for token in sqlglot.tokenize(sql, "duckdb") if "\0" not in token.text]
        return {*texts, *("".join(texts[p - 1 : p + 2]) for p, t in enumerate(texts) if t == ".")}
    return set()
