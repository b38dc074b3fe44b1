"""Writes the planner's trees as the SQL of each engine, with no server at hand.

A tree means what it means in DuckDB. Where sqlglot's translation would mean something else, a
dialect's rules rewrite the node first.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, TypeAlias

from sqlglot import ErrorLevel, exp

from roughsql.queries.syntax import Expr

DIALECTS = ("duckdb", "postgres", "spark")

Rules: TypeAlias = Mapping[type[Expr], Callable[[Any], Expr]]

NUMBER = r"^\s*[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?|[iI][nN][fF](inity)?)\s*$"
CLOCK = r"([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?"
TIME = rf"^\s*{CLOCK}\s*$"
OFFSET = r"(Z|[-+](0[0-9]|1[0-5])(:?[0-5][0-9])?)"
DAY = r"(?!0000)[0-9]{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12][0-9]|3[01])"
TIMESTAMP = rf"^\s*{DAY}([ T]{CLOCK}{OFFSET}?)?\s*$"
"""The texts that every engine reads as the same value. Any other is missing."""


def render(tree: Expr, dialect: str, *, pretty: bool = False) -> str:
    tree = tree.copy()
    if dialect in DIALECTS[1:]:
        tree = _rewritten(tree, import_module(f"{__name__}.{dialect}").RULES)
    return tree.sql(dialect, copy=False, pretty=pretty, unsupported_level=ErrorLevel.RAISE)


def reading(type_: exp.DataType, conversion: Expr) -> Expr:
    """`conversion`, marked with the type of the cell that it reads, for the rules that need it."""
    conversion.meta["reads"] = type_.this.name
    return conversion


def reads(conversion: Expr, *types: exp.DType) -> bool:
    return conversion.meta.get("reads") in {type_.name for type_ in types}


def matches(text: Expr, pattern: str) -> Expr:
    return exp.RegexpLike(this=text, expression=exp.Literal.string(pattern))


def cast_to(value: Expr, type_name: str) -> Expr:
    """A cast to a type as one dialect spells it."""
    return exp.Cast(this=value, to=exp.DataType(this=exp.DType.USERDEFINED, kind=type_name))


def _rewritten(tree: Expr, rules: Rules) -> Expr:
    """Applies the rules from the leaves up, in place. What a rule returns is final."""
    root = exp.Paren(this=tree)
    for node in reversed([node for node in tree.walk() if type(node) in rules]):
        parent, key, index = node.parent, node.arg_key, node.index
        new = rules[type(node)](node)
        if new is not node and parent is not None and key is not None:
            parent.set(key, new, index)
    rewritten: Expr = root.this
    return rewritten
