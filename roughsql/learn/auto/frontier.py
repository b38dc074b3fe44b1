"""The frontier of cost against held-out quality, by backward elimination.

while the answer costs something:
    note it, with its quality
    forbid the columns that explain least for their price
    choose again, so that cheaper stand-ins can take their place
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from operator import gt

from roughsql.constants import FEWEST_ROWS, SAVING
from roughsql.errors import InputError
from roughsql.learn.auto.candidates import Candidate
from roughsql.learn.auto.choice import Choice, choose
from roughsql.learn.sample import Sample
from roughsql.models.metrics.selection import evidence_of, smallest
from roughsql.rough.costs import Costs
from roughsql.table.binning import Binning
from roughsql.table.concepts.findings import Evidence, Quality
from roughsql.table.runs import Run


class OverBudgetError(InputError):
    """Every column that helps costs too much."""


@dataclass(frozen=True)
class Point:
    candidate: Candidate
    """Every fold had only the last run's columns, so the quality is theirs."""
    cost: float
    quality: Quality


@dataclass(frozen=True)
class Frontier:
    points: Sequence[Point]
    """Each costs more and does better than the one before."""
    cost: float
    """Of the chosen columns."""
    full_cost: float
    budget: float | None


def weigh_costs(
    sample: Sample,
    first: Choice,
    binning: Binning,
    most: int | None,
    costs: Costs,
    budget: float | None,
) -> tuple[Choice, Frontier]:
    """The cheapest columns that are as good as any within the budget. `first` ignores costs."""
    if not first.best.predictions:
        raise InputError(
            f"--costs are weighed on new rows, which needs {FEWEST_ROWS} rows that can be held out."
            " For the cheapest exact reduct, pass --method cheapest, without --budget."
        )
    runs, keep = first.best.runs, sample.table.keep
    limit = math.inf if budget is None else budget

    def price(columns: Collection[int]) -> float:
        return costs.amount(costs.total(columns))

    def affordable(columns: Collection[int]) -> Collection[int]:
        """Without the dearest, until they are within the budget."""
        left = sorted(columns, key=lambda column: (column not in keep, costs.full[column]))
        return left if price(left) <= limit else affordable(left[:-1])

    def chosen(allowed: Collection[int]) -> Choice:
        return choose(sample, _on(runs, allowed), binning, most)

    def point(columns: Sequence[int]) -> Point:
        sample.engine.progress.stage(f"Trying columns that cost {price(columns):,.6g}")
        candidate = chosen(columns).best
        # These columns were picked on all rows, which flatters them in every fold. The first search
        # had no such help, and no set can really do better than all columns.
        if any(map(gt, _figures(sample, candidate), _figures(sample, first.best))):
            candidate = replace(
                candidate,
                predictions=first.best.predictions,
                gain=min(candidate.gain, first.best.gain),
            )
        gains = {column: candidate.gains.get(column, 0.0) for column in columns}
        quality = sample.quality(candidate.predictions, candidate.gain)
        assert quality
        return Point(
            replace(candidate, runs=_on(runs, columns), gains=gains), price(columns), quality
        )

    if price(keep) > limit:
        raise InputError(f"--keep costs {price(keep):,.12g}, which is over --budget {limit:,.12g}.")
    points, allowed, forbidden = list[Point](), set(sample.table.columns), list[int]()
    columns = first.kept.columns
    while columns:
        points.append(point(columns))
        if not (worst := _least_for_their_price(points[-1].candidate, costs, keep)):
            break
        forbidden += worst
        # A column that wasn't wanted even when it was free won't be wanted at a higher price.
        dearest = max(costs.full[column] for column in columns)
        allowed -= {*worst, *(c for c in allowed if costs.discounted[c] > dearest)}
        columns = chosen(allowed).kept.columns if allowed else ()

    # What the budget leaves over buys back the columns that were given up last.
    bought = set(next((x.candidate.columns for x in points if x.cost <= limit), keep))
    for column in reversed(forbidden if budget is not None else ()):
        if price({*bought, column}) <= limit and len(bought) < (most or math.inf):
            bought.add(column)
    if bought and all(set(x.candidate.columns) != bought for x in points):
        points.append(point(sorted(bought)))

    front = _undominated(points)
    within = [x for x in front if x.cost <= limit]
    if front and not within:
        raise OverBudgetError(
            f"--budget {limit:,.12g} buys no column that helps. The cheapest that do cost"
            f" {front[0].cost:,.12g}."
        )
    place = smallest([0.0, *(x.candidate.gain for x in within)], sample.guess(runs), strict=True)
    kept = within[max(place - 1, 0)].candidate if within else first.kept
    # Where luck may be all there is, a model's folds must not share the columns of the answer.
    if evidence_of(first.best.gain, len(sample.axes)) is not Evidence.CLEAR:
        folds = (run.on(affordable(run.columns)) for run in first.kept.runs[:-1])
        kept = replace(kept, runs=[*folds, kept.runs[-1]])
    frontier = Frontier(front, price(kept.columns), price(sample.table.columns), budget)
    return replace(first, kept=kept), frontier


def _figures(sample: Sample, candidate: Candidate) -> tuple[float, float]:
    quality = sample.quality(candidate.predictions, candidate.gain)
    return candidate.gain, quality.value if quality else 0.0


def _on(runs: Sequence[Run], columns: Collection[int]) -> list[Run]:
    return [run.on(columns) for run in runs]


def _least_for_their_price(candidate: Candidate, costs: Costs, keep: Collection[int]) -> list[int]:
    columns = set(candidate.columns)

    def worth(column: int) -> float:
        return candidate.gains[column] / max(costs.marginal(column, columns - {column}), 1e-9)

    worst: list[int] = []
    for column in sorted(
        (c for c in candidate.columns if c not in keep and costs.full[c]), key=worth
    ):
        worst.append(column)
        if costs.total(columns.difference(worst)) <= (1 - SAVING) * costs.total(columns):
            break
    return worst


def _undominated(points: Sequence[Point]) -> list[Point]:
    front: list[Point] = []
    for point in sorted(points, key=lambda x: (x.cost, -x.quality.value)):
        if not front or point.quality.value > front[-1].quality.value:
            front.append(point)
    return front
