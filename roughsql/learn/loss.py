"""The loss that every learner reduces: log loss for labels, and squared error for a number.

A learner that parts the rows gives each part one *estimate*, from the part's `sums`. A learner that
adds up points gives each row a *score*, and moves it by the loss's derivatives. A score has one
*output* for a number or two labels, and otherwise one for each label.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from sqlglot import exp

from roughsql.constants import DAMPING, LARGEST_STEP, MOST_OUTPUTS
from roughsql.learn.criteria import Criterion, Entropy, Newton, Sums, added, by_label
from roughsql.learn.means import Moments
from roughsql.learn.outcome import Outcome
from roughsql.models.metrics.quality import LEAST_PROBABILITY
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.decision_table import DecisionTable

SUREST = 30.0
"""Log odds beyond this change nothing that a double can hold."""
Estimate = Any
"""Each label's rate, or a scaled mean."""


class Derivatives(NamedTuple):
    """For one row of weight 1: its loss, and for each output the loss's slope, downhill, and its
    curvature."""

    rows: Query
    """The scored rows, with the working columns that the expressions read."""
    loss: Expr
    gradients: list[Expr]
    curvatures: list[Expr]


class Loss(Protocol):
    by: tuple[str, ...]
    sums: dict[str, Expr]
    """A part's rows are grouped `by` some columns, and these are added."""
    largest_step: float

    @property
    def base(self) -> list[float]:
        """Each output's best score for all rows alike."""

    def pooled(self, parts: Sequence[Sums]) -> Sums: ...

    def criterion(self, sums: Sums) -> Criterion | None:
        """For splitting these rows. None if they have nothing left to explain."""

    def estimate(self, sums: Sums, above: Estimate | None, shrinkage: float) -> Estimate:
        """From these rows, and `shrinkage` more that are as the part `above` them expects."""

    def of(self, sums: Sums, estimate: Estimate) -> float:
        """The loss of these rows under an estimate."""

    def predicted(self, estimate: Estimate) -> tuple[float, ...]:
        """Each label's probability in the table, or the number."""

    def derivatives(self, scored: Query) -> Derivatives:
        """`scored` has `y`, and the scores `s0`, `s1`…"""

    def estimate_at(self, scores: Sequence[float]) -> Estimate: ...

    def in_the_table(self, scores: Sequence[float]) -> tuple[float, ...]:
        """Scores of the sample, as the log odds or the number that they mean in the table."""

    def dispersion(self, loss: float, rows: float) -> float:
        """The loss that makes one nat, where so many effective rows have so much."""


def loss_for(outcome: Outcome, drawn: DecisionTable) -> Loss:
    return (SquaredLoss if outcome.numeric else LogLoss)(outcome, drawn)


class LogLoss:
    """Sums are (label, weight) pairs."""

    by: tuple[str, ...] = ("y",)
    largest_step = LARGEST_STEP

    def __init__(self, outcome: Outcome, drawn: DecisionTable) -> None:
        self.outcome, self.sums = outcome, dict[str, Expr](weight=q.col("w"))
        counts = [max(label.rows, 1) for label in drawn.labels]
        gini = 1 - sum((rows / sum(counts)) ** 2 for rows in counts) or 0.5
        self._entropy = Entropy(outcome.efficiency, DAMPING / gini / outcome.efficiency)
        by_size = sorted(range(len(counts)), key=lambda y: (y != outcome.focus, -counts[y], y))
        self._outputs = sorted(by_size[: 1 if len(counts) == 2 else MOST_OUTPUTS])
        """The label of each output. The others share a score of 0."""
        others = {y: rows for y, rows in enumerate(counts) if y not in self._outputs}
        self._shares = {y: rows / sum(others.values()) for y, rows in others.items()}
        reference = sum(others.values()) or max(counts)
        self.base = [math.log(counts[y] / reference) for y in self._outputs]

    def pooled(self, parts: Sequence[Sums]) -> Sums:
        return sorted(by_label(parts).items())

    def criterion(self, sums: Sums) -> Criterion | None:
        return self._entropy if len(sums) > 1 else None

    def estimate(self, sums: Sums, above: Estimate | None, shrinkage: float) -> Estimate:
        labels = self.outcome.labels
        prior = (shrinkage if above else 1.0) / self.outcome.efficiency
        rows = sum(weight for _, weight in sums) + prior
        rates = [rate * prior / rows for rate in above or [1 / labels] * labels]
        for label, weight in sums:
            rates[label] += weight / rows
        return rates

    def of(self, sums: Sums, estimate: Estimate) -> float:
        losses = (w * -math.log(max(estimate[y], LEAST_PROBABILITY)) for y, w in sums)
        return float(sum(losses) * self.outcome.efficiency)

    def predicted(self, estimate: Estimate) -> tuple[float, ...]:
        return self.outcome.chances(estimate)

    def derivatives(self, scored: Query) -> Derivatives:
        places = range(len(self._outputs))
        odds = [exp.Exp(this=q.clamped(q.col(f"s{k}"), -SUREST, SUREST)) for k in places]
        rows = q.select([q.star(), *(q.named(odds[k], f"e{k}") for k in places)], scored)
        whole = q.add([*q.cols(f"e{k}" for k in places), int(bool(self._shares))])
        rows = q.select([q.star(), q.named(whole, "e")], rows)
        chances = [q.col(f"e{k}") / q.col("e") for k in places]
        own = q.switch(q.col("y"), [(y, q.col(f"e{k}")) for k, y in enumerate(self._outputs)], 1)
        hits = [q.case((q.col("y").eq(y), 1), default=0) for y in self._outputs]
        return Derivatives(
            rows,
            exp.Ln(this=q.col("e") / own),
            [hit - p for hit, p in zip(hits, chances, strict=True)],
            [p * (1 - p) for p in chances],
        )

    def estimate_at(self, scores: Sequence[float]) -> Estimate:
        odds = self._shares | {
            y: math.exp(min(max(score, -SUREST), SUREST))
            for y, score in zip(self._outputs, scores, strict=True)
        }
        return [odds[y] for y in range(self.outcome.labels)]

    def in_the_table(self, scores: Sequence[float]) -> tuple[float, ...]:
        scales = self.outcome.stands_for
        reference = sum(share * scales[y] for y, share in self._shares.items()) or max(scales)
        pairs = zip(self._outputs, scores, strict=True)
        return tuple(score + math.log(scales[y] / reference) for y, score in pairs)

    def dispersion(self, loss: float, rows: float) -> float:
        return 1.0


