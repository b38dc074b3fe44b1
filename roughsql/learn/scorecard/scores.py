"""What a scorecard asks of the engine. Its rules and their points are data in every statement."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from roughsql.learn.criteria import Criterion
from roughsql.learn.extents import Members
from roughsql.learn.histogram import Histogram, histograms
from roughsql.learn.refinement import refine
from roughsql.learn.sample import Sample
from roughsql.learn.splits import Split
from roughsql.models.metrics.predictions import Prediction
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query, Relation
from roughsql.table.concepts.condition import Concept
from roughsql.table.runs import Run

Term: TypeAlias = tuple[Concept, int]
"""A concept, and the output that it speaks for."""
Points: TypeAlias = Mapping[Term, float]
"""A scorecard: what each concept adds to each output. The empty concept holds the base."""
RunPoints: TypeAlias = tuple[Run, Points]
POINT_PARTS, SCORE_PARTS = 2**32, 2**12
"""Points are summed in the first parts of 1, and held-out scores are fetched in the second."""


class Totals(NamedTuple):
    """Of one run, in effective rows."""

    loss: float
    rows: float
    curvature: float
    """The mean over the outputs."""
    held_out_loss: float


class Gram(NamedTuple):
    """Of some concepts: the gradient in each, and the curvature of the rows in each two."""

    gradients: list[float]
    curvatures: list[list[float]]


class Gradients:
    """A table with each row's `loss`, gradient `g` and curvature `h`, for each run and output.

    Its `r` numbers both: the run times the outputs, plus the output.
    """

    def __init__(self, sample: Sample, in_the_table: bool) -> None:
        """`in_the_table` is as for `Sample.size`."""
        self.sample, self._in_the_table = sample, in_the_table
        self._outputs = len(sample.loss.base)
        self._relation: Relation | None = None

    def update(self, cards: Sequence[RunPoints]) -> list[Totals]:
        sample, outputs, summed = self.sample, self._outputs, self.sample.outcome.summed
        found = sample.loss.derivatives(scored(sample, cards, self._in_the_table))
        k = q.col("k")
        items = [
            q.named(q.add([q.product([q.col("r"), outputs]), k]), "r"),
            *q.cols(["id", "held", "size"]),
            q.named(summed(1), "effective"),
            q.named(summed(found.loss), "loss"),
            q.named(summed(q.switch(k, enumerate(found.gradients))), "g"),
            q.named(summed(q.switch(k, enumerate(found.curvatures))) + 1, "h"),
        ]
        each_output = q.small(q.join(sample.engine.constants(k=range(outputs)), "o"))
        self._relation = sample.engine.replace(
            self._relation, q.select(items, found.rows, each_output)
        )
        keys = [q.whole_division(q.col("r"), outputs), q.col("held")]
        sums = q.grouped(keys, map(q.total, q.cols(["loss", "effective", "h"])), self._relation)
        totals = defaultdict[tuple[int, int], list[float]](lambda: [0.0] * 3)
        for run, held, *parts in sample.engine.fetch(sums):
            totals[run, held] = [x / outputs / sample.outcome.unit for x in parts]
        return [Totals._make([*totals[r, 0], totals[r, 1][0]]) for r in range(len(cards))]

    def histograms(
        self, asked: Sequence[tuple[int, Term]], columns: Collection[int]
    ) -> list[Histogram]:
        """Of each run's training rows in a concept."""
        found = histograms(self.sample, self._members(asked), columns)
        return [found[n] for n in range(len(asked))]

    def refined(
        self, asked: Sequence[tuple[int, Term]], splits: Iterable[tuple[Split, Criterion]]
    ) -> list[Split]:
        return list(refine(self.sample, self._members(asked), dict(enumerate(splits))).values())

    def grams(
        self, concepts: Mapping[tuple[int, int], Sequence[Concept]]
    ) -> dict[tuple[int, int], Gram]:
        """For the concepts of each (run, output)."""
        asked = [(run, (x, output)) for (run, output), own in concepts.items() for x in own]
        found = grams(self.sample, self._members(asked), list(map(len, concepts.values())))
        return dict(zip(concepts, found, strict=True))

    def close(self) -> None:
        if self._relation is not None:
            self.sample.engine.drop(self._relation)

    def _members(self, asked: Sequence[tuple[int, Term]]) -> Members:
        assert self._relation is not None
        training = q.select([q.star()], self._relation, where=q.col("held").eq(0))
        numbers = [run * self._outputs + output for run, (_, output) in asked]
        return Members(training, ["g", "h"], (), [concept for _, (concept, _) in asked], numbers)


