"""The frontier of cost against held-out quality, by backward elimination.

while the answer costs something:
    note it, with its quality
    forbid the columns that explain least for their price
    choose again, so that cheaper stand-ins can take their place
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from roughsql.errors import InputError
from roughsql.learn.auto.choice import TIE, Choice, choose
from roughsql.learn.auto.witnesses import Verdict
from roughsql.learn.binned import Run
from roughsql.learn.study import Study
from roughsql.learn.validation import FEWEST_ROWS
from roughsql.rough.costs import Costs
from roughsql.table.coded import CodedTable
from roughsql.table.concepts.findings import Evidence, Quality

SAVING = 0.15
"""Each step forbids columns worth this share of the cost, so even a wide table takes few steps."""


@dataclass(frozen=True)
class Point:
    verdict: Verdict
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
    study: Study,
    first: Choice,
    coded: CodedTable | None,
    most: int | None,
    costs: Costs,
    budget: float | None,
) -> tuple[Choice, Frontier]:
    """The cheapest columns that are as good as any within the budget. `first` ignores costs."""
    if not first.is_tested:
        raise InputError(
            f"--costs are weighed on new rows, which needs {FEWEST_ROWS} rows that can be held out."
            " For the cheapest exact reduct, pass --method cheapest, without --budget."
        )
    runs, keep = first.best.runs, study.table.keep
    limit = math.inf if budget is None else budget

    def price(columns: Collection[int]) -> float:
        return costs.amount(costs.total(columns))

    def chosen(allowed: Collection[int]) -> Choice:
        return choose(study, _on(runs, allowed), coded, most)

    def point(columns: Sequence[int]) -> Point:
        study.binned.engine.progress.stage(f"Trying columns that cost {price(columns):,.6g}")
        verdict = chosen(columns).best
        # These columns were picked on all rows, which flatters them in every fold. The first search
        # had no such help, and no set can really do better than all columns.
        if verdict.fall > first.best.fall:
            verdict = replace(verdict, predictions=first.best.predictions, fall=first.best.fall)
        gains = {column: verdict.gains.get(column, 0.0) for column in columns}
        quality = study.quality(verdict.predictions, verdict.fall)
        assert quality
        return Point(
            replace(verdict, runs=_on(runs, columns), gains=gains), price(columns), quality
        )

    if price(keep) > limit:
        raise InputError(f"--keep costs {price(keep):,.12g}, which is over --budget {limit:,.12g}.")
    points, allowed, forbidden = list[Point](), set(study.table.columns), list[int]()
    columns = first.kept.columns
    while columns:
        points.append(point(columns))
        if not (worst := _least_for_their_price(points[-1].verdict, costs, keep)):
            break
        forbidden += worst
        # A column that wasn't wanted even when it was free won't be wanted at a higher price.
        dearest = max(costs.full[column] for column in columns)
        allowed -= {*worst, *(c for c in allowed if costs.discounted[c] > dearest)}
        columns = chosen(allowed).kept.columns if allowed else ()

    # What the budget leaves over buys back the columns that were given up last.
    bought = set(next((x.verdict.columns for x in points if x.cost <= limit), keep))
    for column in reversed(forbidden if budget is not None else ()):
        if price({*bought, column}) <= limit and len(bought) < (most or math.inf):
            bought.add(column)
    if bought and all(set(x.verdict.columns) != bought for x in points):
        points.append(point(sorted(bought)))

    front = _undominated(points)
    within = [x for x in front if x.cost <= limit]
    if front and not within:
        raise InputError(
            f"--budget {limit:,.12g} buys no column that helps. The cheapest that do cost"
            f" {front[0].cost:,.12g}."
        )
    best = max((x.verdict.fall for x in within), default=0.0)
    kept = next((x.verdict for x in within if x.verdict.fall >= (1 - TIE) * best), first.kept)
    # Where luck may be all there is, a model's folds must not share the columns of the answer.
    if study.evidence(first.best.fall) is not Evidence.CLEAR:
        kept = replace(kept, runs=[*first.kept.runs[:-1], kept.runs[-1]])
    frontier = Frontier(front, price(kept.columns), price(study.table.columns), budget)
    return replace(first, kept=kept), frontier


def _on(runs: Sequence[Run], columns: Collection[int]) -> list[Run]:
    return [run.on(columns) for run in runs]


def _least_for_their_price(verdict: Verdict, costs: Costs, keep: Collection[int]) -> list[int]:
    columns = set(verdict.columns)

    def worth(column: int) -> float:
        return verdict.gains[column] / max(costs.marginal(column, columns - {column}), 1e-9)

    worst: list[int] = []
    for column in sorted(
        (c for c in verdict.columns if c not in keep and costs.full[c]), key=worth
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
