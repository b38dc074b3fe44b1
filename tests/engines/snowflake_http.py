"""fakesnow's server, which answers Snowflake's own connector from DuckDB, made stricter and wider.

    python snowflake_http.py HOST PORT

DuckDB takes much that Snowflake refuses, so each statement is first checked: its patterns by RE2 in
POSIX mode, its collations, and the case of its names. Then the few functions that fakesnow lacks
are respelled, as Snowflake's documents describe them.
"""

import re
import sys

import fakesnow.arrow
import fakesnow.cursor
import fakesnow.server
import pyarrow as pa
import re2
import uvicorn
from fakesnow.cursor import FakeSnowflakeCursor
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp, parse_one
from starlette.responses import JSONResponse

ANY_CASE = "/* any case */"
"""Ends the tests' own statements, which name columns without quotes on every engine."""
RESERVED = """
    ALTER CHECK COLUMN CONNECT CURRENT DELETE DROP EXISTS FOLLOWING GRANT INCREMENT INSERT MINUS OF
    QUALIFY REGEXP REVOKE RLIKE ROW ROWS SAMPLE SET SOME START TRIGGER UNIQUE UPDATE VALUES WHENEVER
"""
DETECTED = r"\d+-\d\d?-\d\d?([ T]\d\d?(:\d\d(:\d\d(\.\d+)?)?([-+]\d\d:\d\d)?)?)?"
DETECTED += r"|\d+-\d\d?-\d\d? \d\d?:\d\d:\d\d(\.\d+)?([-+]\d\d| [-+]\d\d:?\d\d)"
"""The ISO formats of timestamps that Snowflake detects, by its documents."""
PARSERS = {"TRY_TO_TIMESTAMP_NTZ": "TIMESTAMP", "TRY_TO_TIMESTAMP_TZ": "TIMESTAMPTZ"}
TYPES = {
    "BIGINT": "INTEGER",
    "TIMESTAMP": "TIMESTAMP_NTZ",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMP_TZ",
}
POSIX = re2.Options()
POSIX.posix_syntax = POSIX.perl_classes = POSIX.word_boundary = POSIX.one_line = True
POSIX.log_errors = False
execute, transform = FakeSnowflakeCursor.execute, FakeSnowflakeCursor._transform
as_struct = fakesnow.arrow.timestamp_to_sf_struct


def refuse(cause):
    raise ProgrammingError(msg=f"SQL compilation error:\n{cause}", errno=1003, sqlstate="42000")


def stored(name):
    return name.name if name.quoted else name.name.upper()


def check_functions(tree):
    for search in tree.find_all(exp.RegexpInstr, exp.RegexpReplace, exp.RegexpLike):
        try:
            re2.compile(search.expression.name, POSIX)
        except re2.error as error:
            refuse(f"Invalid regular expression: {error}")
    for collated in tree.find_all(exp.Collate):
        if collated.expression.name and collated.find_ancestor(exp.Func, exp.Like):
            refuse(f"Function does not support collation: {collated.expression.name}")


def check_names(tree, duckdb):
    """Each column is spelled as some table of the statement, or some alias in it, has it."""
    given = [alias.args["alias"] for alias in tree.find_all(exp.Alias)]
    given += [name for alias in tree.find_all(exp.TableAlias) for name in alias.columns]
    tables = [stored(table.this) for table in tree.find_all(exp.Table)]
    columns = "SELECT column_name FROM duckdb_columns() WHERE list_contains(?, table_name)"
    known = {
        *map(stored, given),
        *(name for (name,) in duckdb.execute(columns, [tables]).fetchall()),
    }
    for name in given:
        if not name.quoted and stored(name) in RESERVED.split():
            refuse(f"syntax error unexpected '{name.name}'")
    if not any(table.db.lower() == "information_schema" for table in tree.find_all(exp.Table)):
        for column in tree.find_all(exp.Column):
            if not column.is_star and stored(column.this) not in known:
                refuse(f"invalid identifier '{column.this.sql()}'")


def in_duckdb(template, *arguments):
    return exp.replace_placeholders(
        parse_one(template, read="duckdb"), **dict(zip("abc", arguments, strict=False))
    )


def respelled(node):
    match node:
        case exp.Collate():
            return node.this
        case exp.RegexpInstr():
            return in_duckdb("CAST(regexp_matches($a, $b) AS INT)", node.this, node.expression)
        case exp.RegexpReplace():  # POSIX takes the longest match, and DuckDB the first.
            parts = node.this, node.expression, node.args["replacement"]
            return in_duckdb("posix_replace($a, $b, $c)", *parts)
        case exp.ToNumber() if node.text("format").startswith("X"):
            return in_duckdb("CAST('0x' || $a AS BIGINT)", node.this)
        case exp.Div() if isinstance(node.left.unnest().args.get("expression"), exp.Mod):
            return exp.IntDiv(this=node.left, expression=node.right)  # DuckDB's / is inexact.
        case exp.Anonymous() if node.name in PARSERS:
            parsed = f"TRY_CAST($a AS {PARSERS[node.name]})"
            template = f"CASE WHEN regexp_matches($a, '^({DETECTED})$') THEN {parsed} END"
            return in_duckdb(template, *node.expressions)
        case exp.Typeof():
            names = " ".join(f"WHEN '{ours}' THEN '{theirs}'" for ours, theirs in TYPES.items())
            bare = "split_part(typeof($a), '(', 1)"
            return in_duckdb(f"CASE {bare} {names} ELSE {bare} END", node.this.this)
    return node


def checked_execute(cursor, command, *arguments, **options):
    block = re.fullmatch("BEGIN (.*); END", command)
    for statement in block[1].split("; ") if block else [command]:
        cursor.checks_names = not statement.endswith(ANY_CASE)
        execute(cursor, statement, *arguments, **options)
    return cursor


def checked_transform(cursor, tree, parameters):
    check_functions(tree)
    if cursor.checks_names:
        check_names(tree, cursor._duck_conn)
    for node in reversed(list(tree.walk())):
        if (new := respelled(node)) is not node:
            node.replace(new)
    return transform(cursor, tree, parameters)


def posix_replace(text: str, pattern: str, replacement: str) -> str:
    return re2.sub(pattern, replacement, text, options=POSIX)


def with_nulls(moments):
    """fakesnow marks the parts of a missing timestamp as missing, and not the whole."""
    parts = as_struct(moments.fill_null(0))
    missing = moments.combine_chunks().is_null()
    return pa.StructArray.from_arrays(parts.flatten(), fields=list(parts.type), mask=missing)


def with_tokens(answer, **options):
    """The connector wants more of a login than fakesnow gives."""
    if token := (answer["data"] or {}).get("token"):
        answer["data"] |= {"masterToken": token, "sessionId": 1}
    return JSONResponse(answer, **options)


if __name__ == "__main__":
    FakeSnowflakeCursor.execute, FakeSnowflakeCursor._transform = checked_execute, checked_transform
    # It would take a $ inside quotes for a variable, and can't parse a block.
    FakeSnowflakeCursor._inline_variables = lambda _, sql: sql
    fakesnow.server.parse_one = lambda sql: fakesnow.cursor.parse_one(
        "COMMIT" if sql.startswith("BEGIN ") else sql
    )
    fakesnow.server.JSONResponse = with_tokens
    fakesnow.arrow.timestamp_to_sf_struct = with_nulls
    fakesnow.server.shared_fs.duck_conn.create_function("posix_replace", posix_replace)
    uvicorn.run(fakesnow.server.app, host=sys.argv[1], port=int(sys.argv[2]), log_level="error")
