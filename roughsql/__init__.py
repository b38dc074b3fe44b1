"""Rough sets as SQL: find the columns that decide an outcome, read the rules, score rows."""

from importlib import import_module
from typing import TYPE_CHECKING

from roughsql.errors import AlertError, EngineError, InputError, RoughSQLError

if TYPE_CHECKING:
    from roughsql.api.check import check
    from roughsql.api.compare import compare
    from roughsql.api.evaluate import evaluate
    from roughsql.api.fit import fit
    from roughsql.api.monitor import monitor
    from roughsql.api.neighborhoods import consistent_blocks, neighbors
    from roughsql.api.predict import predict
    from roughsql.api.rank import rank
    from roughsql.api.reduce import reduce
    from roughsql.api.reducts import reducts
    from roughsql.api.segments import segments
    from roughsql.api.stored import export, load, rules

__all__ = [
    "AlertError",
    "EngineError",
    "InputError",
    "RoughSQLError",
    "check",
    "compare",
    "consistent_blocks",
    "evaluate",
    "export",
    "fit",
    "load",
    "monitor",
    "neighbors",
    "predict",
    "rank",
    "reduce",
    "reducts",
    "rules",
    "segments",
]
_MODULES = {"consistent_blocks": "neighborhoods", "neighbors": "neighborhoods"}
_MODULES |= dict.fromkeys(["export", "load", "rules"], "stored")


if not TYPE_CHECKING:  # A type checker should still find a misspelled name.

    def __getattr__(name: str) -> object:
        """A function is imported when it is first used, so that each command starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'roughsql' has no attribute {name!r}")
        return getattr(import_module(f"roughsql.api.{_MODULES.get(name, name)}"), name)


def __dir__() -> list[str]:
    return __all__
