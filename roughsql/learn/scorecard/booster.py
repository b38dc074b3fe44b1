"""One run of boosting: which of a round's offers become rules, and the points of all rules."""

import math
from collections.abc import Mapping, Sequence

from roughsql.constants import (
    CLEAN,
    COOLING,
    FEWEST_IN_A_BIN,
    LEAST_GAIN,
    OFFERS,
    RIDGE,
    RIDGE_SHARE,
    SHARE_OF_THE_BEST,
    SHORT,
    SOFTMAX_STEP,
    TAILS,
)
from roughsql.learn.criteria import Newton
from roughsql.learn.histogram import Histogram
from roughsql.learn.limits import Limits
from roughsql.learn.sample import Sample
from roughsql.learn.scorecard.caps import Caps
from roughsql.learn.scorecard.offers import ConceptSearch, Offer
from roughsql.learn.scorecard.rounds import Entry, Round
from roughsql.learn.scorecard.scores import Gram, Term, Totals
from roughsql.learn.scorecard.solver import Solver
from roughsql.models.metrics.selection import chance
from roughsql.table.concepts.condition import Concept
from roughsql.table.runs import Run


class Booster:
    """Each round calls `review`, `look`, `concepts` and `step`, in that order."""

    def __init__(self, sample: Sample, run: Run, limits: Limits) -> None:
        self.sample, self.run, self.limits = sample, run, limits
        self.search, self.caps = (
            ConceptSearch(sample, run.columns, limits),
            Caps(sample, limits.max_rules),
        )
        self.rounds = [Round({((), k): base for k, base in enumerate(sample.loss.base)})]
        self.totals: list[Totals] = []
        """After each round. The first round is the guess."""
        self.offers: list[Offer] = []
        self._apart: list[Offer] = []
        """The bins for special codes and missing values. They come in with their column."""

    @property
    def nat(self) -> float:
        """The loss that makes one nat, before any rule."""
        return self.sample.loss.dispersion(self.totals[0].loss, self.totals[0].rows)

    def review(self, totals: Totals) -> None:
        """Set the round's terms from where the last one has left the run.

        The ridge and the least gain shrink with the loss that is left, so that a clean table is
        fitted to its end.
        """
        self.totals.append(totals)
        self.offers, guess = [], self.totals[0].loss or 1.0
        dispersion = self.sample.loss.dispersion(totals.loss, totals.rows)
        ridge = min(RIDGE / totals.rows, RIDGE_SHARE) * totals.curvature * dispersion / self.nat
        self.criterion = Newton(self.sample.outcome.unit, ridge, dispersion, charges_cuts=True)
        self._least = min(LEAST_GAIN, chance(totals.loss / dispersion))
        self._damping = SHORT * self.nat / guess * COOLING ** (len(self.rounds) - 1)
        usual = min(FEWEST_IN_A_BIN, totals.rows / 20) * (totals.loss > CLEAN * guess)
        self._fewest = self.limits.min_rows or usual

    def look(self, seen: Mapping[Term, Histogram], above: float = 0.0) -> None:
        """Add the best splits in these histograms to the round's offers."""
        search, is_first = self.search, ((), 0) in seen and len(self.rounds) == 1
        above = -math.inf if is_first else max(above, self._least)
        offers = self.offers + search.offers(seen, self.criterion, self._fewest, above)
        if roots := [(k, root) for (concept, k), root in seen.items() if not concept]:
            asked = self.criterion, self._fewest
            self._apart = [x for root in roots for x in search.apart(*root, *asked)]
        if is_first:
            self.caps.root = seen[(), 0]
            search.screen([*offers, *self._apart])
        offers.sort(key=lambda x: -search.worth(x, x.split.gain))
        # In the first round, each column that the user keeps gets a rule, whatever it gains.
        kept = {x.split.column: x for x in reversed(offers) if self._is_owed(x)}
        others = [x for x in offers if x.split.gain > self._least and x not in kept.values()]
        self.offers = [*kept.values(), *others[: search.scaled(OFFERS)]]

    def concepts(self) -> list[list[Concept]]:
        """For each output, those of its base and its rules, and then those of its offers."""
        likely = {x.split.column for x in self._apart if x.split.gain > self._least}
        likely |= self.search.used | {x.split.column for x in self.offers}
        offers = [*(x for x in self._apart if x.split.column in likely), *self.offers]
        self._offered = {(x.sides(self.sample)[0], x.output): x for x in reversed(offers)}
        self._concepts = [list[Concept]() for _ in range(self.search.outputs)]
        for concept, output in {**self.rounds[-1].points, **dict(reversed(self._offered.items()))}:
            self._concepts[output].append(concept)
        return self._concepts

    def step(self, grams: Sequence[Gram]) -> None:
        """Take the offers that still gain after all rules before them, and move all points."""
        last = self.rounds[-1]
        self._penalties: dict[Term, float] = {}
        systems = [self._system(output, gram) for output, gram in enumerate(grams)]
        solvers = [Solver(*system) for system in systems]
        left, refit = dict[tuple[int, int], Offer](), 0.0
        for output, concepts in enumerate(self._concepts):
            for n, concept in enumerate(concepts):
                if (concept, output) in last.points:
                    refit = max(refit, self._gain(solvers[output], n))
                    solvers[output].take(n)
                else:
                    left[output, n] = self._offered[concept, output]
        entries = {**last.entries, **self._take(solvers, left, refit)}

        points, curvatures = dict[Term, float](), []
        for output, ((matrix, gradients), solver) in enumerate(zip(systems, solvers, strict=True)):
            terms = [(concept, output) for concept in self._concepts[output]]
            moved = self._moved(terms, matrix, gradients, solver, entries)
            points |= {terms[n]: worth for n, worth in moved.items()}
            curvatures.append(
                ([terms[n][0] for n in moved], [[matrix[a][b] for b in moved] for a in moved])
            )
        entries = {term: entries[term] for term in points if term[0]}
        self.rounds.append(Round(points, entries, curvatures, self._penalties))

    def _system(self, output: int, gram: Gram) -> tuple[list[list[float]], list[float]]:
        """The ridge pulls every rule's points toward 0, but lets go of large ones, as a prior with
        heavy tails would. Damping only shortens this round's step, and spreads it over rules that
        say the same."""
        (gradients, matrix), criterion = gram, self.criterion
        apart = {term for term, entry in self.rounds[-1].entries.items() if entry.is_apart}
        apart |= {term for term, offer in self._offered.items() if offer.alone}
        for n, concept in enumerate(self._concepts[output][1:], 1):
            own, points = matrix[n][n], self.rounds[-1].points.get((concept, output), 0.0)
            # A bin that stands apart wasn't chosen for its rate, so it needs far less of a ridge.
            prior = criterion.ridge * (RIDGE_SHARE if (concept, output) in apart else 1)
            ridge = 1 / (1 / prior + points**2 / (TAILS * criterion.dispersion))
            self._penalties[concept, output] = ridge + self._damping * own * (
                1 - own / matrix[0][0]
            )
            matrix[n][n] += self._penalties[concept, output]
            gradients[n] -= ridge * points
        return matrix, gradients

    def _gain(self, solver: Solver, variable: int) -> float:
        """In nats, as if the step weren't damped."""
        gain = solver.gain(variable, self.sample.loss.largest_step)
        return gain * (1 + self._damping) / self.criterion.dispersion

    def _take(
        self, solvers: Sequence[Solver], left: dict[tuple[int, int], Offer], refit: float
    ) -> dict[Term, Entry]:
        """Weak offers wait for a later round, also while the rules so far have much to `refit`."""
        entries, floor = {}, max(self._least, SHARE_OF_THE_BEST * refit)
        gains = {(k, n): self._gain(solvers[k], n) - x.split.charge for (k, n), x in left.items()}
        worths = {key: self.search.worth(x, gains[key]) for key, x in left.items()}
        while left:
            output, n = key = max(left, key=lambda key: (self._is_due(left[key]), worths[key]))
            offer, solver, rule = left.pop(key), solvers[output], self._concepts[output][n]
            if worths[key] <= floor and not self._is_due(offer):
                break
            direction = self._direction(offer)
            if direction * solver.step(n) < 0 or not self.caps.admit(rule, self._fewest):
                continue
            floor = max(floor, SHARE_OF_THE_BEST * worths[key])
            gain = max(gains[key], 0.0)
            reduction = gain * self.criterion.dispersion
            entries[rule, output] = Entry(
                gain,
                reduction,
                offer.split.column,
                offer.columns,
                direction,
                self._is_owed(offer),
                bool(offer.alone),
            )
            self.search.note(offer, gains[key])
            solver.take(n)
            for (k, m), other in left.items():
                if k == output:
                    gains[k, m] = self._gain(solver, m) - other.split.charge
                    worths[k, m] = self.search.worth(other, gains[k, m])
        return entries

    def _moved(
        self,
        terms: Sequence[Term],
        matrix: Sequence[Sequence[float]],
        gradients: Sequence[float],
        solver: Solver,
        entries: Mapping[Term, Entry],
    ) -> dict[int, float]:
        """One output's points after a Newton step. A monotone rule whose points would turn round
        is dropped, and the step is taken again without it."""
        before = [self.rounds[-1].points.get(term, 0.0) for term in terms]
        share = SOFTMAX_STEP if self.search.outputs > 1 else 1.0
        while True:
            steps = solver.solution(self.sample.loss.largest_step)
            moved = {n: before[n] + share * steps[n] for n in solver.taken}
            wrong = [n for n, x in moved.items() if n and entries[terms[n]].direction * x < 0]
            if not wrong:
                return moved
            gone = max(wrong, key=lambda n: abs(moved[n]))
            gradients = [g + x * before[gone] for g, x in zip(gradients, matrix[gone], strict=True)]
            solver = Solver(matrix, gradients)
            for n in (n for n in moved if n != gone):
                solver.take(n)

    def _direction(self, offer: Offer) -> int:
        split = offer.split
        direction = self.limits.monotone.get(split.column, 0) * (split.cut < math.inf)
        return direction if split.lighter else -direction

    def _is_due(self, offer: Offer) -> bool:
        return self._is_owed(offer) or (bool(offer.alone) and offer.columns <= self.search.used)

    def _is_owed(self, offer: Offer) -> bool:
        is_first = len(self.rounds) == 1 and not offer.concept
        return is_first and offer.split.column in self.sample.table.keep
