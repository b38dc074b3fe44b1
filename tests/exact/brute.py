"""The exact answers by trying every subset."""

import random
from itertools import permutations

import oracle


def reducts(rows, keep=()):
    """Sorted lists, by size and then by name."""
    names = oracle.conditions(rows)
    goal = oracle.positive(rows, names)
    enough = [s for s in oracle.subsets(names) if s >= set(keep)]
    enough = [s for s in enough if oracle.positive(rows, s) == goal]
    found = [sorted(s) for s in enough if not any(other < s for other in enough)]
    return sorted(found, key=lambda reduct: (len(reduct), reduct))


def granules(rows, columns):
    return len(oracle.granules(rows, columns))


def cost(prices, columns):
    """The best order in which to buy the tests."""

    def paid(order):
        groups = [prices[name].get("group") for name in order]
        return sum(
            prices[name]["discount_cost" if group and group in groups[:place] else "cost"]
            for place, (name, group) in enumerate(zip(order, groups, strict=True))
        )

    return min(map(paid, permutations(columns)))


def random_rows(seed, count, columns, values=3, labels=2):
    """Uniform cells and labels, so there are many reducts and none is easy to guess."""
    rng = random.Random(seed)
    return [
        {f"a{j:02}": rng.randrange(values) for j in range(columns)}
        | {"d": "pqrst"[rng.randrange(labels)]}
        for _ in range(count)
    ]


def is_reduct(rows, columns):
    goal = oracle.positive(rows, oracle.conditions(rows))
    shorter = (oracle.positive(rows, set(columns) - {name}) for name in columns)
    return oracle.positive(rows, columns) == goal and all(count < goal for count in shorter)
