"""A column whose cells are text, as its file spells them."""

from dataclasses import dataclass

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.fields import Field, Kind, not_nan
from roughsql.sources.files.shapes import CASTABLE, GROUP_MARKS, Shape, pattern

REWRITTEN = {
    ".": (Shape.COMMA_OR_GROUPS, Shape.SPACED, Shape.GROUPED),
    ",": (Shape.COMMA_OR_GROUPS, Shape.SPACED, Shape.COMMA, Shape.POINT_OR_GROUPS),
}
"""Under each decimal mark, the numbers that a cast would misread or refuse."""
SHAPES = {
    Kind.DATE: (Shape.DATE, Shape.TIMESTAMP),
    Kind.TIMESTAMP: (Shape.DATE, Shape.TIMESTAMP),
    Kind.TIME: (Shape.TIME,),
}
TYPES = {Kind.DATE: exp.DType.DATE, Kind.TIMESTAMP: exp.DType.TIMESTAMP, Kind.TIME: exp.DType.TIME}


@dataclass(frozen=True)
class TextField(Field):
    shapes: frozenset[Shape] = frozenset()
    """The shapes that its cells have."""
    decimal: str | None = None
    """The decimal mark, where some number has a decimal comma or groups of thousands."""
    number: Expr | None = None
    """`plain()` cast to DOUBLE, if the relation has that in a column."""

    def read(self, kind: Kind) -> Expr:
        if kind is Kind.NOMINAL:
            return self.raw
        if kind is Kind.NUMBER:
            number = self.number or try_cast(self.plain(), exp.DType.DOUBLE)
            if self.kind is Kind.NUMBER:
                return not_nan(number) if Shape.NOT_AVAILABLE in self.shapes else number
            return q.case((matches(self.plain(), *CASTABLE), number))
        return exp.TimeToUnix(this=q.case((matches(self.raw, *SHAPES[kind]), self._moment(kind))))

    def reuse(self) -> Expr:
        if self.kind is Kind.NUMBER:
            number = self.read(Kind.NUMBER)
            whole = self.shapes <= {Shape.WHOLE, Shape.SPACED, Shape.NOT_AVAILABLE}
            return q.bigint(number) if whole else number
        if self.kind in TYPES:
            return q.cast(self._moment(self.kind), TYPES[self.kind])
        return self.raw

    def plain(self) -> Expr:
        """The cell with a decimal point and without groups of thousands."""
        if self.decimal is None:
            return self.raw
        marks = (",." if self.decimal == "," else ".,") + GROUP_MARKS
        rewritten = q.call("translate", self.raw, q.lit(marks), q.lit("."))
        if self.kind is Kind.NUMBER:
            return rewritten
        return q.case((matches(self.raw, *REWRITTEN[self.decimal]), rewritten), default=self.raw)

    def _moment(self, kind: Kind) -> Expr:
        # A cast straight to TIMESTAMP would drop an offset. The engine's own zone is UTC.
        zoned = kind is not Kind.TIME and Shape.TIMESTAMP in self.shapes
        return try_cast(self.raw, exp.DType.TIMESTAMPTZ if zoned else TYPES[kind])


def matches(cell: Expr, *shapes: Shape) -> Expr:
    return q.call("regexp_full_match", cell, q.lit(pattern(shapes)))


def try_cast(cell: Expr, type_: exp.DType) -> Expr:
    return exp.TryCast(this=cell, to=exp.DataType(this=type_))
