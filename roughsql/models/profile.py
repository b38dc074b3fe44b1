"""Records how the training rows are spread over each needed column, and what they never had."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.models import design_effect
from roughsql.models.model import Model, Share
from roughsql.models.scorecard.average import averaged
from roughsql.models.scorecard.model import Scorecard
from roughsql.sql import syntax as q
from roughsql.sql.lookup import among
from roughsql.table.binning import between
from roughsql.table.concepts.condition import Condition
from roughsql.table.decision_table import Attribute, DecisionTable, value

RANGES = 10
"""The stability index is customarily taken over tenths."""
MOST_NAMED, FEWEST_ROWS_NAMED = 20, 5
"""The commonest categories are watched one by one, and the rest together."""
MOST_CATEGORIES = 10_000
"""Of those that a model didn't learn from, rarer ones than these are not remembered."""
SEEN_ONCE = 1.5
"""The independent rows below which a category was seen only once."""
Counted = Sequence[tuple[str, int]]
"""Categories with their weights, the commonest first."""


class Profiled(NamedTuple):
    shares: tuple[Share, ...]
    unseen: Condition | None
    design_effect: float


def profiled(
    model: Model,
    table: DecisionTable,
    sample: DecisionTable | None = None,
    whole: DecisionTable | None = None,
    lacking: Collection[str] = (),
) -> Model:
    """The model with the profile of `table`, which holds the rows that it was learnt from.

    If those are a sample, they are weighted in proportion to the labels, and `sample` has them as
    they were dealt. The categories of the `lacking` columns are then counted on the `whole` table.
    """
    sample = design_effect.in_cases(sample) if sample else table
    found = {}
    for place, attribute in enumerate(table.attributes):
        if attribute.name not in model.tests:
            continue
        if attribute.kind is Kind.NOMINAL:
            counted_on = whole if whole and attribute.name in lacking else table
            found[attribute.name] = _of_categories(table, sample, counted_on, place)
        else:
            found[attribute.name] = _of_ranges(table, sample, place)
    found = {column.name: found[column.name] for column in model.needed}
    model = replace(
        model,
        profile={name: x.shares for name, x in found.items()},
        unseen={name: x.unseen for name, x in found.items() if x.unseen},
        weighting_effect=design_effect.of_weights(sample),
        design_effect=design_effect.of_outcome(sample),
        column_effects={name: x.design_effect for name, x in found.items()},
    )
    return averaged(model, table) if isinstance(model, Scorecard) else model


def _values(table: DecisionTable, place: int) -> q.Query:
    """Each value `x` that is present, with its weight `w`."""
    cell, weight = value(place), q.named(q.total(q.col("w")), "w")
    rows = table.select([cell, q.col("w")])
    return q.grouped([q.named(cell, "x")], [weight], rows, where=q.not_null(cell))


def _with_missing(
    table: DecisionTable, attribute: Attribute, present: Sequence[Share]
) -> tuple[Share, ...]:
    """From weights to effective rows. The last group is that of the missing values."""
    rest = table.rows - sum(share.rows for share in present)
    shares = [*present, Share(Condition.is_missing(attribute.name, attribute.kind), rest)]
    return tuple(replace(x, rows=x.rows * table.weighting_efficiency) for x in shares)


def _of_ranges(table: DecisionTable, sample: DecisionTable, place: int) -> Profiled:
    """Each special code is a group of its own. One that no row has is unseen."""
    attribute, name = table.attributes[place], table.attributes[place].name
    present, held = _ranges(table, place), dict[float, int]()
    if attribute.special:
        is_code = among(q.col("x"), attribute.special)
        held = dict(table.engine.fetch(q.select([q.star()], _values(table, place), where=is_code)))
    present += [Share(Condition.is_code(name, [x]), held.get(x, 0)) for x in attribute.special]
    shares = _with_missing(table, attribute, present)
    effect = design_effect.of_column(sample, place, [x.condition for x in present])
    unseen = None if shares[-1].rows else shares[-1].condition
    if absent := [code for code in attribute.special if code not in held]:
        unseen = Condition.is_code(name, absent, missing=unseen is not None)
    return Profiled(shares, unseen, effect)


