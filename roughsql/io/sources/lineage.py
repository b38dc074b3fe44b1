"""The tables and files behind a source, which no result may replace."""

import glob
import os
from contextlib import suppress
from pathlib import Path

import sqlglot
from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine


def tables_read(source: Source, engine: Engine) -> list[exp.Table]:
    """The tables of `engine` that the source reads, by name or through views and macros.

    The source may have reached the same database another way, as a relation or by another address.
    So on an engine of the same kind, a table of the same name is taken to be the same table.
    """
    if source.parts:
        return [table for x in source.parts for table in tables_read(x, engine)]
    if not engine.may_be(source.engine):
        return []
    reading = source.reading
    sql = source.sql or reading.query or ""
    names = {reading.table} if reading.table else set()
    for schema, statement in _statements(sql, source):
        read = _names_read(statement, engine)
        names |= read | {f"{schema}.{name}" for name in read if schema}
    if reading.table or reading.query:
        query = reading.query or source.engine.sql(q.select([q.star()], source.relation))
        names |= source.engine.tables_behind(query)
    found = []
    for name in names:
        with suppress(InputError):  # It names a WITH, a function or a file.
            found.append(engine.find_table(name))
    return found


def files_read(source: Source) -> list[Path]:
    """The source's own files, the one on standard input, and the files and folders in its SQL."""
    if source.parts:
        return [path for part in source.parts for path in files_read(part)]
    statements = [sql for _, sql in _statements(source.sql, source)]
    words = (os.path.expanduser(word) for sql in statements for word in _words(sql) if "." in word)
    found = (path for word in ("/dev/stdin", *words) for path in glob.glob(word, recursive=True))
    read = (name for sql in statements for name in _function_inputs(sql, source.engine))
    folders = filter(os.path.isdir, map(os.path.expanduser, read))
    return [*source.files, *map(Path, [*filter(os.path.isfile, found), *folders])]


def _statements(sql: str, source: Source) -> list[tuple[str, str]]:
    """`sql`, then the schema and definition of each view and macro that it may lead to."""
    if not sql:
        return []
    statements, others = [("", sql)], (source.definitions or source.engine.definitions)()
    for _, statement in statements:  # The list grows meanwhile.
        words = {word.lower().rpartition(".")[2] for word in _words(statement)}
        statements += [(schema, body) for schema, name, body in others if name.lower() in words]
        others = [other for other in others if other[1].lower() not in words]
    return statements


def _names_read(sql: str, engine: Engine) -> set[str]:
    """What follows FROM and JOIN. If the SQL can't be parsed, any of its words may."""
    if (tree := _parsed(sql, engine)) is None:
        return _words(sql)
    names = {".".join(part.name for part in table.parts) for table in tree.find_all(exp.Table)}
    # DuckDB's query_table('t') and query('FROM t') read tables too.
    return names.union(*map(_words, _function_inputs(sql, engine)))


def _function_inputs(sql: str, engine: Engine) -> set[str]:
    """The strings passed to table functions, as in `FROM read_parquet('sales')`, but no options."""
    tree = _parsed(sql, engine)
    return {
        text.name
        for table in (tree.find_all(exp.Table) if tree else ())
        for text in table.find_all(exp.Literal)
        if text.is_string and text.find_ancestor(exp.EQ, exp.PropertyEQ, exp.Table) is table
    }


def _parsed(sql: str, engine: Engine) -> q.Expr | None:
    with suppress(sqlglot.errors.SqlglotError):
        return sqlglot.parse_one(sql, dialect=engine.dialect.name)
    return None


def _words(sql: str) -> set[str]:
    """The names and strings of a statement, and dotted pairs: `FROM zoo.csv` names a file too."""
    with suppress(sqlglot.errors.TokenError):
        texts = [token.text for token in sqlglot.tokenize(sql, "duckdb") if "\0" not in token.text]
        return {*texts, *("".join(texts[p - 1 : p + 2]) for p, t in enumerate(texts) if t == ".")}
    return set()
