"""Every difference between engines lives in roughsql/engines."""

import ast

import pytest
from tables import ROOT

from roughsql.sql.engines.registry import ALIASES, DIALECTS, dialect_named

PACKAGE = ROOT / "roughsql"
ENGINE_CLASSES = {"DuckDB", "Postgres", "Spark", "Portable", "Warehouse"}


def is_dialect(node):
    return ast.unparse(node).endswith(("dialect", "dialect.name", "dialect.title"))


def is_none(node):
    return isinstance(node, ast.Constant) and node.value is None


def faults(node):
    match node:
        case ast.Compare(left=left, comparators=others):
            sides = [left, *others]
            return any(map(is_dialect, sides)) and not any(map(is_none, sides))
        case ast.Match(subject=key) | ast.Subscript(slice=key):
            return is_dialect(key) and not isinstance(key, ast.Constant)
        case ast.Call(func=ast.Attribute(attr="get"), args=[key, *_]):
            return is_dialect(key)
        case ast.Call(func=ast.Name(id="isinstance" | "issubclass"), args=[_, classes]):
            return any(getattr(n, "id", None) in ENGINE_CLASSES for n in ast.walk(classes))
        case ast.MatchClass(cls=ast.Name(id=name)):
            return name in ENGINE_CLASSES
        case ast.Attribute(value=owner, ctx=ast.Store()):
            return ast.unparse(owner).endswith("engine")
    return False


def test_no_other_file_branches_on_an_engine_or_sets_its_fields():
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in PACKAGE.rglob("*.py")
        if PACKAGE / "sql" / "engines" not in path.parents
        for node in ast.walk(ast.parse(path.read_text()))
        if faults(node)
    ]
    assert not found, "Give the Dialect or the Engine a field or a method for this difference."


@pytest.mark.parametrize(
    "code",
    [
        "engine.dialect.name == 'spark'",
        "dialect in SOME",
        "TITLES[source.engine.dialect]",
        "isinstance(engine, DuckDB | Spark)",
        "table.engine.may_fetch_rows = False",
    ],
)
def test_the_check_sees(code):
    assert any(map(faults, ast.walk(ast.parse(code))))


def test_each_name_finds_its_dialect():
    assert [dialect_named(name.upper()).name for name in DIALECTS] == list(DIALECTS)
    assert {alias: dialect_named(alias).name for alias in ALIASES} == ALIASES
