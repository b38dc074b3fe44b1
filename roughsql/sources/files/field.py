"""A column whose cells are text, as its file spells them."""

from dataclasses import dataclass

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.fields import Field, Kind, not_nan
from roughsql.sources.files.shapes import CASTABLE, GROUP_MARKS, Shape, pattern

REWRITTEN = {
    ".": (Shape.COMMA_OR_GROUPS, Shape.SPACED, Shape.GROUPED),
    ",": (Shape.COMMA_OR_GROUPS, Shape.SPACED, Shape.COMMA, Shape.POINT_OR_GROUPS),
}
"""Under each decimal mark, the numbers that a cast would misread or refuse."""
TYPES = {Kind.DATE: exp.DType.DATE, Kind.TIMESTAMP: exp.DType.TIMESTAMP, Kind.TIME: exp.DType.TIME}


@dataclass(frozen=True)
class TextField(Field):
    shapes: frozenset[Shape] = frozenset()
    """The shapes that its cells have, without their `symbol`."""
    symbol: str | None = None
    """The currency or percent sign beside its numbers."""
    decimal: str | None = None
    """The decimal mark, where some number has a decimal comma or groups of thousands."""
    number: Expr | None = None
    """`plain()` cast to DOUBLE, if the relation has that in a column."""
    date_formats: tuple[str, ...] = ()
    """The formats of its dates, if they aren't ISO."""
    doubt: str | None = None
    """Why its dates can't be read."""

    def read(self, kind: Kind) -> Expr:
        if kind is Kind.NOMINAL:
            return self.raw
        if kind is not Kind.NUMBER:
            return exp.TimeToUnix(this=self._moment(kind))
        number = self.number or try_cast(self.plain(), exp.DType.DOUBLE)
        if self.kind is not Kind.NUMBER:
            return q.case((matches(self.plain(), *CASTABLE), number))
        return not_nan(number) if Shape.NOT_AVAILABLE in self.shapes else number

    def reuse(self) -> Expr:
        if self.kind is Kind.NUMBER:
            number = self.read(Kind.NUMBER)
            whole = self.shapes <= {Shape.WHOLE, Shape.SPACED, Shape.NOT_AVAILABLE}
            return q.bigint(number) if whole else number
        if self.kind in TYPES:
            return q.cast(self._moment(self.kind), TYPES[self.kind])
        return self.raw

    def portable(self) -> Expr:
        """The cell as written, unless it could be misread away from the rest of its file."""
        if self.kind is Kind.NUMBER and self.decimal:
            return self.plain()
        return self.reuse() if self.kind in TYPES and self.date_formats else self.raw

    def plain(self) -> Expr:
        """The cell with a decimal point, and without a symbol or groups of thousands."""
        bare = without_symbol(self.raw, self.symbol) if self.symbol else self.raw
        if self.decimal is None:
            return bare
        marks = (",." if self.decimal == "," else ".,") + GROUP_MARKS
        rewritten = q.call("translate", bare, q.lit(marks), q.lit("."))
        if self.kind is Kind.NUMBER:
            return rewritten
        return q.case((matches(bare, *REWRITTEN[self.decimal]), rewritten), default=bare)

    def _moment(self, kind: Kind) -> Expr:
        if kind is Kind.TIME:
            return q.case((matches(self.raw, Shape.TIME), try_cast(self.raw, exp.DType.TIME)))
        if self.doubt:
            raise InputError(self.doubt)
        # A cast straight to TIMESTAMP would drop an offset. The engine's own zone is UTC.
        type_ = exp.DType.TIMESTAMP if self.kind is Kind.DATE else exp.DType.TIMESTAMPTZ
        iso = matches(self.raw, Shape.DATE, Shape.TIMESTAMP), try_cast(self.raw, type_)
        if not self.date_formats:
            return q.case(iso)
        return q.call("coalesce", parse_date(self.raw, self.date_formats), q.case(iso))


def matches(cell: Expr, *shapes: Shape) -> Expr:
    return q.call("regexp_full_match", cell, q.lit(pattern(shapes)))


def try_cast(cell: Expr, type_: exp.DType) -> Expr:
    return exp.TryCast(this=cell, to=exp.DataType(this=type_))


def without_symbol(cell: Expr, symbol: str) -> Expr:
    spaced = f"[{GROUP_MARKS}]*[{symbol}] ?"
    return q.call("regexp_replace", cell, q.lit(spaced), q.lit(""))


def parse_date(cell: Expr, formats: tuple[str, ...]) -> Expr:
    return q.call("try_strptime", cell, exp.Array(expressions=[q.lit(f) for f in formats]))
