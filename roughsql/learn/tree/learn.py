"""Grows a tree in each run, and lets the folds choose how far to prune it and to shrink its rates.

    for each floor, from high to low:
        take every split that gains more than the floor
        for each price of a leaf and each shrinkage, find the held-out loss of the pruned trees
        stop if the smallest price is clearly not the best

So a noisy table never pays for the deep nodes that pruning would cut off.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from roughsql.learn.binned import Binned, Run
from roughsql.learn.impurity import Estimate, Sums
from roughsql.learn.limits import Limits
from roughsql.learn.tree.growth import Growth
from roughsql.learn.tree.nodes import Node
from roughsql.learn.validation import (
    SIGNAL,
    Curve,
    Learnt,
    answering_run,
    choices,
    distinct,
    pooled,
    smallest_within,
    worth_fitting,
)
from roughsql.models.metrics.predictions import Prediction

PRICES = (float("inf"), 200, 100, 50, 32, 22, 15, 11, 8, 6, 4.5, 3.3, 2.4, 1.7, 1.1, 0.7, 0.3, 0)
"""The nats that a leaf must gain. The first leaves only the root."""
FLOORS = (8, 4.5, 2.4, 1.1, 0.3, 0)
SHRINKAGES = (8.0, 2.0, 32.0, 0.5, 100.0)
"""Rows like its parent's that a node's rates count. A tie goes to the first."""
DOUBLING = 0.01
"""Twice the leaves aren't worth reading unless they add this share to the fall in held-out loss."""
CLEAN = 2.0
"""Where held-out rows want no more shrinkage than this, even a leaf of two rows is believed."""
READABLE = 25
"""A noisy table's tree gets more leaves than this only if held-out loss asks for them."""
UNTESTED = PRICES.index(0.3), 0.5
"""The price and shrinkage of a table too short to hold rows out: nearly every split is kept."""


@dataclass(frozen=True)
class Pruned:
    root: Node
    inner: Collection[Node]
    """The nodes whose splits are kept."""
    shrinkage: float
    gains: Mapping[int, float]
    """The nats that each of its columns gains."""

    @property
    def leaves(self) -> int:
        return len(self.inner) + 1


def learn_tree(
    binned: Binned, runs: Sequence[Run], limits: Limits, eager: bool = False
) -> Learnt[Pruned]:
    if len(fewer := distinct(runs)) < len(runs):
        learnt = learn_tree(binned, fewer, limits, eager)
        return replace(learnt, models=[*learnt.models, learnt.model])
    least, folds = worth_fitting(binned.table), sum(bool(run.test) for run in runs) or 1
    with closing(Growth(binned, runs, limits, eager)) as growth:
        for floor in FLOORS:
            growth.grow(floor)
            prices = PRICES if eager or not growth.frontier else PRICES[: PRICES.index(floor) + 1]
            kept = [_prunings(growth, root, prices, limits.max_rules) for root in growth.roots]
            curves = {m: [*map(partial(_curve, growth, m), growth.roots, kept)] for m in SHRINKAGES}
            shrinkage = max(SHRINKAGES, key=lambda m: round(max(pooled(curves[m])), 6))
            curve = pooled(curves[shrinkage])
            leaves = [[len(inner) + 1 for inner in own] for own in kept]
            if not runs[-1].test:  # It is the answer that will be read.
                leaves = leaves[-1:] * len(runs)
            guesses = [_guessing(growth, root, root.held_out) for root in growth.roots]
            prices_of = partial(_reading_prices, binned.outcome.numeric, folds)
            worths = [
                _less_reading(own, sizes, *prices_of(max(own), guessing))
                for own, sizes, guessing in zip(curves[shrinkage], leaves, guesses, strict=True)
            ]
            is_capped = all(len(own[-1]) + 1 == limits.max_rules for own in kept)
            if not growth.frontier or is_capped or _is_past_the_best(pooled(worths)):
                break
        # A clean table's tree stays whole unless pruning helps: the folds can't test a rare rule.
        is_clean = shrinkage <= CLEAN and growth.is_pure
        is_whole = is_clean and curve[-1] >= max(max(curve) - SIGNAL, SIGNAL)
        sizes = choices(runs, worths, partial(smallest_within, share=1e-12, least=least))
        sizes = [len(curve) - 1] * len(runs) if is_whole else sizes
        if not binned.outcome.numeric:
            sizes = [_one_more(own, size, shrinkage) for own, size in zip(kept, sizes, strict=True)]
        if is_clean:  # A pure leaf of one row then keeps its own label.
            shrinkage = min(SHRINKAGES)
        if not any(run.test for run in runs):
            sizes, shrinkage = [min(UNTESTED[0], len(prices) - 1)] * len(runs), UNTESTED[1]
        is_guess = not (runs[-1].test or kept[-1][sizes[-1]]) and max(curve) < SIGNAL
        trees = [
            Pruned(root, inner, shrinkage, _gains(growth, root, inner))
            for root, own, size in zip(growth.roots, kept, sizes, strict=True)
            for inner in [own[0 if is_guess else size]]
        ]
        largest = max(sizes) if runs[-1].test else sizes[-1]
        fall = max(curve[: largest + 1]) if any(tree.inner for tree in trees) else 0.0
        gains = [sum(tree.gains.values()) for tree in trees]
        learnt = Learnt(trees, _predictions(growth, trees), fall)
        return learnt.answered_by(answering_run(runs, gains, fall))


def _reading_prices(numeric: bool, folds: int, best: float, guessing: float) -> tuple[float, float]:
    """What twice the leaves must add to one fold's `best` fall: up to READABLE, and beyond.

    A few need add only their share of the loss that is left, so that a huge effect hides no small
    one. More must also beat chance. So must any for a number, which gains no ranking from them.
    """
    left = max(guessing - best, 0.0)
    # A number's losses are in units of its whole variance, and chance is in what is left.
    chance = SIGNAL / folds * (left / (guessing or 1) if numeric else 1)
    return max(DOUBLING * min(best, left), numeric * chance / 2), max(DOUBLING * best, 2 * chance)


