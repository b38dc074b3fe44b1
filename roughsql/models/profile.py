"""Records how the training rows are spread over each column that a model needs."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from sqlglot import exp

from roughsql.concepts.condition import Condition
from roughsql.models.model import Model, Share
from roughsql.queries import syntax as q
from roughsql.sources.fields import Kind
from roughsql.table.binning import between
from roughsql.table.decision_table import DecisionTable, value

RANGES = 10
"""The stability index is customarily taken over tenths."""
MOST_NAMED, FEWEST_ROWS_NAMED = 20, 5
"""The commonest categories are watched one by one, and the rest together."""
MOST_CATEGORIES = 10_000
"""Rarer ones than these are not remembered, and so count as unseen."""
SEEN_ONCE = 1.5
"""The rows of evidence below which a category was seen only once."""
SomeModel = TypeVar("SomeModel", bound=Model)


def profiled(model: SomeModel, table: DecisionTable) -> SomeModel:
    """The model with the profile of `table`, which may be a sample. One statement a column."""
    places = {attribute.name: place for place, attribute in enumerate(table.attributes)}
    profile = {}
    for column in model.needed:
        shares = _categories if column.kind is Kind.NOMINAL else _ranges
        present = shares(table, places[column.name])
        rest = Share(Condition.is_missing(column.name, column.kind), table.rows)
        missing = replace(rest, rows=table.rows - sum(share.rows for share in present))
        profile[column.name] = tuple(
            replace(share, rows=share.rows * table.evidence) for share in (*present, missing)
        )
    return replace(model, profile=profile)


def _values(table: DecisionTable, place: int) -> q.Query:
    """Each value `x` that is present, with its weight `w`."""
    cell, weight = value(place), q.named(q.total(q.col("w")), "w")
    rows = table.select([cell, q.col("w")])
    return q.grouped([q.named(cell, "x")], [weight], rows, where=q.not_null(cell))


def _ranges(table: DecisionTable, place: int) -> list[Share]:
    """Each value goes to the tenth that holds its middle row.

    SELECT tenth, MIN(x), MAX(x), SUM(w) FROM (SELECT x, w, running SUM(w)… AS tenth) GROUP BY 1
    """
    attribute, (x, w) = table.attributes[place], q.cols(["x", "w"])
    middle = q.double(q.over(exp.Sum(this=w), order=[x])) - q.double(w) / 2
    tenth = exp.Floor(this=middle * RANGES / q.double(q.over(exp.Sum(this=w))))
    ranked = q.select([x, w, q.named(tenth, "tenth")], _values(table, place))
    counted = q.grouped([q.col("tenth")], [q.minimum(x), q.maximum(x), q.total(w)], ranked)
    groups = [(float(a), float(b), n) for _, a, b, n in sorted(table.engine.fetch(counted))]
    cuts = (between(below[1], above[0]) for below, above in pairwise(groups))
    ends = list(pairwise([-math.inf, *cuts, math.inf]))
    name, kind, words = attribute.name, attribute.kind, attribute.words
    return [
        Share(Condition.between(name, kind, low, high, words=words), rows)
        for (low, high), (*_, rows) in zip(ends, groups or [(0, 0, 0)], strict=True)
    ]


def _categories(table: DecisionTable, place: int) -> list[Share]:
    """The commonest categories, the rare ones together, and those that were never seen.

    New rows will have an unseen category about as often as these rows had one that occurs only
    once (Good and Turing's estimate). So those rows are moved to the share of the unseen.
    """
    name, (x, w) = table.attributes[place].name, q.cols(["x", "w"])
    everything = q.over(exp.Sum(this=w))
    order = [exp.Ordered(this=w, desc=True), x]
    listed = q.select([x, w, everything], _values(table, place), order=order, limit=MOST_CATEGORIES)
    found = table.engine.fetch(listed)
    named = [row for row in found[:MOST_NAMED] if row[1] * table.evidence >= FEWEST_ROWS_NAMED]
    shares = [Share(Condition.among(name, [category]), rows) for category, rows, _ in named]
    if rare := found[len(named) :]:
        recurring = sum(rows for _, rows, _ in rare if rows * table.evidence >= SEEN_ONCE)
        shares.append(Share(Condition.among(name, [row[0] for row in rare]), recurring))
    unseen = int(found[0][2] if found else 0) - sum(share.rows for share in shares)
    return [*shares, Share(Condition.other_than(name, [row[0] for row in found]), unseen)]
