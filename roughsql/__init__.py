"""Rough sets as SQL: find the columns that decide an outcome, read the rules, score rows."""

from roughsql.api.reduce import reduce
from roughsql.errors import EngineError, InputError, RoughSQLError

__all__ = [
    "EngineError",
    "InputError",
    "RoughSQLError",
    "reduce",
]