def _ranges(table: DecisionTable, place: int) -> list[Share]:
    """A value that a tenth of the rows share is *common*, and has a range of its own. The other
    rows are cut into tenths, so they keep their ranges however many rows hold 0.

    A value goes to the tenth that holds its middle row.
    """
    attribute, (x, w, common) = table.attributes[place], q.cols(["x", "w", "common"])
    is_common = q.double(w) * RANGES >= q.double(q.over(exp.Sum(this=w)))
    flagged = [x, w, q.named(q.case((is_common, 1), default=0), "common")]
    rest = q.case((common.eq(0), w), default=0)
    middle = q.double(q.over(exp.Sum(this=rest), order=[x])) - q.double(w) / 2
    tenth = exp.Floor(this=middle * RANGES / q.double(q.over(exp.Sum(this=rest))))
    keys = {
        "passed": q.over(exp.Sum(this=common), order=[x]),
        "tenth": q.case((common.eq(0), tenth)),
    }
    items = [x, w, common, *map(q.named, keys.values(), keys)]
    ordinary = among(x, attribute.special, negated=True) if attribute.special else None
    ranked = q.select(items, q.select(flagged, _values(table, place), where=ordinary))
    sums = [q.minimum(x), q.maximum(x), q.total(w), q.maximum(common)]
    found = table.engine.fetch(q.grouped(q.cols(keys), sums, ranked))
    groups = sorted((float(low), float(high), n, own) for _, _, low, high, n, own in found)
    name, kind, words = attribute.name, attribute.kind, attribute.words

    def cut(below: float, is_common: int, above: float) -> float:
        """A common value ends its range, so that amounts which shrink toward 0 stay apart."""
        is_plain = math.isfinite(below) and below not in words.values()
        return below if is_common and is_plain else between(below, above)

    cuts = (cut(below[1], below[3], above[0]) for below, above in pairwise(groups))
    ends = list(pairwise([-math.inf, *cuts, math.inf]))
    return [
        Share(
            Condition.between(name, kind, low, high, words=words, special=attribute.special), rows
        )
        for (low, high), (_, _, rows, _) in zip(ends, groups or [(0, 0, 0, 0)], strict=True)
    ]


def _of_categories(
    table: DecisionTable, sample: DecisionTable, counted_on: DecisionTable, place: int
) -> Profiled:
    """The commonest categories, the rare ones together, and those that were never seen.

    New rows will have an unseen category about as often as these rows had one that occurs only
    once (Good and Turing's estimate). So those rows are moved to the share of the unseen.
    """
    attribute, evidence = table.attributes[place], counted_on.weighting_efficiency
    learnt, present = _counted(table, place)
    name, counted, has_missing = attribute.name, learnt[:MOST_CATEGORIES], present < table.rows
    if counted_on is not table:
        names = counted_on.names(counted_on.columns)
        counted, present = _counted(counted_on, names.index(name), MOST_CATEGORIES)
    named = [row for row in counted[:MOST_NAMED] if row[1] * evidence >= FEWEST_ROWS_NAMED]
    parts = [some for some in [*([row] for row in named), counted[len(named) :]] if some]
    groups = [Condition.among(name, (category for category, _ in some)) for some in parts]
    effect = design_effect.of_column(sample, place, groups[: len(named)])
    shares = [
        Share(group, sum(rows for _, rows in some if rows * evidence >= SEEN_ONCE * effect))
        for group, some in zip(groups, parts, strict=True)
    ]
    others = Condition.other_than(name, (category for category, _ in counted))
    shares.append(Share(others, present - sum(share.rows for share in shares)))
    seen = {category for category, _ in (*learnt, *counted)}
    unseen = Condition.other_than(name, seen, missing=not has_missing)
    return Profiled(_with_missing(counted_on, attribute, shares), unseen, effect)


def _counted(table: DecisionTable, place: int, most: int | None = None) -> tuple[Counted, int]:
    """The categories, and the weight of all the rows that have one."""
    x, w = q.cols(["x", "w"])
    items, order = [x, w, q.over(exp.Sum(this=w))], [exp.Ordered(this=w, desc=True), x]
    found = table.engine.fetch(q.select(items, _values(table, place), order=order, limit=most))
    return [(category, rows) for category, rows, _ in found], int(found[0][2] if found else 0)
