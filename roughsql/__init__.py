"""Rough sets as SQL: find the columns that decide an outcome, read the rules, score rows."""

from roughsql.api.check import check
from roughsql.api.evaluate import evaluate
from roughsql.api.fit import fit
from roughsql.api.neighborhoods import consistent_blocks, neighbors
from roughsql.api.predict import predict
from roughsql.api.rank import rank
from roughsql.api.reduce import reduce
from roughsql.api.reducts import reducts
from roughsql.api.stored import export, load, rules
from roughsql.errors import EngineError, InputError, RoughSQLError

__all__ = [
    "EngineError",
    "InputError",
    "RoughSQLError",
    "check",
    "consistent_blocks",
    "evaluate",
    "export",
    "fit",
    "load",
    "neighbors",
    "predict",
    "rank",
    "reduce",
    "reducts",
    "rules",
]
