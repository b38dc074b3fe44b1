"""Grows a tree in each run, and lets the folds choose how far to prune it and to shrink its rates.

    for each floor, from high to low:
        take every split that gains more than the floor
        for each price of a leaf and each shrinkage, find the held-out loss of the pruned trees
        stop if the smallest price is clearly not the best

So a noisy table never pays for the deep nodes that pruning would cut off.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from roughsql.constants import LEAF_PRICE, PRICES, READABLE, SHRINKAGES, SIGNAL
from roughsql.learn.criteria import Sums
from roughsql.learn.limits import Limits
from roughsql.learn.loss import Estimate
from roughsql.learn.sample import Sample
from roughsql.learn.tree.growth import Growth
from roughsql.learn.tree.nodes import GrownNode
from roughsql.learn.validation import Learnt, choices, gain_of
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.selection import Curve, Guess, pooled
from roughsql.table.runs import Run, distinct

FLOORS = PRICES[PRICES.index(8) :: 2]
"""Speed only: each costs a few statements, and spares the nodes below it."""


@dataclass(frozen=True)
class Pruned:
    root: GrownNode
    inner: Collection[GrownNode]
    """The nodes whose splits are kept."""
    shrinkage: float
    gains: Mapping[int, float]
    """The nats that each of its columns gains."""

    @property
    def leaves(self) -> int:
        return len(self.inner) + 1


def learn_tree(
    sample: Sample, runs: Sequence[Run], limits: Limits, eager: bool = False
) -> Learnt[Pruned]:
    if len(fewer := distinct(runs)) < len(runs):
        learnt = learn_tree(sample, fewer, limits, eager)
        return replace(learnt, models=[*learnt.models, learnt.model])
    with closing(Growth(sample, runs, limits, eager)) as growth:
        guess = sum(_loss(growth, x, x.held_out) / _nat(x) for x in growth.roots)
        for floor in (*FLOORS, 0.0):
            growth.grow(floor)
            prices = PRICES if eager or not growth.frontier else PRICES[: PRICES.index(floor) + 1]
            kept = [_prunings(growth, root, prices, limits.max_rules) for root in growth.roots]
            trees = list(zip(growth.roots, kept, strict=True))
            by_shrinkage = {m: [_curve(growth, m, *tree) for tree in trees] for m in SHRINKAGES}
            shrinkage = max(SHRINKAGES, key=lambda m: round(max(pooled(by_shrinkage[m])), 6))
            curves = by_shrinkage[shrinkage]
            is_capped = all(len(own[-1]) + 1 == limits.max_rules for own in kept)
            is_past_the_best = max(pooled(curves)) - pooled(curves)[-1] > SIGNAL
            is_clean = shrinkage < SHRINKAGES[0]  # Held-out rows bear out even small leaves.
            if not growth.frontier or is_capped or (is_past_the_best and not is_clean):
                break
        chosen, curve = (
            choices(runs, _less_leaves(runs, curves, kept, guess), Guess(guess)),
            pooled(curves),
        )
        gain = gain_of(runs, curves, chosen)
        if not sample.table.numeric:
            chosen = list(map(_with_fewer_ties, chosen, kept))
        # The folds can't test a rare rule, so a clean table's tree stays whole unless that hurts.
        if not runs[0].test or (is_clean and growth.is_pure and max(curve) >= SIGNAL):
            shrinkage = min(SHRINKAGES)
            chosen = [len(prices) - 1] * len(runs) if curve[-1] >= max(curve) - SIGNAL else chosen
        models = [
            Pruned(root, own[place], shrinkage, _gains(root, own[place]))
            for (root, own), place in zip(trees, chosen, strict=True)
        ]
        gain = max(gain, gain_of(runs, curves, chosen))
        gain *= bool(runs[-1].test or models[-1].inner or gain >= SIGNAL)  # A fold may answer.
        learnt = Learnt(models, _predictions(growth, models), max(gain, 0.0))
        return learnt.checked(runs, [sum(tree.gains.values()) for tree in models])


def _less_leaves(
    runs: Sequence[Run],
    curves: Sequence[Curve],
    kept: Sequence[Sequence[set[GrownNode]]],
    guess: float,
) -> list[Curve]:
    """What each candidate is worth, once its fold has paid its part of the price of its leaves.
    Like chance itself, the price falls with the loss that is left."""
    left = 1 - max(pooled(curves)) / (guess or 1)
    prices = (LEAF_PRICE * left * len(run.test) / len(run.train | run.test) for run in runs)
    return [
        [gain - price * len(inner) for gain, inner in zip(curve, own, strict=True)]
        for price, curve, own in zip(prices, curves, kept, strict=True)
    ]


def _with_fewer_ties(place: int, prunings: Sequence[set[GrownNode]]) -> int:
    """A tree at down to half the price has about the same log loss, and ranks rows better."""
    lower = range(place + 1, min(place + 3, len(prunings))) if place else ()
    return max([place, *(other for other in lower if len(prunings[other]) < READABLE)])


def _nat(node: GrownNode) -> float:
    """The loss that makes one nat among the node's rows."""
    return node.criterion.dispersion if node.criterion else 1.0


