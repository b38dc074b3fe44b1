"""Each row's score in each run, kept in the engine, and the questions that a round asks of them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from roughsql.learn.binned import Binned, Concept, Run
from roughsql.learn.criteria import Criterion
from roughsql.learn.outcome import fixed
from roughsql.learn.refinement import can_refine, refine
from roughsql.learn.scorecard.losses import Loss
from roughsql.learn.scorecard.pursuit import HEAVY, LIGHT, Granule
from roughsql.learn.scorecard.steps import Candidate, Points
from roughsql.learn.tally import Slot, Tally, tally
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation

LOSS_PARTS = 2**24
"""Losses are summed in these parts of 1."""
ROW_PARTS = 16
"""Rows of the table are summed in these parts, since a sampled row may stand for a fraction."""


class Totals(NamedTuple):
    """Of one run. Losses and rows are in units of evidence."""

    loss: float
    rows: float
    held_out_loss: float
    gradients: Sequence[float]
    curvatures: Sequence[float]


class Scores:
    """The relation has `id`, `r`, `held`, `y`, `w`, `n` (rows of the table) and `loss`; and for
    each output k, its score `sk`, gradient `gk` and curvature `hk`."""

    def __init__(self, binned: Binned, runs: Sequence[Run], loss: Loss, counting: bool) -> None:
        """With `counting`, each bin also has its rows of the table."""
        self.binned, self.engine, self.loss, self.counting = binned, binned.engine, loss, counting
        self.outputs = range(len(loss.base))
        scores = [q.named(q.lit(base), f"s{k}") for k, base in enumerate(loss.base)]
        rows = q.named(fixed(binned.outcome.table_rows() * ROW_PARTS), "n")
        self.relation = self._sloped(q.select([q.star(), rows, *scores], binned.each_run(runs)))

    def add(self, points: Mapping[int, Points]) -> None:
        """Add each run's new points to its rows. The runs that are left out have ended."""
        scores = [
            q.named(q.add([q.col(f"s{k}"), score_sql(self.binned, points, k)]), f"s{k}")
            for k in self.outputs
        ]
        concepts = [concept for own in points.values() for concept, _ in own]
        moved = q.select(
            [q.col("id", "t"), *q.cols(["r", "held", "y", "w", "n"]), *scores],
            self.relation,
            self.binned.values_of(concepts),
            where=q.col("r").isin(*points),
        )
        earlier, self.relation = self.relation, self._sloped(moved)
        self.engine.drop(earlier)

    def totals(self) -> dict[int, Totals]:
        names = ["loss", "w", *(f"{kind}{k}" for kind in "gh" for k in self.outputs)]
        query = q.grouped(q.cols(["r", "held"]), map(q.total, q.cols(names)), self.relation)
        found = {(run, held): sums for run, held, *sums in self.engine.fetch(query)}
        evidence, outputs, totals = self.binned.outcome.evidence, len(self.outputs), {}
        for run in sorted(run for run, held in found if not held):
            loss, weight, *slopes = found[run, 0]
            held_loss, *_ = found.get((run, 1), (0,))
            sizes = loss / LOSS_PARTS, weight * evidence, held_loss / LOSS_PARTS
            slopes = [slope / self.binned.unit for slope in slopes]
            totals[run] = Totals(*sizes, slopes[:outputs], slopes[outputs:])
        return totals

    def tally(
        self, wanted: Mapping[int, Sequence[tuple[Concept, int]]], columns: Collection[int]
    ) -> dict[int, list[Tally]]:
        """The tally of each (concept, output) of each run, on its training rows."""
        slots = {r: [Slot(c, self._sums(k)) for c, k in own] for r, own in wanted.items()}
        return tally(self.binned, self._training(), slots, columns)

    def refined(
        self, candidates: Mapping[int, list[Candidate]], criteria: Mapping[int, Criterion]
    ) -> dict[int, list[Candidate]]:
        """Only sharp cuts are refined. The others stay on bin edges, where rules share them."""
        sharp = [
            (run, place, candidate)
            for run, own in candidates.items()
            for place, candidate in enumerate(own)
            if candidate.split.sharp and can_refine(candidate.split, candidate.rows)
        ]
        result = {run: list(own) for run, own in candidates.items()}
        if not sharp:
            return result

        def own(choices: Sequence[Expr]) -> Expr:
            return q.switch(q.col("k"), enumerate(choices))

        sums = zip(*(q.cols(self._sums(x.output)) for *_, x in sharp), strict=True)
        parts = [q.named(own(choices), f"part{place}") for place, choices in enumerate(sums)]
        asked = self.engine.constants(k=range(len(sharp)), run=[run for run, *_ in sharp])
        members = q.select(
            [q.named(q.col("k"), "n"), q.col("id", "t"), *parts],
            self._training(),
            self.binned.values_of([x.concept for *_, x in sharp]),
            q.join(asked, "a", q.col("r").eq(q.col("run"))),
            where=own([self.binned.meets(x.concept) for *_, x in sharp]),
        )
        splits = dict(enumerate((x.split, criteria[run]) for run, _, x in sharp))
        for n, split in refine(self.binned, members, splits, [x.alias for x in parts]).items():
            run, place, candidate = sharp[n]
            result[run][place] = candidate._replace(split=split)
        return result

    def overlaps(
        self, candidates: Mapping[int, Sequence[Candidate]]
    ) -> dict[int, dict[int, list[Granule]]]:
        """For each run and output, the granules that its candidates cut the training rows into.

        A granule's `pattern` has two bits for each of the output's candidates, in their order.
        """
        digits, concepts = defaultdict[int, list[Expr]](list), []
        for run, own in candidates.items():
            for x in own:
                side, earlier = x.sides(self.binned)[:1], digits[run * len(self.outputs) + x.output]
                light, heavy = (digit << 2 * len(earlier) for digit in (LIGHT, HEAVY))
                digit = q.case((self.binned.meets(side), light), default=heavy)
                earlier.append(q.case((self.binned.meets(x.concept), digit), default=0))
                concepts += [x.concept, side]
        keys = sorted(digits)
        run_of, output_of = zip(*(divmod(key, len(self.outputs)) for key in keys), strict=True)
        asked = self.engine.constants(run=run_of, k=output_of, asked=keys)
        pattern = q.switch(q.col("asked"), [(key, q.add(digits[key])) for key in keys])
        sums = [
            q.total(
                q.switch(q.col("k"), [(k, q.col(f"{kind}{k}")) for k in sorted(set(output_of))])
            )
            for kind in "gh"
        ]
        query = q.grouped(
            [*q.cols(["r", "k"]), pattern],
            sums,
            self._training(),
            self.binned.values_of(concepts),
            q.join(asked, "a", q.col("r").eq(q.col("run"))),
        )
        found: dict[int, dict[int, list[Granule]]] = {run: defaultdict(list) for run in candidates}
        for run, output, number, g, h in sorted(self.engine.fetch(query)):
            found[run][output].append(Granule(number, g / self.binned.unit, h / self.binned.unit))
        return found

    def close(self) -> None:
        self.engine.drop(self.relation)

    def _sums(self, output: int) -> tuple[str, ...]:
        return (f"g{output}", f"h{output}", *["n"] * self.counting)

    def _training(self) -> Query:
        return q.select([q.star()], self.relation, where=q.col("held").eq(0))

    def _sloped(self, scored: Query) -> Relation:
        """Every curvature is at least 1, which is how a tally tells that a code has rows."""
        slopes = self.loss.slopes(scored)
        weight = q.col("w") * q.lit(self.binned.outcome.evidence)
        items = q.cols(["id", "r", "held", "y", "w", "n", *(f"s{k}" for k in self.outputs)])
        items.append(q.named(fixed(q.product([weight, slopes.loss, LOSS_PARTS])), "loss"))
        for k in self.outputs:
            g, h = (
                fixed(q.product([weight, slope[k], self.binned.unit]))
                for slope in (slopes.gradients, slopes.curvatures)
            )
            items += [q.named(g, f"g{k}"), q.named(q.add([h, 1]), f"h{k}")]
        return self.engine.materialize(q.select(items, slopes.rows))


def score_sql(binned: Binned, points: Mapping[int, Points], output: int) -> Expr:
    """The sum of the points that a row's run gives it for one output."""

    def term(concept: Concept, worth: float) -> Expr:
        return q.case((binned.meets(concept), q.lit(worth)), default=0) if concept else q.lit(worth)

    sums = {
        run: q.add(term(concept, worth) for (concept, k), worth in own.items() if k == output)
        for run, own in points.items()
    }
    return q.switch(q.col("r"), sums.items())
