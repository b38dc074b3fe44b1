"""What the engines at the far end of a connection have in common."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from types import MappingProxyType
from typing import TYPE_CHECKING

from sqlglot import TokenType, exp, parse, tokenize
from sqlglot.errors import SqlglotError, TokenError

from roughsql.errors import InputError
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine, Held
from roughsql.sql.engines.clauses import Clauses
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.engines.rules import constant_type
from roughsql.sql.syntax import Constant, Expr, Query, Relation
from roughsql.sql.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

LONGEST_VALUES = 200
"""A longer constant table is not written as VALUES."""
FEW_ROWS = 10_000
"""Taking no more than this many of a table's first rows reads a block or two, and is no scan."""
ENCODE = "In a user name or password, write @ as %40, / as %2F, ? as %3F and % as %25."


class Warehouse(Engine):
    """Scans run in the warehouse. Small working tables are fetched, to spare it many statements."""

    most_held_rows = 100_000
    """A working table with more rows than this stays in the warehouse."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.progress)
        self._workspace = workspace
        self._clauses = Clauses()
        self._scanned: set[str] = set()  # the table's name or the query's text, for each source

    @abstractmethod
    def _long_constants(self, columns: dict[str, Sequence[Constant]]) -> Relation: ...

    def sql(self, tree: Expr) -> str:
        return super().sql(self._clauses.prefixed(tree))

    def snapshot(self, relation: Relation) -> Relation:
        self._scanned.add(relation.this.name)
        return relation

    def hold(self, query: Query) -> Held:
        held = super().hold(query)
        if not self._may_fetch_rows or held.size > self.most_held_rows:
            return held
        rows = self.fetch_arrow(q.select([q.star()], held.relation))
        self.drop(held.relation)
        return self._held_locally(rows)

    def make_once(self, query: Query, rows: int) -> Held:
        """With no scratch, each scan would compute it again. So it is fetched, if it is small."""
        made = super().make_once(query, rows)
        is_kept = made.relation.name not in self._clauses.queries
        if is_kept or not self._may_fetch_rows or rows > self.most_held_rows:
            return made
        held = self._held_locally(self.fetch_arrow(query))
        held.engine.statements += self.statements  # It stands for this engine in the report.
        held.engine.scans += self.scans
        held.engine.rows_fetched += self.rows_fetched
        return held

    def constants(self, **columns: Sequence[Constant]) -> Relation:
        if max(map(len, columns.values())) > LONGEST_VALUES:
            return self._long_constants(columns)
        return typed_values(columns)

    def user_query(self, sql: str) -> Relation:
        # The line's end keeps a closing comment from hiding the bracket.
        relation = exp.Subquery(this=exp.Var(this=one_statement(sql, self.dialect) + "\n"))
        try:
            self.describe(relation)
        except InputError as error:
            raise InputError(f"The query failed. {error}") from None
        return relation

    def _storable(
        self, table: "pa.Table", instead: Mapping[exp.DType, exp.DType] = MappingProxyType({})
    ) -> tuple[list[exp.DataType], "pa.Table"]:
        """For each column a type that every engine has, and the table in those types."""
        local, places = self._workspace.local, [f"c{place}" for place in range(table.num_columns)]
        relation = local.register(table.rename_columns(places))
        types = [_portable(type_) for _, type_ in local.describe(relation)]
        types = [exp.DataType(this=instead[t.this]) if t.this in instead else t for t in types]
        casts = [exp.Cast(this=q.col(p), to=type_) for p, type_ in zip(places, types, strict=True)]
        cast = local.fetch_arrow(q.select(casts, relation))
        return types, cast.rename_columns(table.column_names)

    def _count_scans(self, statement: Expr, *, inlined: bool = True) -> None:
        """Add a statement's readings of a source. An `inlined` WITH is computed for each use."""
        clauses = {clause.alias: clause.this for clause in statement.find_all(exp.CTE)}

        def is_free(node: Expr) -> bool:
            rows = _first_rows(node)
            return rows is not None and rows <= (0 if self.dialect.bills_first_rows else FEW_ROWS)

        def scans(tree: Expr) -> int:
            nodes = tree.walk(prune=lambda node: isinstance(node, exp.With) or is_free(node))
            names = [n.this.name for n in nodes if isinstance(n, exp.Table | exp.Subquery)]
            own = sum(name in self._scanned and name not in clauses for name in names)
            return own + sum(through(name) for name in names if inlined and name in clauses)

        through = cache(lambda name: scans(clauses[name]))
        self.scans += scans(statement) + (0 if inlined else sum(map(through, clauses)))

    def _hold_few(self, query: Query, is_local: bool = False) -> Held:
        """`hold` for an engine with no scratch: one statement, and the rows come here."""
        if not (self._may_fetch_rows or is_local):
            raise InputError(
                "--sample all keeps every row in the warehouse, and roughsql makes no scratch"
                f" tables in {self.dialect.title}. Pass a number of rows, up to"
                f" {self.most_held_rows:,}."
            )
        rows = self.fetch_arrow(q.select([q.star()], query, limit=self.most_held_rows + 1))
        if len(rows) > self.most_held_rows:
            raise self._too_large(f"a working table of more than {self.most_held_rows:,} rows")
        return self._held_locally(rows)

    def _too_large(self, need: str = "to search among all of the table's rows") -> InputError:
        return InputError(
            f"This method needs {need}, and roughsql makes no scratch tables in"
            f" {self.dialect.title}. Use the default method, which works at any size; or take fewer"
            " columns with --columns, or rows with --query or --sample; or export the table to"
            " Parquet."
        )

    def _held_locally(self, rows: "pa.Table") -> Held:
        local = self._workspace.local
        return local.hold(q.select([q.star()], local.register(rows)))