def _loss(growth: Growth, node: GrownNode, sums: Sums) -> float:
    """Of some rows, if all get the node's own estimate."""
    return growth.loss.of(sums, growth.loss.estimate(node.training, None, 0.0))


def _prunings(
    growth: Growth, root: GrownNode, prices: Sequence[float], most: int | None
) -> list[set[GrownNode]]:
    """For each price, the inner nodes of the subtree that gains most, less its leaves' price."""
    # Nats are those of the noise that is left in the leaves, not of the variance at the root, where
    # a few huge groups would drown all other differences. Nor may a split gain more than its own
    # node's noise allows.
    leaves = sum(_loss(growth, x, x.training) for x in root.walk() if not x.children)
    noise = _nat(root) * min(leaves / (_loss(growth, root, root.training) or 1), 1)
    inner_nodes = ((node, node.split) for node in root.walk() if node.children and node.split)
    gains = {x: split.gain * min(_nat(x) / max(noise, 1e-300), 1) for x, split in inner_nodes}
    prunings = []
    for price in prices:
        profit: dict[GrownNode, float] = {}
        for node in reversed(gains):
            below = sum(profit.get(child, 0.0) for child in node.children)
            profit[node] = max(0.0, gains[node] - price + below)
        inner: set[GrownNode] = set()
        for node in gains:
            if profit[node] > 0 and (node is root or node.parent in inner):
                inner.add(node)
        prunings.append(inner if most is None else _capped(inner, gains, most))
    return prunings


def _capped(inner: set[GrownNode], gains: Mapping[GrownNode, float], leaves: int) -> set[GrownNode]:
    """Undo the weakest split into two leaves, again and again."""

    def is_twig(node: GrownNode) -> bool:
        return inner.isdisjoint(node.children)

    twigs = [(gains[node], node.id, node) for node in inner if is_twig(node)]
    heapq.heapify(twigs)
    while len(inner) >= leaves:
        *_, node = heapq.heappop(twigs)
        inner.remove(node)
        if node.parent and is_twig(node.parent):
            heapq.heappush(twigs, (gains[node.parent], node.parent.id, node.parent))
    return inner


def _gains(root: GrownNode, inner: Collection[GrownNode]) -> dict[int, float]:
    """A split keeps two thirds of its gain. The rest is owed to the columns above it."""
    gains: dict[int, float] = defaultdict(float)
    for node in root.walk():
        if node in inner and node.split:
            gain, above = (
                max(node.split.gain, 0.0) * _nat(node) / _nat(root),
                sorted(node.tested - {node.split.column}),
            )
            gains[node.split.column] += gain * (2 / 3 if above else 1)
            for column in above:
                gains[column] += gain / 3 / len(above)
    return dict(gains)


def _curve(
    growth: Growth, shrinkage: float, root: GrownNode, prunings: Sequence[set[GrownNode]]
) -> Curve:
    estimates = _estimates(growth, root, set().union(*prunings), shrinkage)
    loss = {
        node: growth.loss.of(node.held_out, rates) / _nat(root) for node, rates in estimates.items()
    }
    gains = {
        node: loss[node] - sum(loss[child] for child in node.children)
        for node in loss
        if node.children and node.children[0] in loss
    }
    return [sum(gain for node, gain in gains.items() if node in inner) for inner in prunings]


def _estimates(
    growth: Growth, root: GrownNode, inner: Collection[GrownNode], shrinkage: float
) -> dict[GrownNode, Estimate]:
    estimates, nodes = {root: growth.loss.estimate(root.training, None, shrinkage)}, [root]
    for node in nodes:
        for child in node.children if node in inner else ():
            estimates[child] = growth.loss.estimate(child.training, estimates[node], shrinkage)
            nodes.append(child)
    return estimates


def _predictions(growth: Growth, trees: Sequence[Pruned]) -> list[Prediction]:
    predicted: dict[GrownNode | None, tuple[float, ...]] = {}
    outcome = growth.sample.outcome
    moments = growth.moments() if outcome.numeric else {}

    def predict(node: GrownNode, estimate: Estimate) -> tuple[float, ...]:
        first, *others = growth.loss.predicted(estimate)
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
