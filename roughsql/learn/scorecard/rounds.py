"""A scorecard as a round has left it, and the smaller ones that can be made from it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import mul
from typing import NamedTuple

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
            points = [self.points[term] for term in terms]
            solver = Solver(matrix, [sum(map(mul, row, points)) for row in matrix])
            for step, card in enumerate(cards):
                for variable in (n for n, own in enumerate(places) if own == step):
                    solver.take(variable)
                card |= self._allowed({terms[n]: x for n, x in sorted(solver.solution().items())})
        return cards

    def _allowed(self, points: Points) -> Iterator[tuple[Term, float]]:
        return ((t, x) for t, x in points.items() if not t[0] or self.entries[t].direction * x >= 0)
