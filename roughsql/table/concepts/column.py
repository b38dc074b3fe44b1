"""What is remembered of a column once its table is gone."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind
from roughsql.io.sources.style import Form
from roughsql.table.concepts.values import as_number

EXACT_IN_A_DOUBLE = 2**53


class ValueType(StrEnum):
    """What a column's cells were in training. It decides how they are written in SQL."""

    TEXT = "text"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    NUMBER = "number"
    DATE = "date"
    TIMESTAMP = "timestamp"
    TIMESTAMPTZ = "timestamptz"
    TIME = "time"

    @property
    def sql(self) -> exp.DataType:
        name = {"integer": "BIGINT", "number": "DOUBLE"}.get(self.value, self.name)
        return exp.DataType(this=exp.DType[name])


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    type: ValueType
    form: Form = dataclasses.field(default=Form(), compare=False)
    """How its cells were written. A model stores this in its record of the reading."""

    @classmethod
    def of(cls, field: Field, kind: Kind, categories: Collection[str] = ()) -> Self:
        """`field`, read as `kind`. `categories` matter where numbers are taken as categories."""
        return cls(field.name, kind, _value_type(field, kind, categories), field.form)

    def missing(self, marks: Sequence[str], categories: Collection[str]) -> list[str]:
        """The texts that are missing in the column, given the `marks` of its whole table."""
        return [x for x in dict.fromkeys([*marks, *self.form.missing]) if x not in categories]


def _value_type(field: Field, kind: Kind, categories: Collection[str]) -> ValueType:
    if field.type.is_type(exp.DType.BOOLEAN):
        return ValueType.BOOLEAN
    is_zoned = field.type.is_type(exp.DType.TIMESTAMPTZ, exp.DType.TIMESTAMPLTZ) or field.form.zoned
    if is_zoned and kind is Kind.TIMESTAMP:
        return ValueType.TIMESTAMPTZ
    if kind is not Kind.NOMINAL:
        return ValueType(kind.value)
    # Numbers taken as categories are still compared as numbers, so that 1.0 matches 1.
    if field.kind is Kind.NUMBER and categories and not field.form.signs:
        numbers = set(map(as_number, categories))
        are_exact = all(x is not None and abs(x) < EXACT_IN_A_DOUBLE for x in numbers)
        if are_exact and len(numbers) == len(categories):
            return ValueType.NUMBER
    return ValueType.TEXT