def _first_rows(node: Expr) -> int | None:
    """How many rows it takes, if all that it does is take a table's first rows."""
    if not isinstance(node, exp.Select) or not node.args.get("limit"):
        return None
    clauses = {clause for clause, given in node.args.items() if given}
    is_direct = not isinstance(node.args["from_"].this.this, exp.Query)
    rows = int(node.args["limit"].expression.to_py())
    return (
        rows if rows >= 0 and is_direct and clauses == {"expressions", "from_", "limit"} else None
    )


def numbers_rows(query: Expr) -> bool:
    """Whether it numbers rows in no order. Without scratch, each use would number them anew."""
    windows = query.find_all(exp.Window)
    return any(isinstance(w.this, exp.RowNumber) and not w.args.get("order") for w in windows)


def _portable(type_: exp.DataType) -> exp.DataType:
    kept = ("BOOLEAN", "SMALLINT", "INT", "FLOAT", "DOUBLE", "DECIMAL", "DATE", "TIMESTAMPTZ")
    if type_.this.name in kept:
        return type_
    if type_.is_type(exp.DType.UBIGINT, exp.DType.INT128):
        return exp.DataType.build("DECIMAL(38, 0)")
    if type_.is_type(*exp.DataType.INTEGER_TYPES):
        return exp.DataType(this=exp.DType.BIGINT)
    is_moment = type_.this.name.startswith("TIMESTAMP")
    return exp.DataType(this=exp.DType.TIMESTAMPNTZ if is_moment else exp.DType.TEXT)


def one_statement(sql: str, dialect: Dialect) -> str:
    """A user's query without its closing semicolon."""
    try:
        tokens = tokenize(sql, dialect.name)
    except TokenError:
        tokens = []  # the engine will say what is wrong
    while tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        sql = sql[: tokens.pop().start]
    if not sql.strip() or any(token.token_type is TokenType.SEMICOLON for token in tokens):
        raise InputError("--query takes one SELECT statement.")
    return sql


def tables_named(sql: str, dialect: Dialect) -> list[exp.Table]:
    """The tables that a statement names. If it can't be parsed, every word might be one."""
    with suppress(SqlglotError):
        tree = exp.Tuple(expressions=[s for s in parse(sql, dialect=dialect.name) if s])
        if all(isinstance(statement, exp.Query | exp.Create) for statement in tree.expressions):
            paths = (
                {k: t.args.get(k) for k in ("this", "db", "catalog")}
                for t in tree.find_all(exp.Table)
            )
            return [exp.Table(**path) for path in paths if isinstance(path["this"], exp.Identifier)]
    return [exp.table_(word, quoted=True) for word in re.findall(r"\w+", sql)]


def whole(cell: object) -> object:
    """The SUM of whole numbers arrives as a decimal."""
    return int(cell) if isinstance(cell, Decimal) and cell.as_tuple().exponent == 0 else cell


def reads_it(name: str) -> InputError:
    return InputError(f"The table {name} is a source of this run. Write to another table.")


def made_meanwhile(name: str) -> InputError:
    return InputError(
        f"Another run made the table {name} meanwhile. Choose another name, or pass --replace."
    )


def typed_values(columns: dict[str, Sequence[Constant]]) -> Relation:
    """A short constant table. Its whole numbers are BIGINT, so arithmetic on them has room."""
    rows = list(zip(*columns.values(), strict=True))
    typed = [q.named(q.cast(q.col(n), constant_type(cells)), n) for n, cells in columns.items()]
    listed = q.values(list(columns), rows or [(None,) * len(columns)])
    return q.subquery(q.select(typed, listed, limit=None if rows else 0))
