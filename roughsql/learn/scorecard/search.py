"""One run of boosting: which concepts and columns it looks at, and which splits it takes.

Each round calls `review`, `slots` and `due`, `offers`, and `take`, in that order.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice

from roughsql.learn.axes import Axis
from roughsql.learn.binned import Binned, Concept, Run
from roughsql.learn.criteria import Bin, Newton
from roughsql.learn.limits import Limits
from roughsql.learn.scorecard.caps import Caps
from roughsql.learn.scorecard.losses import Loss
from roughsql.learn.scorecard.pursuit import Granule, Pursuit, newton_step
from roughsql.learn.scorecard.scores import ROW_PARTS, Totals
from roughsql.learn.scorecard.steps import Candidate, Points, Round, Rulebook, summed
from roughsql.learn.splits import Split, best_split, middle
from roughsql.learn.tally import Tally
from roughsql.learn.validation import guessing_loss

# These change answers. Gains and prices are in nats.
RIDGE = 3.0
"""Curvature added to each split, worth 12 rows at even odds. Small groups get few points."""
RATE = 0.5
"""The share of a Newton step that is taken. Less needs more rounds; more, and early cuts stick."""
CONDITION_PRICE, CONDITION_SHARE = 0.5, 0.15
"""What a split pays for each condition above it, so that the shorter of two equal rules wins."""
NEW_COLUMN_SHARE = 1 / 3
"""The gain of a column that isn't used yet counts only so much. That is what keeps columns few."""
LEAST_GAIN, LEAST_SHARE = 1.0, 0.003
"""A split must gain a nat, or in a short table this share of a guess's loss."""
LEAST_LEFT = 0.03
"""RIDGE and the least gain shrink with the share of that loss that is left, down to this."""
SHARE_OF_THE_BEST = 0.3
"""A round takes no split that is much weaker than its best, so weak ones wait their turn."""
SHORT, SHORT_CONDITION_PRICE = 300.0, 3.0
"""A table whose guess loses fewer nats, such as 430 rows at even odds, can't tell which of several
weak columns is best. So it favours no used column, and pays more for each
condition, in proportion to the loss that is left."""
CONDITIONS = 4
"""The longest rule, unless the user says otherwise."""
CLEAR_GAIN = 10.0
"""Chance rarely gains this much, even as the best of all pairs of columns."""

# These trade time for thoroughness.
BEST_CONCEPTS, DRAWN_CONCEPTS = 5, 3
CANDIDATES = 10
MOST_OFFERS = 30
"""Each takes two bits of one BIGINT."""
MANY = 500
"""A column of more categories costs as much as all the others, and rests three times as long."""
FEW_COLUMNS = 10
"""Of no more columns, every round looks at all."""
MOST_COLUMNS = 100
"""Of more columns, a run goes on with those that gain most alone."""
IDLE_ROUNDS = 3
"""A run ends after this many rounds without a split. Each has had other concepts and columns."""


@dataclass
class Path:
    """One run's rounds. Its first t rounds are a scorecard, whose held-out loss is `losses[t]`."""

    run: Run
    rulebook: Rulebook
    rounds: list[Round] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    """In nats. A run that tests nothing has only zeros."""
    first_loss: float = 0.0
    """That of a guess on its training rows."""
    alone: dict[int, float] = field(default_factory=dict)
    """The gain of each column's best split of all rows, before any rule."""
    forgone: dict[int, float] = field(default_factory=dict)
    """That of the best split that each monotone column was refused."""

    def points(self, rounds: int) -> Points:
        return summed(made.points for made in self.rounds[:rounds])

    def sides(self, rounds: int) -> dict[Concept, int]:
        return {(): 0} | {
            side: x for made in self.rounds[:rounds] for side, x in made.sides.items()
        }

    def gains(self, rounds: int) -> dict[int, float]:
        """The nats that each column has gained."""
        gains: dict[int, float] = defaultdict(float)
        for made in self.rounds[:rounds]:
            for column, gain in made.gains.items():
                gains[column] += gain
        return dict(gains)

    @property
    def falls(self) -> list[float]:
        return [self.losses[0] - loss for loss in self.losses]


