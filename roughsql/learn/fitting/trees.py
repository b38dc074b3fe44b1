"""The default tree: learnt on the sample, then counted on all rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from roughsql.learn.auto.witnesses import Granules
from roughsql.learn.binned import Run
from roughsql.learn.census import Census, Sums
from roughsql.learn.limits import Limits
from roughsql.learn.study import Study
from roughsql.learn.tree.learn import Pruned, learn_tree
from roughsql.learn.validation import Learnt
from roughsql.models.tree.node import Node, number_nodes
from roughsql.sql import syntax as q
from roughsql.table.binning import Binning
from roughsql.table.concepts.counts import Counts
from roughsql.table.decision_table import Label, value
from roughsql.table.deck import FOLD
from roughsql.table.patterns import copies_in_row

ALL_BUT_PERFECT = 0.002
"""A tree that gets no more of its held-out rows wrong needs no rival."""
IN_THE_RACE = 0.95
"""The rival is grown if its granules, whose odds are rough, reach this share of the tree's fall."""
MARGIN = 0.01
"""It must then win by this share, with no more errors, or it has only been lucky."""
FAR_FEWER, NEARLY = 2 / 3, 0.9
"""Or it must make far fewer errors at nearly the same loss, which a few odd rows can dominate."""


def best_tree(
    study: Study, runs: Sequence[Run], limits: Limits, binning: Binning
) -> Learnt[Pruned]:
    """Nodes that choose for themselves miss a parity rule, in which no one column gains anything.

    So there is a rival: an eager tree on the columns of a reduct. Held-out loss decides.
    """
    free = learn_tree(study.binned, runs, limits)
    numeric = study.table.numeric
    is_plain = not (numeric or study.table.fractional)
    if not numeric and _wrong(free) <= ALL_BUT_PERFECT:
        return free
    study = study if is_plain else _in_plain_classes(study)
    coded = Granules.coded(study, binning)
    assert coded
    every = {column for run in runs for column in run.columns}
    granules = Granules(study, [run.on(every) for run in runs], coded)
    if len(granules.runs) < len(runs):
        return free
    best, options = free, [granules.exact_runs() if is_plain else None]
    if granules.fall > IN_THE_RACE * free.fall:
        options.append(granules.helping_runs())
    for chosen in dict.fromkeys(tuple(option) for option in options if option):
        allowed = [
            run.on(set(run.columns) & set(own.columns))
            for run, own in zip(runs, chosen, strict=True)
        ]
        rival = granules.tree(allowed, limits)
        if rival.fall >= study.clear_together and _beats(rival, best, numeric):
            best = rival
    return best


def _in_plain_classes(study: Study) -> Study:
    """As granules need it, to propose columns: no weights, and a number as above its median or not.
    Trees still grow on the study's own outcome."""
    sample, is_high = study.folds.table, q.col("y") > q.lit(study.outcome.center)
    y = q.bigint(q.case((is_high, 1), default=0)) if sample.numeric else q.col("y")
    items = [*map(value, sample.columns), q.named(y, "y"), q.named(copies_in_row(sample), "w")]
    plain = replace(
        sample,
        labels=sample.labels or (Label(0, "low", 0), Label(1, "high", 0)),
        fractional=False,
        evidence_of_weights=1.0,
        group=None,
        time=None,
    ).recounted(q.subquery(q.select([*items, q.col(FOLD)], sample.relation)))
    return replace(study, table=plain, folds=replace(study.folds, table=plain))


def _beats(rival: Learnt[Pruned], best: Learnt[Pruned], numeric: bool) -> bool:
    if numeric:
        return rival.fall > (1 + MARGIN) * best.fall
    if _wrong(rival) < FAR_FEWER * _wrong(best):
        return rival.fall > NEARLY * best.fall
    return _wrong(rival) <= _wrong(best) and rival.fall > (1 + MARGIN) * best.fall


def _wrong(learnt: Learnt[Pruned]) -> float:
    rows = sum(x.weight for x in learnt.predictions)
    return sum(x.weight for x in learnt.predictions if x.label != x.actual) / (rows or 1)


def outline(study: Study, tree: Pruned) -> Node:
    """The tree's branches, with no counts yet. Each node has an id."""
    top = Node(None, Counts(0))
    pending = [(tree.root, top)]
    for number, (grown, node) in enumerate(pending):
        node.id = number
        if grown in tree.inner and grown.split:
            sides = grown.split.sides(study.binned.axes[grown.split.column])
            node.adopt(*(Node(side, Counts(0)) for side in sides))
            pending += zip(grown.children, node.children, strict=True)
    return top


def filled(
    top: Node, census: Census, shrinkage: float, certain_from: float | None, fewest: float
) -> Node:
    """The outline with the counts of all rows. `census` is by the id where each row stops.

    A split goes if a side has under `fewest` rows, which a sample could only estimate.
    """
    sums: dict[Node, Sums] = {}
    for node in reversed(list(top.walk())):
        sums[node] = Sums().add(census.by_key.get(node.id, Sums()))
        for child in node.children:
            sums[node].add(sums[child])
    study = census.study
    prior = shrinkage * study.folds.table.design_effect / study.table.evidence_of_weights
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
    sums: Sums,
    above: Node | None,
    prior: float,
    certain_from: float | None,
) -> Node:
    """Its own rows, and `prior` units of weight that are as the node `above` expects."""
    study, counts, weight = census.study, census.counts(sums), sums.weight + prior
    if study.table.numeric:
        expected = above.estimate or 0.0 if above else 0.0
        mean = (census.clipped_mean(sums) * sums.weight + expected * prior) / weight
        for clipped in (True, False):  # A typo hides a move in the real numbers, but not in these.
            moments = sums.moments(study.binned.evidence_of(study.table), clipped)
            mean += moments.less(mean - study.outcome.center).correction
        return Node.of_numbers(node.branch, counts, float(f"{mean:.7g}"))
    usual: Mapping[str, float] = above.rates if above else {}
    rates = {
        label: (sums.by_label.get(y, 0) + prior * usual.get(label, 0.0)) / weight
        for y, label in enumerate(study.labels)
    }
    is_sure = certain_from is not None and max(rates.values()) >= certain_from
    return Node.of_labels(node.branch, counts, rates, is_sure and len(counts.by_label) == 1)
