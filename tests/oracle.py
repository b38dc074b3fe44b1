"""Rough sets by brute force, straight from the definitions. Shares no code with the package.

A table is a list of dicts. The decision is the key "d", and None is a value like any other.
"""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations


def conditions(rows):
    return sorted(name for name in rows[0] if name != "d")


def granules(rows, columns):
    found = defaultdict(list)
    for row in rows:
        found[tuple(row[name] for name in columns)].append(row)
    return list(found.values())


def labels(granule):
    return Counter(row["d"] for row in granule)


def positive(rows, columns):
    return sum(len(granule) for granule in granules(rows, columns) if len(labels(granule)) == 1)


def votes(rows, columns):
    return sum(max(labels(granule).values()) for granule in granules(rows, columns))


def boundary(rows, columns):
    return [row for g in granules(rows, columns) if len(labels(g)) > 1 for row in g]


def entropy(rows, columns):
    """The decision's conditional entropy, in bits."""
    return -sum(
        count / len(rows) * math.log2(count / len(granule))
        for granule in granules(rows, columns)
        for count in labels(granule).values()
    )


def subsets(names):
    return [set(chosen) for size in range(len(names) + 1) for chosen in combinations(names, size)]


def reducts(rows):
    names = conditions(rows)
    enough = [s for s in subsets(names) if positive(rows, s) == positive(rows, names)]
    return [s for s in enough if not any(other < s for other in enough)]


def kept_counts(rows, columns, method):
    """The counts that a forward method promises to keep."""
    if method in ("gain", "entropy"):
        return positive(rows, columns), votes(rows, columns)
    return (positive(rows, columns),)


def forward_order(rows, method, keep=()):
    order, names = list(keep), conditions(rows)
    while kept_counts(rows, order, method) != kept_counts(rows, names, method):
        mixed = boundary(rows, order)
        before = len(granules(mixed, order))
        added = {name: len(granules(mixed, [*order, name])) - before for name in names}
        added = {name: more + (not order) for name, more in added.items() if more}
        new = {name: positive(mixed, [*order, name]) for name in added}
        fall = {name: entropy(rows, order) - entropy(rows, [*order, name]) for name in added}
        if method == "rslrs" and any(new.values()):
            score = {name: Fraction(new[name], added[name]) for name in added}
        elif method == "quickreduct" and any(new.values()):
            score = new
        elif method == "entropy":
            score = fall
        else:
            score = {name: fall[name] / added[name] for name in added}
        tied = [name for name in added if score[name] >= max(score.values()) - 1e-10]
        order.append(min(tied, key=lambda name: (added[name], name)))
    return order
