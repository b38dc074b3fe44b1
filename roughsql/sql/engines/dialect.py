"""Everything in which one engine's SQL differs from another's. It needs no server.

A tree means what it means in DuckDB. Where sqlglot's translation would mean something else, a
dialect's rules rewrite the node first.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, auto
from typing import Any, Self, TypeAlias

from sqlglot import ErrorLevel, UnsupportedError, exp

from roughsql.errors import InputError
from roughsql.sql import syntax as q
from roughsql.sql.layout import LINE_BREAK, laid_out
from roughsql.sql.syntax import Constant, Expr, Relation

Rules: TypeAlias = Mapping[type[Expr], Callable[[Any], Expr]]
OWN_FUNCTION = "ROUGHSQL_FUNCTION_"
"""Starts the name of a function that roughsql gives to its own connection."""


class Grouping(Enum):
    """How one statement groups a large table by each of many columns in turn."""

    SCAN_EACH = auto()
    """A UNION ALL of one GROUP BY for each column."""
    GROUPING_SETS = auto()
    ONE_SCAN = auto()
    """Each row is repeated for each column."""


class Hiding(Enum):
    """How a SELECT gives all of a table's columns, unnamed, without its own working columns."""

    STAR_EXCEPT = auto()
    LATERAL = auto()
    UNNEST = auto()
    """Each step joins arrays of one element, which the planner can't copy into their uses."""
    SUBQUERY = auto()
    """Each added column is a correlated subquery."""


@dataclass(frozen=True, eq=False)
class Dialect:
    name: str
    """What `--dialect` takes and a stored model records. It is sqlglot's name too."""
    title: str
    """What messages call the engine."""
    rules: Rules = field(default_factory=dict, repr=False)
    _: KW_ONLY
    functions: Mapping[str, str] = field(default_factory=dict, repr=False)
    """A template for `spell`, for each function of `q.call` that the engine lacks."""
    grouping: Grouping = Grouping.SCAN_EACH
    """The shape that the engine runs fastest: see benchmarks/warehouses.py."""
    scans_are_cheap: bool = False
    """Whether several scans of a working table beat one that repeats each row."""
    has_lists: bool = False
    """Whether `as_list`, `list_extract` and `list_position` can be used."""
    has_strptime: bool = False
    has_patterns: bool = True
    """Whether a statement can use regular expressions on a connection that isn't roughsql's."""
    has_infinite_dates: bool = False
    names_differ_by_case: bool = False
    """Whether "a" and "A", in quotes, can be two columns of one table."""
    has_nan: bool = True
    compares_plainly: bool = False
    """Whether = tells all texts apart by default, a BOOLEAN can be compared with 'yes', and text is
    never silently compared with a number as text. A rule's SQL can then leave out its casts."""
    ignores_trailing_spaces: bool = False
    folds_to_upper: bool = False
    """Whether a column that was created as age, with no quotes, is "AGE"."""
    utc_type: exp.DType = exp.DType.TIMESTAMP
    """What the function IN_UTC gives, if `functions` has it."""
    cut_as_seconds: Collection[exp.DType] = ()
    """The types of date and time that can't be compared with a literal as they are stored."""
    most_bytes: int | None = None
    """The longest statement that a server takes, unless it was configured otherwise."""
    most_view_bytes: int | None = None
    """The longest query that a view may hold, where that is less than `most_bytes`."""
    bills_first_rows: bool = False
    """Whether reading a table's first rows costs as much as reading all of them."""
    prepare: Callable[[Expr], None] | None = None
    """Changes a whole statement in place, before the rules turn any part of it into text."""
    long_table: Callable[[Mapping[str, Sequence[Constant]]], Relation] | None = None
    """Writes a long table of constants, where VALUES would take too long or too much room."""
    hiding: Hiding = Hiding.STAR_EXCEPT
    has_correlated_with: bool = True
    """Whether a WITH inside a subquery is computed again for each row that it refers to."""
    fence: Mapping[str, int] = field(default_factory=dict)
    """The `limit` or `offset` that stops the engine from copying a subquery's SQL into each use."""

    def computed_once(self, subquery: exp.Select) -> exp.Select:
        """A subquery whose columns may be used many times, at the cost of one."""
        for clause, rows in self.fence.items():
            node = exp.Limit if clause == "limit" else exp.Offset
            subquery.set(clause, node(expression=exp.Literal.number(rows)))
        return subquery

    def render(self, tree: Expr, *, pretty: bool = False, by_branch: bool = False) -> str:
        tree = tree.copy()
        if self.prepare:
            self.prepare(tree)
        tree = _rewritten(tree, {exp.Anonymous: self._function, **self.rules})
        tree = laid_out(tree, self.name) if by_branch else tree
        sql = tree.sql(self.name, copy=False, pretty=pretty, unsupported_level=ErrorLevel.RAISE)
        return sql.replace(LINE_BREAK, "\n")

    def script(self, tree: Expr, by_branch: bool = False) -> str:
        """A statement for a user to run without roughsql. One that can't run is refused."""
        try:
            sql = self.render(tree, pretty=True, by_branch=by_branch)
            if self.most_bytes and len(sql.encode()) > self.most_bytes:
                sql = self.render(tree)
        except UnsupportedError as error:
            raise InputError(f"This can't be written for {self.title}: {error}") from error
        if OWN_FUNCTION in sql:
            raise InputError(
                f"{self.title} has no regular expressions, which it takes to read these cells as"
                " they are written. Use roughsql predict, or store the columns in their own types."
            )
        if excess := self.excess(sql):
            raise InputError(
                f"{excess} Fit a smaller model, with --max-rules or without columns of many"
                " categories; or export the rows to a file, and use roughsql predict on that."
            )
        return sql

    def excess(self, sql: str) -> str | None:
        """How a statement passes the engine's limit, if it does."""
        size = len(sql.encode())
        if self.most_bytes is None or size <= self.most_bytes:
            return None
        return f"The statement has {size:,} bytes, and {self.title} takes {self.most_bytes:,}."

    def folded(self, name: str) -> str:
        """A name as the engine stores it, if it was created without quotes where it could be."""
        is_plain = name.isascii() and name.isidentifier()
        return name.upper() if self.folds_to_upper and is_plain else name

    def as_spelled(self) -> Self:
        """The dialect for names that came from the engine, and so need no folding."""
        return replace(self, folds_to_upper=False)

    def finite(self, moment: Expr) -> Expr:
        """A date or a timestamp, and NULL for an infinite one."""
        return q.case((q.call("ISFINITE", moment), moment)) if self.has_infinite_dates else moment

    def _function(self, call: exp.Anonymous) -> Expr:
        template = self.functions.get(call.name)
        return spell(self.name, template, *call.expressions) if template else call


def spell(dialect: str, template: str, *arguments: Expr) -> Expr:
    """An expression in an engine's own words, for a rule to return.

    `spell("mysql", "CONV({0}, 16, 10)", x)` is `CONV(x, 16, 10)`. The template is never a user's
    text, and has its own brackets if it needs any.
    """
    closed = (exp.Paren(this=a) if isinstance(a, exp.Binary | exp.Not) else a for a in arguments)
    texts = (a.sql(dialect, copy=False, unsupported_level=ErrorLevel.RAISE) for a in closed)
    return exp.Var(this=template.format(*texts).replace("\n", LINE_BREAK))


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