class SquaredLoss:
    """Half the squared error of the clipped number, in spreads from the median. Sums are Σy, Σ1 and
    Σy². A score follows Huber's loss: an error of over one spread pulls no harder than that."""

    by: tuple[str, ...] = ()
    largest_step = math.inf

    def __init__(self, outcome: Outcome, drawn: DecisionTable) -> None:
        self.outcome, self._drawn, y = outcome, drawn, outcome.scaled()
        self.sums = {"g": outcome.summed(y), "h": outcome.summed(1) + 1}
        self.sums["gg"] = outcome.summed(q.product([y, y]))

    @cached_property
    def base(self) -> list[float]:
        base, outcome = 0.0, self.outcome
        for _ in range(2):  # Few errors are over a spread, so each step leaves only a few percent.
            pull = q.clamped(q.add([outcome.scaled(), q.lit(-base)]), -1.0, 1.0)
            sums = q.select(
                [q.total(outcome.summed(x)) for x in (pull, q.lit(1))], self._drawn.relation
            )
            [(total, rows)] = self._drawn.engine.fetch(sums)
            base += total / (rows or 1)
        return [base]

    def pooled(self, parts: Sequence[Sums]) -> Sums:
        return added([sums for sums in parts if sums])

    def criterion(self, sums: Sums) -> Criterion | None:
        g, h, gg = sums or (0, 1, 0)
        variance, unit = gg / h - (g / h) ** 2, self.outcome.unit
        return Newton(unit, 1.0, variance) if variance > 16 / unit else None  # Less is rounding.

    def estimate(self, sums: Sums, above: Estimate | None, shrinkage: float) -> Estimate:
        (g, h, gg), unit = sums or (0, 1, 0), self.outcome.unit
        prior = 0.0 if above is None else shrinkage * unit
        shrunk = (g + prior * (above or 0.0)) / (h + prior)
        return shrunk + Moments.of(h, g, gg, 1 / unit).less(shrunk).correction

    def of(self, sums: Sums, estimate: Estimate) -> float:
        g, h, gg = sums or (0, 0, 0)
        return float(gg - 2 * estimate * g + estimate**2 * h) / (2 * self.outcome.unit)

    def predicted(self, estimate: Estimate) -> tuple[float, ...]:
        return (self.outcome.center + self.outcome.spread * estimate,)

    def derivatives(self, scored: Query) -> Derivatives:
        error, pull = q.col("error"), q.col("pull")
        rows = q.select([q.star(), q.named(self.outcome.scaled() - q.col("s0"), "error")], scored)
        rows = q.select([q.star(), q.named(q.clamped(error, -1.0, 1.0), "pull")], rows)
        curvature = q.case((pull.eq(error), q.lit(1.0)), default=pull / error)  # As IRLS has it.
        return Derivatives(rows, pull * (error - pull * q.lit(0.5)), [pull], [curvature])

    def estimate_at(self, scores: Sequence[float]) -> Estimate:
        return scores[0]

    def in_the_table(self, scores: Sequence[float]) -> tuple[float, ...]:
        return self.predicted(scores[0])

    def dispersion(self, loss: float, rows: float) -> float:
        """Under normal errors a row's loss is half a nat on average."""
        return max(2 * loss / rows, 16 / self.outcome.unit) if rows else 1.0
