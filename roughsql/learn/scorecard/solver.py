"""Least squares that takes its variables one at a time: Cholesky's method, with free pivots.

Rules overlap, and many say the same. So each is judged by what it adds to those already taken, and
all get their points together.
"""

import math
from collections.abc import Sequence
from operator import mul

Matrix = Sequence[Sequence[float]]


class Solver:
    """Minimises ½ xᵀ A x − bᵀ x over the variables that have been taken."""

    def __init__(self, matrix: Matrix, gradients: Sequence[float]) -> None:
        self._matrix, self.taken = matrix, list[int]()
        self._gradients = list(gradients)
        self._curvatures = [row[place] for place, row in enumerate(matrix)]
        """With the gradients: of the part of each variable that earlier ones can't express."""
        self._factor: list[list[float]] = [[] for _ in matrix]
        self._left = list(range(len(matrix)))

    def step(self, variable: int, largest: float = math.inf) -> float:
        """Newton's step along that part, bent so that it stays below `largest`."""
        gradient = self._gradients[variable]
        return gradient / (self._curvatures[variable] + abs(gradient) / largest)

    def gain(self, variable: int, largest: float = math.inf) -> float:
        return self.step(variable, largest) * self._gradients[variable] / 2

    def take(self, variable: int) -> None:
        self._left.remove(variable)
        self.taken.append(variable)
        row, own = self._matrix[variable], self._factor[variable]
        root = math.sqrt(self._curvatures[variable])
        pull = self._gradients[variable] / root
        for other in self._left:
            share = (row[other] - sum(map(mul, own, self._factor[other]))) / root
            self._factor[other].append(share)
            self._gradients[other] -= share * pull
            left = self._curvatures[other] - share * share
            self._curvatures[other] = max(left, self._matrix[other][other] * 1e-12)

    def solution(self, largest: float = math.inf) -> dict[int, float]:
        """By back substitution."""
        owed, found = [0.0] * len(self.taken), {}
        for variable in reversed(self.taken):
            later = owed.pop() / math.sqrt(self._curvatures[variable])
            found[variable] = value = self.step(variable, largest) - later
            owed = [
                x + value * share for x, share in zip(owed, self._factor[variable], strict=True)
            ]
        return found
