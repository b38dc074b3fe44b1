"""SQL that reads a column of a table that can't be looked at, whatever type a loader gave it.

The file that a model was fitted on may be loaded as text, as written, or as numbers and dates. Each
expression here gives the value that `predict` would read in either. A cell that is no such value
fails a cast, as `predict` refuses it.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.field import (
    can_rearrange,
    like,
    plain_number,
    read_moment,
    with_words,
)
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.column import EXACT_IN_A_DOUBLE
from roughsql.table.concepts.values import as_number


def number_in(column: Expr, form: Form, marks: Sequence[str], dialect: Dialect) -> Expr:
    """A DOUBLE. `marks` are the missing marks that aren't numbers."""
    text, number = q.text(column), q.double(column)
    if form.decimal == "," or form.signs or form.unit:
        # Neither the text of a number nor one with a decimal point has anything that this removes.
        signs = form.signs.replace(".", "").replace(",", "") + "," * (form.decimal != ",")
        bare = plain_number(text, replace(form, signs=signs))
        written = q.double(bare)
        if form.decimal == ",":
            has_groups = q.all_of([like(bare, "%.___"), ~like(bare, "0.%"), ~like(bare, "-0.%")])
            local = q.double(plain_number(bare, Form(decimal=",", signs=".,")))
            written = q.case((q.any_of([like(bare, "%,%"), has_groups]), local), default=written)
        number = q.case((_is_number(column, dialect, True), number), default=written)
    return with_words(text, marks, form, number)


def seconds_in(column: Expr, kind: Kind, form: Form, dialect: Dialect) -> Expr | None:
    """Seconds since 1970, for dates in a local format. None if the engine can't read that."""
    if not (dialect.has_strptime or (dialect.has_patterns and all(map(can_rearrange, form.dates)))):
        return None
    return read_moment(q.text(column), kind, replace(form, zoned=True), dialect.has_strptime)


def category_in(column: Expr, text: Expr, categories: Collection[str], dialect: Dialect) -> Expr:
    """`text`, but in a column of numbers, each number as the shortest category that spells it."""
    longest_first = sorted(categories, key=lambda category: (len(category), category), reverse=True)
    owners = {x: category for category in longest_first if (x := as_number(category)) is not None}
    if not owners:
        return text
    number, spelled = q.not_nan(q.double(q.text(column))), []
    # Whole numbers are matched by their digits, so that many codes need no list.
    is_whole = q.all_of(
        [number.eq(exp.Floor(this=number)), exp.Abs(this=number) < EXACT_IN_A_DOUBLE]
    )
    digits, width = q.text(q.bigint(exp.Floor(this=number))), len(longest_first[0])
    is_padded = any(c.startswith("0") for c in categories) and width > 1
    if is_padded and all(re.fullmatch(f"[0-9]{{{width}}}", c) for c in owners.values()):
        zeros = ((width - count, q.lit("0" * count)) for count in range(1, width))
        digits = exp.Concat(
            expressions=[q.switch(exp.Length(this=digits), zeros, q.lit("")), digits]
        )
    else:
        odd = {x: c for x, c in owners.items() if not (x.is_integer() and c == str(int(x)))}
        spelled = [(number.eq(q.lit(x)), q.lit(category)) for x, category in sorted(odd.items())]
    gone = q.any_of([q.is_null(number), q.is_null(text)])
    as_code = q.case((gone, q.lit(None)), *spelled, (is_whole, digits), default=text)
    if set(categories) <= {"0", "1"}:
        text = q.switch(text, [(q.lit("true"), q.lit("1")), (q.lit("false"), q.lit("0"))], text)
    return q.case((_is_number(column, dialect, False), as_code), default=text)


def _is_number(column: Expr, dialect: Dialect, likely: bool) -> Expr:
    """Whether the column has a numeric type, or what is `likely` where the engine can't say."""
    return (
        q.call("IS_NUMBER", column)
        if "IS_NUMBER" in dialect.functions
        else q.lit(1).eq(int(likely))
    )
