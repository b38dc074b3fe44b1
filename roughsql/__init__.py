"""Rough sets as SQL: find the columns that decide an outcome, read the rules, score rows."""

from roughsql.api.neighborhoods import consistent_blocks, neighbors
from roughsql.api.rank import rank
from roughsql.api.reduce import reduce
from roughsql.errors import EngineError, InputError, RoughSQLError

__all__ = [
    "EngineError",
    "InputError",
    "RoughSQLError",
    "consistent_blocks",
    "neighbors",
    "rank",
    "reduce",
]