def _less_reading(curve: Curve, leaves: Sequence[int], few: float, many: float) -> Curve:
    """What each size is worth, once its leaves have been paid for."""

    def price(leaves: int) -> float:
        return few * math.log2(min(leaves, READABLE)) + many * math.log2(max(leaves / READABLE, 1))

    return [x - price(size) for x, size in zip(curve, leaves, strict=True)]


def _guessing(growth: Growth, node: Node, rows: Sums) -> float:
    """The loss of these rows, if all get the node's own estimate."""
    guess = growth.impurity.estimate(node.training, None, 0.0)
    return growth.impurity.loss(rows, guess, growth.roots[node.run].training)


def _one_more(prunings: Sequence[set[Node]], size: int, shrinkage: float) -> int:
    """The next price is as good in log loss, and its tree has fewer ties, so it ranks better."""
    larger = min(size + 1, len(prunings) - 1)
    return larger if size and (shrinkage <= CLEAN or len(prunings[larger]) < READABLE) else size


def _is_past_the_best(curve: Curve) -> bool:
    """Whether the smallest price has lost more than chance would."""
    return max(curve) - curve[-1] > SIGNAL


def _prunings(
    growth: Growth, root: Node, prices: Sequence[float], most: int | None
) -> list[set[Node]]:
    """For each price, the inner nodes of the subtree that gains most, less its leaves' price."""
    # Nats are those of the noise that is left in the leaves, not of the variance at the root, where
    # a few huge groups would drown all other differences. Nor may a split gain more than its own
    # node's noise allows.
    leaves = sum(_guessing(growth, x, x.training) for x in root.walk() if not x.children)
    left = min(leaves / (_guessing(growth, root, root.training) or 1), 1) or 1e-12
    inner_nodes = ((node, node.split) for node in root.walk() if node.children and node.split)
    gains = {node: min(growth.gain(node) / left, split.gain) for node, split in inner_nodes}
    prunings = []
    for price in prices:
        profit: dict[Node, float] = {}
        for node in reversed(gains):
            below = sum(profit.get(child, 0.0) for child in node.children)
            profit[node] = max(0.0, gains[node] - price + below)
        inner: set[Node] = set()
        for node in gains:
            if profit[node] > 0 and (node is root or node.parent in inner):
                inner.add(node)
        prunings.append(inner if most is None else _capped(inner, gains, most))
    return prunings


def _capped(inner: set[Node], gains: Mapping[Node, float], leaves: int) -> set[Node]:
    """Undo the weakest split into two leaves, again and again."""

    def is_twig(node: Node) -> bool:
        return inner.isdisjoint(node.children)

    twigs = [(gains[node], node.id, node) for node in inner if is_twig(node)]
    heapq.heapify(twigs)
    while len(inner) >= leaves:
        *_, node = heapq.heappop(twigs)
        inner.remove(node)
        if node.parent and is_twig(node.parent):
            heapq.heappush(twigs, (gains[node.parent], node.parent.id, node.parent))
    return inner


def _gains(growth: Growth, root: Node, inner: Collection[Node]) -> dict[int, float]:
    """A split keeps two thirds of its gain. The rest is owed to the columns above it."""
    gains: dict[int, float] = defaultdict(float)
    for node in root.walk():
        if node in inner and node.split:
            gain, above = max(growth.gain(node), 0.0), sorted(node.tested - {node.split.column})
            gains[node.split.column] += gain * (2 / 3 if above else 1)
            for column in above:
                gains[column] += gain / 3 / len(above)
    return dict(gains)


def _curve(growth: Growth, shrinkage: float, root: Node, prunings: Sequence[set[Node]]) -> Curve:
    estimates = _estimates(growth, root, set().union(*prunings), shrinkage)
    loss = {
        node: growth.impurity.loss(node.held_out, rates, root.training)
        for node, rates in estimates.items()
    }
    falls = {
        node: loss[node] - sum(loss[child] for child in node.children)
        for node in loss
        if node.children and node.children[0] in loss
    }
    return [sum(fall for node, fall in falls.items() if node in inner) for inner in prunings]


def _estimates(
    growth: Growth, root: Node, inner: Collection[Node], shrinkage: float
) -> dict[Node, Estimate]:
    estimates, nodes = {root: growth.impurity.estimate(root.training, None, shrinkage)}, [root]
    for node in nodes:
        for child in node.children if node in inner else ():
            estimates[child] = growth.impurity.estimate(child.training, estimates[node], shrinkage)
            nodes.append(child)
    return estimates


def _predictions(growth: Growth, trees: Sequence[Pruned]) -> list[Prediction]:
    predicted: dict[Node | None, tuple[float, ...]] = {}
    outcome = growth.binned.outcome
    moments = growth.moments() if outcome.numeric else {}

    def predict(node: Node, estimate: Estimate) -> tuple[float, ...]:
        first, *others = growth.impurity.predict(estimate)
        move = moments[node].less(first - outcome.center).correction if moments else 0.0
        return (first + move, *others)

    for tree in trees:
        estimates = _estimates(growth, tree.root, tree.inner, tree.shrinkage)
        for node in tree.root.walk():
            is_kept = node in estimates
            predicted[node] = predict(node, estimates[node]) if is_kept else predicted[node.parent]
    nodes = growth.nodes
    return [
        outcome.prediction(nodes[leaf].run, predicted[nodes[leaf]], y, w)
        for leaf, y, w in growth.held_out()
    ]
