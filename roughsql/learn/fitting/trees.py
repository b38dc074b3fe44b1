"""The default tree: learnt on the sample, then counted on all rows."""

from collections.abc import Mapping, Sequence

from roughsql.learn.census import Census, Count
from roughsql.learn.limits import Limits
from roughsql.learn.reducts import FoldReducts, has_granules
from roughsql.learn.sample import Sample
from roughsql.learn.tree.learn import Pruned, learn_tree
from roughsql.learn.validation import Learnt, first_as_good
from roughsql.models.metrics.selection import clear_from
from roughsql.models.tree.node import Node, number_nodes
from roughsql.table.binning import Binning
from roughsql.table.concepts.counts import Counts
from roughsql.table.runs import Run


def best_tree(
    sample: Sample, runs: Sequence[Run], limits: Limits, binning: Binning
) -> Learnt[Pruned]:
    """Nodes that choose for themselves miss a parity rule, in which no one column gains anything.

    So a tree that errs has rivals: eager trees on the columns of a reduct, where those might win.
    """
    trees = [learn_tree(sample, runs, limits)]
    if not sample.table.numeric and all(x.label == x.actual for x in trees[0].predictions):
        return trees[0]
    every = {column for run in runs for column in run.columns}
    reducts = FoldReducts(sample, [run.on(every) for run in runs], binning)
    if len(reducts.runs) < len(runs) or not runs[0].test:
        return trees[0]
    options = [reducts.helping() if reducts.gain > trees[0].gain else None]
    options += [reducts.exact()] if has_granules(sample) else []
    for chosen in dict.fromkeys(tuple(option) for option in options if option):
        allowed = [a.on(set(a.columns) & set(b.columns)) for a, b in zip(runs, chosen, strict=True)]
        rival = learn_tree(sample, allowed, limits, eager=True)
        trees += [rival] * (rival.gain >= clear_from(len(sample.axes) ** 2))
    gains, predictions = [x.gain for x in trees], [x.predictions for x in trees]
    return trees[first_as_good(sample, runs, gains, predictions)]


def outline(sample: Sample, tree: Pruned) -> Node:
    """The tree's branches, with no counts yet. Each node has an id."""
    top = Node(None, Counts(0))
    pending = [(tree.root, top)]
    for number, (grown, node) in enumerate(pending):
        node.id = number
        if grown in tree.inner and grown.split:
            sides = grown.split.sides(sample.axes[grown.split.column])
            node.adopt(*(Node(side, Counts(0)) for side in sides))
            pending += zip(grown.children, node.children, strict=True)
    return top


def filled(
    top: Node, census: Census, shrinkage: float, certain_from: float | None, fewest: float
) -> Node:
    """The outline with the counts of all rows. `census` is by the id where each row stops.

    A split goes if a side has under `fewest` rows, which a sample could only estimate.
    """
    sums: dict[Node, Count] = {}
    for node in reversed(list(top.walk())):
        sums[node] = Count().add(census.by_key.get(node.id, Count()))
        for child in node.children:
            sums[node].add(sums[child])
    sample = census.sample
    prior = shrinkage * sample.drawn.design_effect / sample.table.weighting_efficiency
    made: dict[Node | None, Node] = {}
    pending = [top]
    for node in pending:
        above, own = made.get(node.parent), sums[node]
        made[node] = _estimated(node, census, own, above, prior if above else 0.0, certain_from)
        if above:
            above.adopt(made[node])
        sizes = [census.counts(sums[child]).rows for child in node.children]
        if all(rows > 0 and rows >= fewest for rows in sizes):
            pending += node.children
    return number_nodes(made[top])


def _estimated(
    node: Node,
    census: Census,
    sums: Count,
    above: Node | None,
    prior: float,
    certain_from: float | None,
) -> Node:
    """Its own rows, and `prior` units of weight that are as the node `above` expects."""
    sample, counts, weight = census.sample, census.counts(sums), sums.weight + prior
    if sample.table.numeric:
        expected = above.estimate or 0.0 if above else 0.0
        mean = (census.clipped_mean(sums) * sums.weight + expected * prior) / weight
        for clipped in (True, False):  # A typo hides a move in the real numbers, but not in these.
            moments = sums.moments(sample.efficiency_of(sample.table), clipped)
            mean += moments.less(mean - sample.outcome.center).correction
        return Node.of_numbers(node.branch, counts, float(f"{mean:.7g}"))
    usual: Mapping[str, float] = above.rates if above else {}
    rates = {
        label: (sums.by_label.get(y, 0) + prior * usual.get(label, 0.0)) / weight
        for y, label in enumerate(sample.labels)
    }
    is_sure = certain_from is not None and max(rates.values()) >= certain_from
    return Node.of_labels(node.branch, counts, rates, is_sure and len(counts.by_label) == 1)
