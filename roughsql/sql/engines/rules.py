"""What the rules of several dialects share."""

from collections.abc import Sequence

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Constant, Expr

NUMBER = r"^\s*[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?|[iI][nN][fF](inity)?)\s*$"
CLOCK = r"([01]?[0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?"
TIME = rf"^\s*{CLOCK}\s*$"
YEAR = r"([1-9][0-9]{3}|0[1-9][0-9]{2}|00[1-9][0-9]|000[1-9])"
DAY = rf"{YEAR}-(0?[1-9]|1[0-2])-(0?[1-9]|[12][0-9]|3[01])"
TIMESTAMP = rf"^\s*{DAY}([ T]{CLOCK}{q.OFFSET}?)?\s*$"
"""The texts that every engine reads as the same value. Any other is missing."""
ZONED = ":.*(Z|UTC|[-+][0-9:]+)$"
"""Found in the text of a timestamp that has a zone."""
LARGEST = "1.7976931348623157e308"
"""Stands in for infinity where there is none."""
NO_NUMBER = "(-1.7976931348623155e308)"
"""Stands in for NaN where there is none: a value that equals no category."""


def reads(conversion: Expr, *types: exp.DType) -> bool:
    """Whether `q.reading` marked a conversion with one of these types."""
    return conversion.meta.get("reads") in {type_.name for type_ in types}


def cast_to(value: Expr, type_name: str) -> Expr:
    """A cast to a type as one dialect spells it."""
    return exp.Cast(this=value, to=exp.DataType(this=exp.DType.USERDEFINED, kind=type_name))


def constant_type(cells: Sequence[Constant]) -> exp.DType:
    types = {str: exp.DType.TEXT, float: exp.DType.DOUBLE, bool: exp.DType.BOOLEAN}
    kinds = set(map(type, cells))
    return next((type_ for kind, type_ in types.items() if kind in kinds), exp.DType.BIGINT)


def in_utc(matches: str) -> str:
    """IN_UTC: a date, a timestamp with or without a zone, or ISO text, as a TIMESTAMP in UTC.

    An infinite date is NULL. `matches` is the engine's test of a text against a pattern.
    """
    text = "CAST({0} AS TEXT)"
    is_zoned = matches.format(text, f"'{ZONED}'")
    return (
        f"CASE WHEN {is_zoned} THEN CAST({{0}} AS TIMESTAMPTZ) AT TIME ZONE 'UTC'"
        f" WHEN {text} NOT LIKE '%infinity' THEN CAST({{0}} AS TIMESTAMP) END"
    )
