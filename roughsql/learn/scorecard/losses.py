"""What a scorecard minimises: log loss for labels, and Huber's loss for a number.

A score has one *output* for a number or two labels, and otherwise one for each label.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from sqlglot import exp

from roughsql.learn.binned import Binned
from roughsql.learn.outcome import clamped, fixed
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query

MOST_OUTPUTS = 40
"""A round's cost grows with the outputs. Labels past the commonest so many share one score of 0."""
SUREST = 30.0
"""Log odds beyond this change nothing that a double can hold."""


class Slopes(NamedTuple):
    """For one row of weight 1: its loss, and for each output the fall in loss and its curvature."""

    rows: Query
    """The scored rows, with the working columns that the expressions read."""
    loss: Expr
    gradients: list[Expr]
    curvatures: list[Expr]


class Loss(Protocol):
    base: list[float]
    """Each output's score before any rule."""

    def slopes(self, scored: Query) -> Slopes:
        """`scored` has `y`, and the scores `s0`, `s1`…"""

    def dispersion(self, loss: float, rows: float) -> float:
        """The loss that makes one nat of evidence, when so many rows have so much."""

    def predict(self, scores: Sequence[float]) -> tuple[float, ...]:
        """Each label's probability in the table, or the number."""

    def in_the_table(self, scores: Sequence[float]) -> tuple[float, ...]:
        """Scores of the sample, as the log odds or the number that they mean in the table."""


def loss_for(binned: Binned) -> Loss:
    return HuberLoss(binned) if binned.outcome.numeric else LogLoss(binned)


class LogLoss:
    def __init__(self, binned: Binned) -> None:
        self.outcome = outcome = binned.outcome
        counts = [max(label.rows, 1) for label in binned.table.labels]
        by_size = sorted(range(len(counts)), key=lambda y: (y != outcome.focus, -counts[y], y))
        self.outputs = sorted(by_size[: 1 if len(counts) == 2 else MOST_OUTPUTS])
        """The label of each output."""
        others = {y: rows for y, rows in enumerate(counts) if y not in self.outputs}
        self._shares = {y: rows / sum(others.values()) for y, rows in others.items()}
        reference = sum(others.values()) or max(counts)
        self.base = [math.log(counts[y] / reference) for y in self.outputs]

    def slopes(self, scored: Query) -> Slopes:
        places = range(len(self.outputs))
        odds = [exp.Exp(this=clamped(q.col(f"s{k}"), -SUREST, SUREST)) for k in places]
        rows = q.select([q.star(), *(q.named(odds[k], f"e{k}") for k in places)], scored)
        whole = q.add([*q.cols(f"e{k}" for k in places), int(bool(self._shares))])
        rows = q.select([q.star(), q.named(whole, "e")], rows)
        chances = [q.col(f"e{k}") / q.col("e") for k in places]
        own = q.switch(q.col("y"), [(y, q.col(f"e{k}")) for k, y in enumerate(self.outputs)], 1)
        hits = [q.case((q.col("y").eq(y), 1), default=0) for y in self.outputs]
        return Slopes(
            rows,
            exp.Ln(this=q.col("e") / own),
            [hit - p for hit, p in zip(hits, chances, strict=True)],
            [p * (1 - p) for p in chances],
        )

    def dispersion(self, loss: float, rows: float) -> float:
        return 1.0

    def predict(self, scores: Sequence[float]) -> tuple[float, ...]:
        odds = self._shares | {
            y: math.exp(min(max(score, -SUREST), SUREST))
            for y, score in zip(self.outputs, scores, strict=True)
        }
        return self.outcome.chances([odds[y] for y in range(self.outcome.labels)])

    def in_the_table(self, scores: Sequence[float]) -> tuple[float, ...]:
        scales = self.outcome.stands_for
        reference = sum(share * scales[y] for y, share in self._shares.items()) or max(scales)
        pairs = zip(self.outputs, scores, strict=True)
        return tuple(score + math.log(scales[y] / reference) for y, score in pairs)


class HuberLoss:
    """Squared error, but an error of over one spread pulls no harder than one of just that.

    Scores are in spreads from the median. All is divided by 4, so that a row has the curvature of
    an even chance under log loss, and one ridge suits both.
    """

    def __init__(self, binned: Binned) -> None:
        """The base is the best constant. From the median, a model would gain without any column."""
        self.outcome, self.base, table = binned.outcome, [0.0], binned.table
        for _ in range(2):  # Few errors are over a spread, so each step leaves only a few percent.
            pull = clamped(q.add([self.outcome.scaled(), q.lit(-self.base[0])]), -1.0, 1.0)
            parts = fixed(q.product([pull, q.col("w"), q.lit(2**50 / table.rows)]))
            [(total,)] = binned.engine.fetch(q.select([q.total(parts)], table.relation))
            self.base[0] += total / 2**50

    def slopes(self, scored: Query) -> Slopes:
        error, pull = q.col("error"), q.col("pull")
        rows = q.select([q.star(), q.named(self.outcome.scaled() - q.col("s0"), "error")], scored)
        rows = q.select([q.star(), q.named(clamped(error, -1.0, 1.0), "pull")], rows)
        loss = pull * (error - pull * q.lit(0.5)) * q.lit(0.25)
        return Slopes(rows, loss, [pull * q.lit(0.25)], [q.lit(0.25)])

    def dispersion(self, loss: float, rows: float) -> float:
        """Under normal errors a row's loss is half a nat on average."""
        return max(2 * loss / rows, 1e-6) if rows else 1.0

    def predict(self, scores: Sequence[float]) -> tuple[float, ...]:
        return (self.outcome.center + self.outcome.spread * scores[0],)

    in_the_table = predict
