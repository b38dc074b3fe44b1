"""Scores rows with a model, inside their engine."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind, Source
from roughsql.models.model import Ask, Model, Scoring
from roughsql.models.reading import source_cells
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.duckdb.engine import as_list
from roughsql.sql.lookup import Key, looked_up
from roughsql.sql.syntax import Constant, Expr, Relation
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.column import ValueType
from roughsql.table.concepts.condition import Condition

MOST_KEYS_IN_A_CASE = 2000
"""More categories than this take longer to write and plan as SQL than to join as a table."""
MOST_NODES_IN_A_LIST = 20_000
"""DuckDB copies a list for every 2,048 rows, so a longer one is slower than a join and a sort."""
TYPED_LABELS = (ValueType.INTEGER, ValueType.NUMBER, ValueType.DATE)
Columns = Mapping[str, Sequence[Constant]]


@dataclass(frozen=True)
class Scored:
    relation: Relation
    """The rows, with working columns beside their own. A file's or a frame's keep their order."""
    added: dict[str, Expr]
    """What was asked for, by name, as SQL over `relation`."""
    cells: dict[str, Cell]
    """For testing the model's own conditions in `relation`."""

    @classmethod
    def of_source(cls, model: Model, source: Source, ask: Ask) -> Self:
        return cls.of(model, source.engine, source.relation, source_cells(model, source), ask)

    @classmethod
    def of(
        cls,
        model: Model,
        engine: Engine,
        rows: Relation,
        cells: Mapping[str, Cell],
        ask: Ask,
        with_profile: bool = False,
    ) -> Self:
        """Each cell is read once, each category becomes a small code, and the model tests those.

        With `with_profile`, the codes also tell apart what the profile's conditions do.
        """
        reading, read = model.read_once(cells)
        rows = with_steps(engine, rows, [reading])
        codes: dict[str, Expr] = {}
        for name in (column.name for column in model.needed if column.kind is Kind.NOMINAL):
            code = f"roughsql_code_{len(codes)}"
            tests = model.watched(name) if with_profile else model.tested(name)
            rows, codes[code], read[name] = _coded(engine, rows, read[name], tests, code)
        flags, read = model.flagged(read)
        scoring = model.scoring(read, ask)
        rows = with_steps(engine, rows, [codes, flags, *scoring.steps])
        return cls(_with_lookup(engine, rows, scoring), typed(model, scoring.added, ask), read)


def with_steps(engine: Engine, rows: Relation, steps: Iterable[Mapping[str, Expr]]) -> Relation:
    for step in filter(None, steps):
        items = [q.star(), *(q.named(value, name) for name, value in step.items())]
        rows = q.subquery(engine.dialect.computed_once(q.select(items, rows)))
    return rows


def typed(model: Model, added: Mapping[str, Expr], ask: Ask) -> dict[str, Expr]:
    """The added columns, with the same types whatever the engine made of the constants."""
    types = dict.fromkeys(["rule_id", "node_id", "score"], exp.DType.BIGINT)
    types |= dict.fromkeys(["confidence", *ask.probabilities(model.labels)], exp.DType.DOUBLE)
    if model.is_numeric:
        types["prediction"] = exp.DType.DOUBLE
    elif model.decision_type in TYPED_LABELS and not ask.as_text:
        types |= dict.fromkeys(["prediction", "at_least", "at_most"], model.decision_type.sql.this)
    return {name: q.cast(x, types[name]) if name in types else x for name, x in added.items()}


def added_names(ask: Ask, prefix: str, columns: Iterable[str], where: str) -> dict[str, str]:
    """What each added column is called. SQL would confuse names that differ only by case."""
    names = {name: prefix + name for name in ask.names}
    for column in columns:
        if column.lower() in map(str.lower, names.values()):
            raise InputError(
                f"{where} has a column {column!r}, and scoring adds one of that name."
                " Pass --prefix, such as --prefix rct_, to rename the added columns."
            )
    return names


def _coded(
    engine: Engine, rows: Relation, cell: Cell, tests: Sequence[Condition], name: str
) -> tuple[Relation, Expr, Cell]:
    """Categories that no test tells apart share a code, and the last code is for all others.

    Returns the rows, the SQL of their code, and the cell for once that is the column `name`.
    """
    takers = defaultdict(list)
    for place, test in enumerate(tests):
        for category in test.values:
            takers[category].append(place)
    groups: dict[tuple[int, ...], int] = {}
    codes: dict[str, int] = {}
    by_key: dict[Key, int] = {}
    for category, places in takers.items():
        if (key := cell.key(category)) is not None:
            codes[category] = by_key[key] = groups.setdefault(tuple(places), len(groups))
    other = q.lit(len(groups))
    if len(by_key) <= MOST_KEYS_IN_A_CASE:
        code = looked_up(cell.value, sorted(by_key.items()), q.lit, other)
    else:
        found: Columns = {f"{name}_key": [*by_key], f"{name}_found": [*by_key.values()]}
        rows = _joined(engine, rows, cell.value, found)
        code = q.case((q.is_null(q.col(f"{name}_found")), other), default=q.col(f"{name}_found"))
    coded = Cell(q.col(name), codes.get, codes=len(groups) + 1)
    return rows, q.case((q.not_null(cell.value), code)), coded


def _joined(engine: Engine, rows: Relation, value: Expr, columns: Columns) -> Relation:
    """`rows` with these columns, from where the first is `value`, or NULL. Where the rows have an
    order, it is kept."""
    key, table = next(iter(columns)), engine.constants(**columns)
    order = [q.col(f"{key}_place")] * engine.is_local
    rows = with_steps(engine, rows, [{place.name: q.row_id() for place in order}])
    lookup = q.small(q.join(table, "r", value.eq(q.col(key)), left=True))
    return q.subquery(q.select([q.star()], rows, lookup, order=order))


def _with_lookup(engine: Engine, rows: Relation, scoring: Scoring) -> Relation:
    if scoring.key is None:
        return rows
    (name, keys), *rest = scoring.lookup.items()
    if engine.dialect.has_lists and len(keys) <= MOST_NODES_IN_A_LIST:
        place, found = q.col(name) + 1, {}
        for column, constants in rest:
            by_key = dict(zip(keys, constants, strict=True))
            every = [by_key.get(key, constants[0]) for key in range(int(keys[-1] or 0) + 1)]
            found[column] = q.call("list_extract", as_list(every), place)
        return with_steps(engine, rows, [{name: scoring.key}, found])
    rows = with_steps(engine, rows, [{"roughsql_key": scoring.key}])
    return _joined(engine, rows, q.col("roughsql_key"), scoring.lookup)
