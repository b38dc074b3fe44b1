"""A scorecard as a round has left it, and the smaller ones that can be made from it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import mul
from typing import NamedTuple

from roughsql.constants import NEW_COLUMN_SHARE
from roughsql.learn.scorecard.scores import Points, Term
from roughsql.learn.scorecard.solver import Matrix, Solver
from roughsql.table.concepts.condition import Concept


class Entry(NamedTuple):
    """How a rule came in."""

    gain: float
    """In nats of the noise that was left by then."""
    reduction: float
    """The same, in units of the loss."""
    column: int
    """The column that was split. The rule's other `columns` only say where."""
    columns: frozenset[int]
    direction: int
    """The sign that its points must have, or 0 for either."""
    is_owed: bool
    """Whether it is the one rule that each column of --keep must have."""
    is_apart: bool
    """Whether it is the bin of a special code or of missing values, which stays with its column."""


Entries = Mapping[Term, Entry]


@dataclass(frozen=True)
class Round:
    points: Points
    entries: Entries = field(default_factory=dict)
    """Of each term but the base."""
    curvatures: Sequence[tuple[Sequence[Concept], Matrix]] = ()
    """For each output, its concepts and the loss's second derivatives in their points."""
    penalties: Mapping[Term, float] = field(default_factory=dict)
    """What the ridge and the damping added to each term's own curvature."""

    def unshared(self) -> "Round":
        """The same points, with each rule credited only for what stronger ones can't express.

        Shrinkage lets two columns that say the same share their points. Here the weaker gains
        nothing, and if it is pruned the stronger takes over all.
        """
        entries, curvatures, used = dict(self.entries), [], frozenset[int]()
        for output, (concepts, penalised) in enumerate(self.curvatures):
            terms, matrix = [(x, output) for x in concepts], list(map(list, penalised))
            for n, term in enumerate(terms):  # A hundredth stays, since rules may be dependent.
                matrix[n][n] -= 0.99 * self.penalties.get(term, 0.0)
            solver = self._projection(terms, matrix)
            solver.take(0)
            left = {n: entries[term] for n, term in enumerate(terms) if n}
            while left:
                worths = {
                    n: solver.gain(n) * NEW_COLUMN_SHARE ** len(x.columns - used)
                    for n, x in left.items()
                }
                n = max(worths, key=lambda n: round(worths[n], 6))
                entries[terms[n]] = left[n]._replace(reduction=solver.gain(n))
                used |= left.pop(n).columns
                solver.take(n)
            curvatures.append((concepts, matrix))
        return Round(self.points, entries, curvatures)

    def gains(self) -> dict[int, float]:
        """What each column gained. That of a rule on several is owed half to the one that was
        split, and half to the others."""
        gains = defaultdict[int, float](float)
        for entry in self.entries.values():
            others = sorted(entry.columns - {entry.column})
            gains[entry.column] += entry.reduction / (2 if others else 1)
            for column in others:
                gains[column] += entry.reduction / 2 / len(others)
        return dict(gains)

    def pruned(self, place: Callable[[Entry], int], count: int) -> Sequence[Points]:
        """The scorecard with only the rules whose `place` is 0, at most 1… and below `count`.

        The rules that stay take over what they can of the others' points, by least squares.
        """
        cards = [dict[Term, float]() for _ in range(count)]
        firsts = dict[int, int]()
        for entry in self.entries.values():
            for column in entry.columns:
                firsts[column] = min(firsts.get(column, count), place(entry))
        steps = {t: firsts[x.column] if x.is_apart else place(x) for t, x in self.entries.items()}
        for output, (concepts, matrix) in enumerate(self.curvatures):
            terms = [(concept, output) for concept in concepts]
            places = [steps.get(term, 0) for term in terms]
            solver = self._projection(terms, matrix)
            for step, card in enumerate(cards):
                for variable in (n for n, own in enumerate(places) if own == step):
                    solver.take(variable)
                card |= self._allowed({terms[n]: x for n, x in sorted(solver.solution().items())})
        return cards

    def _projection(self, terms: Sequence[Term], matrix: Matrix) -> Solver:
        """Fits the terms that it takes to the score of all."""
        points = [self.points[term] for term in terms]
        return Solver(matrix, [sum(map(mul, row, points)) for row in matrix])

    def _allowed(self, points: Points) -> Iterator[tuple[Term, float]]:
        return ((t, x) for t, x in points.items() if not t[0] or self.entries[t].direction * x >= 0)
