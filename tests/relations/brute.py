"""Tolerance, dominance and rules by comparing all pairs of rows. Shares no code with the package.

A table is a list of dicts with the decision "d". None is a missing value.
"""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

import oracle
from hypothesis import strategies as st
from tables import arrow


@dataclass
class Case:
    rows: list
    relation: str
    ways: dict = field(default_factory=dict)
    order: tuple = ()
    consistency: float = 0

    @property
    def names(self):
        return oracle.conditions(self.rows)

    @property
    def labels(self):
        return list(self.order) or sorted({row["d"] for row in self.rows})

    @property
    def table(self):
        return arrow([{"id": place} | row for place, row in enumerate(self.rows)])

    @property
    def options(self):
        options = {"decision": "d", "columns": self.names, "relation": self.relation}
        if self.relation == "dominance":
            options |= {"monotone": self.ways, "label_order": self.order}
            options |= {"consistency": self.consistency}
        return options

    def related(self, x, columns):
        """K(x), as places."""

        def matches(one, other):
            if self.relation == "equal":
                return one == other
            anything = ("*", None) if self.relation == "tolerance" else ("*",)
            return one in ("*", None) or other in anything or one == other

        rows = enumerate(self.rows)
        return {n for n, y in rows if all(matches(x[name], y[name]) for name in columns)}

    def dominates(self, x, y, columns):
        tests = {"up": lambda a, b: a >= b, "down": lambda a, b: a <= b, None: lambda a, b: a == b}
        return all(tests[self.ways.get(name)](x[name], y[name]) for name in columns)

    def members(self, label, direction=None):
        labels, place = self.labels, self.labels.index(label)
        own = {None: [label], "at least": labels[place:], "at most": labels[: place + 1]}[direction]
        return {n for n, row in enumerate(self.rows) if row["d"] in own}

    def targets(self):
        if self.relation != "dominance":
            return [(label, None) for label in self.labels]
        ups = [(label, "at least") for label in self.labels[:0:-1]]
        return ups + [(label, "at most") for label in self.labels[:-1]]

    def slack(self, label, direction):
        outside = len(self.rows) - len(self.members(label, direction))
        return Fraction(str(self.consistency)) * outside

    def lower(self, label, direction=None, columns=None):
        columns = self.names if columns is None else columns
        rows, own = self.rows, self.members(label, direction)
        if direction is None:
            return {n for n in own if self.related(rows[n], columns) <= own}

        def against(x):
            others = (y for n, y in enumerate(rows) if n not in own)
            pairs = ((y, x) if direction == "at least" else (x, y) for y in others)
            return sum(self.dominates(*pair, columns) for pair in pairs)

        return {n for n in own if against(rows[n]) <= self.slack(label, direction)}

    def upper(self, label, direction=None):
        every, own = set(range(len(self.rows))), self.members(label, direction)
        if direction is None:
            return {n for n in every if self.related(self.rows[n], self.names) & own}
        step, opposite = (-1, "at most") if direction == "at least" else (1, "at least")
        return every - self.lower(self.labels[self.labels.index(label) + step], opposite)

    def concept(self, label, direction, possible):
        """The rows that the rules of a label or a union describe."""
        if direction is not None:
            return self.upper(label, direction) if possible else self.lower(label, direction)
        seeds = self.members(label) if possible else self.lower(label)
        return set().union(*(self.related(self.rows[n], self.names) for n in seeds))

    def positive(self, columns=None):
        found = set(range(len(self.rows)))
        for target in self.targets():
            found -= self.members(*target) - self.lower(*target, columns)
        return found

    def reducts(self):
        goal = self.positive()
        enough = [some for some in oracle.subsets(self.names) if self.positive(some) == goal]
        found = [sorted(some) for some in enough if not any(other < some for other in enough)]
        return sorted(found, key=lambda reduct: (len(reduct), reduct))


@st.composite
def cases(draw, relation, most_rows=14, domains=None):
    """No column is constant, and each has a known value."""
    count = draw(st.integers(5, most_rows))
    domains = domains or [[0, 1], [-3, 2.5, 40, 41], ["a", "b", "c"]]
    if relation != "dominance":
        domains = [*domains, [0, 1, 2, None], ["a", "b", "b", "*", None], ["a", "b", "c", "c", "*"]]

    def column(values):
        cells = st.lists(st.sampled_from(values), min_size=count, max_size=count)
        return draw(cells.filter(lambda drawn: len(set(drawn) - {None, "*"}) > 1))

    columns = {
        f"a{j}": column(draw(st.sampled_from(domains))) for j in range(draw(st.integers(2, 5)))
    }
    labels = column("pqrst"[: draw(st.integers(2, 5))])
    rows = [
        dict(zip([*columns, "d"], x, strict=True))
        for x in zip(*columns.values(), labels, strict=True)
    ]
    rows += draw(st.lists(st.sampled_from(rows), max_size=3))
    if relation != "dominance":
        return Case(rows, relation)
    numbers = [name for name, cells in columns.items() if not isinstance(cells[0], str)]
    if not numbers:
        rows = [row | {"a0": ord(row["a0"])} for row in rows]
    first, *rest = numbers or ["a0"]
    ways = {name: draw(st.sampled_from(["up", "down", None])) for name in rest}
    ways = {first: draw(st.sampled_from(["up", "down"]))} | {x: y for x, y in ways.items() if y}
    order = tuple(draw(st.permutations(sorted(set(labels)))))
    return Case(rows, relation, ways, order, draw(st.sampled_from([0, 0, 0.2])))


def meets(condition, row):
    cell = row[condition.column]
    if cell is None:
        return condition.missing
    if condition.interval:
        return condition.interval[0] < cell <= condition.interval[1]
    return cell in condition.values


def covered(conditions, rows):
    return {n for n, row in enumerate(rows) if all(meets(x, row) for x in conditions)}


def classify(rules, rows, row, order=()):
    """The label that LERS's votes give `row`, or under dominance its two bounds as well."""
    sizes = Counter(x["d"] for x in rows)
    met = [rule for rule in rules if covered(rule.conditions, [row])]
    votes, bounds = Counter(), ()
    if order:
        low = max((order.index(x.label) for x in met if x.direction == "at least"), default=0)
        high = min(
            (order.index(x.label) for x in met if x.direction == "at most"), default=len(order) - 1
        )
        votes, bounds = (
            {x: sizes[x] for x in order[min(low, high) : max(low, high) + 1]},
            (low, high),
        )
    for rule in () if order else met or rules:
        right = sum(rows[n]["d"] == rule.label for n in covered(rule.conditions, rows))
        votes[rule.label] += right * sum(meets(x, row) for x in rule.conditions)
    winner = max(sorted(sizes), key=lambda label: (votes.get(label, 0), sizes[label]))
    return winner, *(order[bound] for bound in bounds)