class Search:
    """One run's state. `promise` is the gain that each (concept, output) showed when last seen."""

    def __init__(self, binned: Binned, run: Run, outputs: int, limits: Limits) -> None:
        self.binned, self.limits, self.outputs = binned, limits, outputs
        self.rulebook, self.random = Rulebook(), random.Random(0)
        self.path = Path(run, self.rulebook)
        self.columns, self.used = list(run.columns), set(binned.table.keep)
        self.hopeful: set[int] = set()
        self.promise: dict[tuple[Concept, int], float] = {}
        self.taken: dict[tuple[Concept, int, Concept], Candidate] = {}
        self.middles: dict[int, Split] = {}
        self.best, self.idle, self.nat = math.inf, 0, 1.0
        self.is_short = guessing_loss(binned.table) < SHORT
        self.rate = RATE if limits.max_rules is None else 1.0
        self.new_column_share = 1.0 if self.is_short else NEW_COLUMN_SHARE
        self.caps = Caps(binned, limits)

    def review(self, totals: Totals, loss: Loss) -> None:
        """Take note of where the last round has left the run."""
        self.totals, dispersion = totals, loss.dispersion(totals.loss, totals.rows)
        if not self.path.losses:
            self.nat, self.path.first_loss = dispersion, totals.loss / dispersion
        # Chance gains less as less is left to explain, so a clean table is fitted to the end.
        left = max(totals.loss / dispersion / (self.path.first_loss or 1), LEAST_LEFT)
        self.left, self.ridge = left, RIDGE * left
        self.least_gain = min(LEAST_GAIN, LEAST_SHARE * self.path.first_loss) * left
        self.path.losses.append(totals.held_out_loss / self.nat)
        self.criterion = Newton(
            self.binned.unit, self.ridge, dispersion, (self.limits.min_rows or 0) * ROW_PARTS
        )

    def slots(self) -> list[tuple[Concept, int]]:
        """Every root, the concepts that promise most, and a few by a seeded draw."""
        ranked = sorted(self.promise, key=lambda slot: -self.promise[slot])
        best = BEST_CONCEPTS + self.outputs - 1
        drawn = self.random.sample(ranked[best:], min(DRAWN_CONCEPTS, len(ranked[best:])))
        return [*(((), k) for k in range(self.outputs)), *ranked[:best], *drawn]

    def due(self) -> list[int]:
        """The columns to look at this round. Those that have shown nothing take turns."""
        turn = len(self.path.rounds)
        if not turn or len(self.columns) <= FEW_COLUMNS:
            return self.columns
        watched = self.used | self.hopeful
        rests = {
            c: IDLE_ROUNDS * (1 + 2 * (len(self.binned.axes[c].categories) > MANY))
            for c in self.columns
        }
        return [c for c in self.columns if c in watched or (c + turn) % rests[c] == 0]

    def offers(
        self, slots: Sequence[tuple[Concept, int]], tallies: Sequence[Tally]
    ) -> list[Candidate]:
        """The best split of each column for each output, of which the strongest are offered."""
        best: dict[tuple[int, int], tuple[float, Candidate]] = {}
        due = self.due()
        for slot, tally in zip(slots, tallies, strict=True):
            found = [(self._worth(x, x.split.gain), x) for x in self._splits(*slot, tally, due)]
            if slot in self.promise:
                self.promise[slot] = max((worth for worth, _ in found), default=0.0)
            for worth, x in found:
                if worth > best.get((x.output, x.split.column), (self.least_gain,))[0]:
                    best[x.output, x.split.column] = worth, x
            if not self.path.rounds and not slot[0]:
                self._note_columns(tally, [x for _, x in found])
        if len(self.columns) > MOST_COLUMNS:
            self.columns.sort(key=lambda c: (c not in self.used, -self.path.alone.get(c, 0.0)))
            self.columns = sorted(self.columns[:MOST_COLUMNS])
        ranked = sorted(best.values(), key=lambda pair: -round(pair[0], 6))
        self.best = max((x.split.gain for _, x in ranked), default=0.0)
        near = (x for worth, x in ranked if worth >= SHARE_OF_THE_BEST / 3 * ranked[0][0])
        self.hopeful = {x.split.column for x in islice(near, 2 * CANDIDATES)}
        known = list(self.taken.values()) if self.caps.is_full or self.idle else []
        known = self.random.sample(known, min(len(known), CANDIDATES))
        if self._is_keeping:
            return self._of_kept_columns(slots, tallies)
        if self.caps.is_full:
            return known
        strong = [x for worth, x in ranked if worth >= SHARE_OF_THE_BEST * ranked[0][0]]
        # A split that was taken may still be half a step short, while a better one is refused.
        return [*strong[: min(CANDIDATES + self.outputs - 1, MOST_OFFERS - len(known))], *known]

    def take(
        self, offers: Sequence[Candidate], granules: Mapping[int, Sequence[Granule]]
    ) -> Points:
        """Take offers one by one, each for what it still gains after those before it.

        So of two columns that say the same, only one enters. Returns the points to add.
        """
        totals, gains, sides = self.totals, defaultdict[int, float](float), dict[Concept, int]()
        points: list[tuple[Concept, int, float]] = [
            ((), k, newton_step(g, h, self.ridge))
            for k, (g, h) in enumerate(zip(totals.gradients, totals.curvatures, strict=True))
        ]
        for x, step, share, gain in self._pursue(offers, granules):
            rule, rest = self.rulebook.split(x.concept, *x.sides(self.binned))
            points += [
                (rule, x.output, self.rate * step),
                (x.concept, x.output, -self.rate * step * share),
            ]
            sides |= {rule: self._direction(x), rest: -self._direction(x)}
            self.taken[x.concept, x.output, rule] = x
            self._admit((rule, rest), x.split.column, x.output, gain)
            above = [self.binned.column(test.column) for test in x.concept]
            self.used.update(above, [x.split.column])
            # What an interaction gains is owed half to the split, and half to the columns above it.
            fall = gain * self.rate * (2 - self.rate) * self.criterion.dispersion / self.nat
            gains[x.split.column] += fall / 2 if above else fall
            for column in above:
                gains[column] += fall / 2 / len(above)
        self.idle = 0 if gains else self.idle + 1
        self.path.rounds.append(Round(self.rulebook.as_rules(points), dict(gains), sides))
        return self.path.rounds[-1].points

    def halves(self) -> list[tuple[Concept, int]]:
        """Half of the rows by each column, for the output that has most left to explain."""
        if (self.limits.max_conditions or CONDITIONS) < 2:
            return []
        output = max(range(self.outputs), key=self.totals.curvatures.__getitem__)
        middles = (self.middles[column] for column in self.columns if column in self.middles)
        return [((split.sides(self.binned.axes[split.column])[0],), output) for split in middles]

    def learn_from_halves(
        self, slots: Sequence[tuple[Concept, int]], tallies: Sequence[Tally]
    ) -> bool:
        """Both sides of each clear split become concepts, without the half that showed it."""
        clear: dict[int, Candidate] = {}
        chance = math.log(len(slots) * self.binned.codes)
        for slot, tally in zip(slots, tallies, strict=True):
            for x in self._splits(*slot, tally, self.columns, above=min(chance, CLEAR_GAIN)):
                if x.split.gain > clear.get(x.split.column, x).split.gain - 1e-9:
                    clear[x.split.column] = x
        for x in clear.values():
            sides = self.rulebook.split((), *x.sides(self.binned))
            self._admit(sides, x.split.column, x.output, x.split.gain)
        self.hopeful |= clear.keys() | {
            self.binned.column(x.concept[0].column) for x in clear.values()
        }
        return bool(clear)

    def _splits(
        self,
        concept: Concept,
        output: int,
        tally: Tally,
        columns: Sequence[int],
        above: float = 0.0,
    ) -> Iterator[Candidate]:
        tested = [self.binned.column(test.column) for test in concept]
        is_long = len(concept) >= (self.limits.max_conditions or CONDITIONS)
        for column in tested if is_long else columns:
            axis = self.binned.axes[column]
            codes, bins = tally.along(axis)
            least = max(
                above, self.least_gain / (1 if column in self.used else self.new_column_share)
            )
            least *= not (self._is_keeping and column in self.used)
            barred = set[int]() if concept else self.caps.barred(column)
            if direction := self.limits.monotone.get(column):
                against = _against(direction, axis, codes, bins) - barred
                barred, others = barred | against, set(codes) - against
                if refused := best_split(axis, codes, bins, self.criterion, least, others):
                    forgone = self.path.forgone
                    forgone[column] = max(forgone.get(column, 0.0), refused.gain)
            if split := best_split(axis, codes, bins, self.criterion, least, barred):
                whole = sum(bin_[1] for bin_ in bins)
                yield Candidate(concept, output, split, 4 * whole / self.binned.unit)

    @property
    def _is_keeping(self) -> bool:
        """The first round takes a split of each column that the user keeps, whatever it gains."""
        return bool(self.binned.table.keep) and not self.path.rounds

    def _of_kept_columns(
        self, slots: Sequence[tuple[Concept, int]], tallies: Sequence[Tally]
    ) -> list[Candidate]:
        kept = [column for column in self.binned.table.keep if column in self.columns]
        every = [
            x for slot, t in zip(slots, tallies, strict=True) for x in self._splits(*slot, t, kept)
        ]
        best = {x.split.column: x for x in sorted(every, key=lambda x: x.split.gain)}
        return [best[column] for column in sorted(best)][:MOST_OFFERS]

    def _worth(self, x: Candidate, gain: float) -> float:
        columns = [x.split.column, *(self.binned.column(test.column) for test in x.concept)]
        share = 1.0 if self.used.issuperset(columns) else self.new_column_share
        price = min(CONDITION_PRICE, CONDITION_SHARE * share * gain)
        price = SHORT_CONDITION_PRICE * self.left if self.is_short else price
        return share * gain - price * len(x.concept)

    def _pursue(
        self, offers: Sequence[Candidate], granules: Mapping[int, Sequence[Granule]]
    ) -> Iterator[tuple[Candidate, float, float, float]]:
        """Yields each offer that is taken, with its step, its lighter side's share and its gain."""
        left = []
        for output in sorted(granules):
            own = [x for x in offers if x.output == output]
            pursuit = Pursuit(granules[output], len(own), self.ridge)
            for place, x in enumerate(own):
                # What a choice of categories was charged, it still owes.
                owed = max(0.0, pursuit.fall(place) / self.criterion.dispersion - x.split.gain)
                left.append((x, pursuit, place, owed))
        floor = -math.inf if self._is_keeping else self.least_gain
        while left:
            gains = [p.fall(place) / self.criterion.dispersion - owed for _, p, place, owed in left]
            worths = [round(self._worth(x[0], g), 6) for x, g in zip(left, gains, strict=True)]
            if (worth := max(worths)) <= floor:
                return
            x, pursuit, place, _ = left.pop(at := worths.index(worth))
            if self._may_take(x, step := pursuit.step(place)):
                floor = floor if self._is_keeping else max(floor, SHARE_OF_THE_BEST * worth)
                yield x, step, pursuit.shares[place], gains[at]
                pursuit.take(place)

    def _direction(self, x: Candidate) -> int:
        """In which the lighter side's points may move, or 0 for either."""
        direction = self.limits.monotone.get(x.split.column, 0) * (x.split.cut < math.inf)
        return direction if x.split.lighter else -direction

    def _may_take(self, x: Candidate, step: float) -> bool:
        if self._direction(x) * step < 0:
            return False
        sides = self.rulebook.split(x.concept, *x.sides(self.binned))
        return self.caps.admit([rule for side in sides for rule in self.rulebook.terms(side)])

    def _admit(self, concepts: Sequence[Concept], column: int, output: int, gain: float) -> None:
        """A monotone column can't be a condition above a split, whose points go both ways."""
        if column not in self.limits.monotone:
            for concept in concepts:
                self.promise.setdefault((concept, output), gain)

    def _note_columns(self, root: Tally, found: Sequence[Candidate]) -> None:
        self.caps.note_rows(root, self.columns)
        for x in found:
            self.path.alone[x.split.column] = self.path.alone.get(x.split.column, 0) + x.split.gain
        for column in self.columns:
            axis = self.binned.axes[column]
            if column not in self.middles and (
                split := middle(axis, *root.along(axis), self.criterion)
            ):
                self.middles[column] = split


def _against(direction: int, axis: Axis, codes: Sequence[int], bins: Sequence[Bin]) -> set[int]:
    """The codes after which a cut would move the score against `direction`."""
    present = [bin_ for code, bin_ in zip(codes, bins, strict=True) if code != axis.missing]
    g, h = ([0, *accumulate(bin_[place] for bin_ in present)] for place in (0, 1))
    below = zip(codes, g[1:-1], h[1:-1], strict=False)
    return {code for code, a, b in below if direction * (a * h[-1] - b * g[-1]) > 0}
