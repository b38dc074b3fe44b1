"""The neighborhood definitions, row by row in exact arithmetic, and tables to try them on."""

import itertools
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import networkx as nx
import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from roughsql.deadline import Deadline
from roughsql.learn.methods import METHODS
from roughsql.options import Searching
from roughsql.rough.neighborhood_search.reduct import model_of
from roughsql.rough.neighborhoods.space import Space

MODELS = ("nrs", "vpnrs", "maxnrs", "nmcbrs")


def build_model(method, space, delta, beta=None):
    return model_of(METHODS[method].given(Searching(delta=delta, beta=beta)), space, Deadline())


def quick(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


@dataclass(frozen=True)
class Table:
    """Staging are whole numbers, text or None."""

    cells: tuple[tuple, ...]
    labels: tuple[int, ...]

    @property
    def rows(self):
        return range(len(self.labels))

    @property
    def columns(self):
        return tuple(range(len(self.cells[0])))

    @property
    def names(self):
        return tuple("abcdefghij"[: len(self.columns)])

    @cache  # noqa: B019
    def scaled(self, row, column):
        cell = self.cells[row][column]
        if not isinstance(cell, int):
            return cell
        present = [cells[column] for cells in self.cells if cells[column] is not None]
        return Fraction(cell - min(present), max(present) - min(present) or 1)

    def distance(self, x, y, columns):
        pairs = [(self.scaled(x, column), self.scaled(y, column)) for column in columns]
        numbers = [(a, b) for a, b in pairs if isinstance(a, Fraction) and isinstance(b, Fraction)]
        return sum((a - b) ** 2 if (a, b) in numbers else a != b for a, b in pairs)

    @cache  # noqa: B019
    def neighborhoods(self, columns, delta):
        limit = Fraction(str(delta)) ** 2
        return [{y for y in self.rows if self.distance(x, y, columns) <= limit} for x in self.rows]

    def blocks(self, columns, delta):
        around = self.neighborhoods(tuple(columns), delta)
        graph = nx.Graph({x: around[x] - {x} for x in self.rows})
        return [set(clique) for clique in nx.find_cliques(graph)]

    def upper(self, method, columns, delta, beta=Fraction(9, 10)):
        """For each row, whether it is positive, and the labels whose upper approximation has it."""
        blocks = self.blocks(columns, delta) if method == "nmcbrs" else None
        for row, around in enumerate(self.neighborhoods(tuple(columns), delta)):
            own, votes = self.labels[row], Counter(self.labels[y] for y in around)
            if method == "nrs":
                yield len(votes) == 1, set(votes)
            elif method == "vpnrs":
                likely = {label for label in votes if votes[label] > (1 - beta) * len(around)}
                yield votes[own] >= beta * len(around), likely | {own}
            elif method == "maxnrs":
                ahead = {label for label in votes if votes[label] > votes[own]}
                yield not ahead, ahead | {own}
            else:
                size = max(len(block) for block in blocks if row in block)
                largest = [
                    {self.labels[y] for y in b} for b in blocks if row in b and len(b) == size
                ]
                yield (True, {own}) if {own} in largest else (False, set().union(*largest))

    def count(self, method, columns, delta, beta=Fraction(9, 10)):
        return sum(p for p, _ in self.upper(method, sorted(columns), delta, beta)) if columns else 0

    def subsets(self):
        sizes = range(1, len(self.columns) + 1)
        return [s for size in sizes for s in itertools.combinations(self.columns, size)]

    def space(self):
        """One point a row."""
        codes = {None: -2, "x": 0, "y": 1, "z": 2}
        cells = [[self.scaled(row, column) for column in self.columns] for row in self.rows]
        numbers = [[c if isinstance(c, Fraction) else codes[c] for c in row] for row in cells]
        return points(np.array(numbers, float), self.labels, self.names)

    def frame(self):
        columns = {name: [row[c] for row in self.cells] for c, name in enumerate(self.names)}
        return {**columns, "label": [f"L{label}" for label in self.labels]}


def points(coordinates, labels, names=None):
    coordinates = np.asarray(coordinates, float)
    names = names or tuple(f"c{column:02}" for column in range(coordinates.shape[1]))
    codes = np.unique(labels, return_inverse=True)[1]
    return Space(tuple(names), coordinates, codes, np.ones(len(codes), np.int64))


@st.composite
def tables(draw, most_rows=16, most_columns=4):
    numbers = st.integers(0, 10)
    kinds = [
        numbers,
        numbers,
        st.integers(0, 4),
        st.none() | numbers,
        st.sampled_from([*"xyz", None]),
    ]
    columns = draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=most_columns))
    row = st.tuples(st.tuples(*columns), st.integers(0, 2))
    rows = draw(st.lists(row, min_size=4, max_size=most_rows))
    rows += draw(st.lists(st.sampled_from(rows), max_size=4))
    rows += [(draw(st.tuples(*columns)), label) for label in (0, 1)]
    return Table(*zip(*rows, strict=True))


deltas = st.sampled_from([0, 0.1, 0.2, 0.25, 0.3, 0.5, 0.7, 1, 1.2])
