"""A column of a table that can't be looked at, such as the one that exported SQL will score.

The file that a model was fitted on may be loaded as text, as written, or as numbers and dates. Each
expression here gives the value that `predict` would read in either. A cell that is no such value
fails a cast, as `predict` refuses it.
"""

from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.dates import is_month
from roughsql.io.sources.text.field import (
    can_rearrange,
    iso_month,
    like,
    plain_number,
    read_moment,
    with_words,
)
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.lookup import among
from roughsql.sql.syntax import Expr


@dataclass(frozen=True)
class UntypedField(Field):
    """Its `type` and `form` are those that the column had in training."""

    dialect: Dialect
    marks: tuple[str, ...] = ()
    """The words that stand for a missing number or date."""

    def read(self, kind: Kind) -> Expr:
        """As `Field.read`, but a date or time has the type `compared_as`, if there is one."""
        if kind is Kind.NOMINAL:
            return q.exact(q.text(self.raw))
        if kind is Kind.NUMBER:
            return q.not_nan(self._number())
        moment, is_present = self._moment(kind), ~among(q.text(self.raw), self.marks)
        return q.case((is_present, moment)) if self.marks else moment

    def is_number(self, likely: bool) -> Expr:
        """Whether the column has a numeric type, or what is `likely` where the engine can't say."""
        if "IS_NUMBER" in self.dialect.functions:
            return q.call("IS_NUMBER", self.raw)
        return q.lit(1).eq(int(likely))

    @property
    def compared_as(self) -> exp.DType | None:
        """The type of the dates or times that `read` gives. None where it gives seconds."""
        if self._reads_local_dates or self.type.this in self.dialect.cut_as_seconds:
            return None
        is_converted = self.kind is not Kind.TIME and "IN_UTC" in self.dialect.functions
        return self.dialect.utc_type if is_converted else exp.DType(self.type.this)

    @property
    def _reads_local_dates(self) -> bool:
        dates, dialect = self.form.dates, self.dialect
        can_read = dialect.has_strptime or (dialect.has_patterns and all(map(can_rearrange, dates)))
        return bool(dates) and can_read

    def _number(self) -> Expr:
        text, number, form = q.text(self.raw), q.double(self.raw), self.form
        if form.decimal == "," or form.signs or form.unit:
            # The text of a number, or one with a decimal point, has nothing that this removes.
            signs = form.signs.replace(".", "").replace(",", "") + "," * (form.decimal != ",")
            bare = plain_number(text, replace(form, signs=signs))
            written = q.double(bare)
            if form.decimal == ",":
                grouped = q.all_of([like(bare, "%.___"), ~like(bare, "0.%"), ~like(bare, "-0.%")])
                local = q.double(plain_number(bare, Form(decimal=",", signs=".,")))
                written = q.case((q.any_of([like(bare, "%,%"), grouped]), local), default=written)
            number = q.case((self.is_number(True), number), default=written)
        return with_words(text, self.marks, form, number)

    def _moment(self, kind: Kind) -> Expr:
        """Where the engine allows it, the column may have a time zone or none, or be text."""
        cell, form, dialect = self.raw, self.form, self.dialect
        if self._reads_local_dates:
            return read_moment(q.text(cell), kind, replace(form, zoned=True), dialect.has_strptime)
        if self.compared_as is None:
            if months := [iso_month(cell, one) for one in form.dates if is_month(one)]:
                cell = q.call("COALESCE", *months, cell)
            if form.dates and "ISO_ONLY" in dialect.functions:
                cell = q.call("ISO_ONLY", cell)
            widest = exp.DType.TIME if kind is Kind.TIME else exp.DType.TIMESTAMPTZ
            return q.reading(exp.DataType(this=widest), exp.TimeToUnix(this=cell))
        if kind is Kind.TIME:
            return q.cast(cell, exp.DType.TIME)
        return q.call("IN_UTC", cell) if "IN_UTC" in dialect.functions else dialect.finite(cell)