def grams(sample: Sample, members: Members, sizes: Sequence[int]) -> list[Gram]:
    """The sums of the `members` are `g` and `h`. Each run in turn has as many concepts as `sizes`
    says."""
    one, other, count, unit = q.col("n", "t"), q.col("n", "m"), sum(sizes), sample.outcome.unit
    pairs = q.grouped(
        [q.add([q.product([one, count]), other])],
        [q.total(q.col(name, "t")) for name in "gh"],
        q.table("members"),
        q.join(q.table("members"), "m", q.same(["id"], "m")),
        where=one <= other,
    )
    found = [Gram([0.0] * size, [[0.0] * size for _ in range(size)]) for size in sizes]
    places = [(gram, place) for gram in found for place in range(len(gram.gradients))]
    for pair, g, h in sample.engine.fetch(q.with_tables(pairs, members=members.merged(sample))):
        (gram, a), (_, b) = places[pair // count], places[pair % count]
        gram.curvatures[a][b] = gram.curvatures[b][a] = h / unit
        if a == b:
            gram.gradients[a] = g / unit
    return found


def scored(
    sample: Sample, cards: Sequence[RunPoints], in_the_table: bool = False, held_out: bool = False
) -> Query:
    """`Sample.each_run` of the cards' runs, with the scores `s0`, `s1`… With `held_out`, only
    those rows."""
    outputs, runs = range(len(sample.loss.base)), [run for run, _ in cards]
    rows = sample.each_run(
        [x._replace(train=frozenset()) for x in runs] if held_out else runs, in_the_table
    )
    rules = [(r, x) for r, (_, own) in enumerate(cards) for x in dict.fromkeys(x for x, _ in own)]
    points = sample.engine.listed(
        ["n", "r", *(f"p{k}" for k in outputs)],
        (
            (n, r, *(round(cards[r][1].get((concept, k), 0.0) * POINT_PARTS) for k in outputs))
            for n, (r, concept) in enumerate(rules)
        ),
    )
    numbers, concepts = zip(*rules, strict=True)
    met = Members(q.table("runs"), (), (), concepts, numbers).listed(sample)
    names = [f"s{k}" for k in outputs]
    totals = (q.double(q.total(q.col(f"p{k}"))) * q.lit(1 / POINT_PARTS) for k in outputs)
    own_points = q.small(q.join(points, "p", q.same(["n"], "p")))
    scores = q.grouped(q.cols(["id", "r"]), map(q.named, totals, names), met, own_points)
    items = [*q.cols(["id", "r", "held", "y", "w", "size"], "t"), *q.cols(names)]
    joined = q.select(items, q.table("runs"), q.join(scores, "s", q.same(["id", "r"], "s")))
    return q.with_tables(joined, runs=rows)


def held_out_losses(sample: Sample, cards: Sequence[RunPoints]) -> list[float]:
    """Of each card, on the rows that its run tests."""
    tested = [n for n, (run, _) in enumerate(cards) if run.test]
    if not tested:
        return [0.0] * len(cards)
    found = sample.loss.derivatives(scored(sample, [cards[n] for n in tested], held_out=True))
    query = q.grouped([q.col("r")], [q.total(sample.outcome.summed(found.loss))], found.rows)
    losses = {tested[r]: loss / sample.outcome.unit for r, loss in sample.engine.fetch(query)}
    return [losses.get(n, 0.0) for n in range(len(cards))]


def predictions(sample: Sample, cards: Sequence[RunPoints]) -> list[Prediction]:
    """Each run's, for its held-out rows. The runs that test rows come first."""
    loss, tested = sample.loss, [card for card in cards if card[0].test]
    if not tested:
        return []
    scores = (q.fixed(q.col(f"s{k}") * SCORE_PARTS) for k in range(len(loss.base)))
    rows = scored(sample, tested, held_out=True)
    found = sample.engine.fetch(
        q.grouped([*q.cols(["r", "y"]), *scores], [q.total(q.col("w"))], rows)
    )
    return [
        sample.outcome.prediction(
            r, loss.predicted(loss.estimate_at([x / SCORE_PARTS for x in scores])), y, w
        )
        for r, y, *scores, w in sorted(found)
    ]
