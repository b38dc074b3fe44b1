"""The statements that a run starts with. All later ones depend on what these find."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn, cast

from roughsql.engines.base import Engine
from roughsql.queries.syntax import Query
from roughsql.sources.fields import Kind, Source
from roughsql.table.labels import read_labels
from roughsql.table.profile import cell, count_distinct, measure
from roughsql.table.roles import Roles

MANY_ROWS = 10**9


class _Written(Exception):
    """Holds a statement that was about to run."""


class _Mute:
    """An engine that stops at its first scan."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def fetch(self, query: Query) -> NoReturn:
        raise _Written(self._engine.sql(query))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)


def first_statements(source: Source, roles: Roles) -> dict[str, str]:
    """Each statement under its purpose, as it is for a large table."""
    engine, relation = cast(Engine, _Mute(source.engine)), source.relation
    fields = [(field, roles.kind(field)) for field in roles.conditions]
    texts = dict(enumerate(cell(*pair) for pair in fields if pair[1] is Kind.NOMINAL))
    steps: dict[str, Callable[[], object]] = {
        "Count the labels": lambda: read_labels(
            replace(source, engine=engine), roles.decision, roles.kind(roles.decision)
        ),
        "Measure the columns": lambda: measure(engine, relation, MANY_ROWS, fields),
        "Count the categories": lambda: count_distinct(engine, relation, MANY_ROWS, texts),
    }
    statements = {}
    for purpose, step in steps.items():
        try:
            step()
        except _Written as written:
            statements[purpose] = str(written)
    return statements
