"""Grows the trees of several runs together. A *wave* splits many nodes in a few statements."""

from collections.abc import Iterable, Sequence
from itertools import count

from sqlglot import exp

from roughsql.constants import CLEAR_GAIN, MOST_COLUMNS, MOST_NODES
from roughsql.learn.census import Count
from roughsql.learn.criteria import Criterion
from roughsql.learn.extents import Members
from roughsql.learn.histogram import Histogram, histograms
from roughsql.learn.limits import Limits
from roughsql.learn.means import Moments
from roughsql.learn.refinement import can_refine, refine
from roughsql.learn.sample import Sample
from roughsql.learn.splits import Split, best_split, middle
from roughsql.learn.tree.nodes import GrownNode
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Row
from roughsql.table.runs import Run

ROOT_SHARE = 1e-4
"""Small nodes often tie. A column's gain at the root adds up to so much, which breaks the tie."""


class Growth:
    """`rows` has each run's rows: `id`, the node `n`, `held`, `y`, `w`, `size` and the sums.

    A row is always in a leaf. `frontier` are the leaves that have a split, not yet taken.
    """

    def __init__(self, sample: Sample, runs: Sequence[Run], limits: Limits, eager: bool) -> None:
        """An `eager` tree takes splits that gain nothing, since a parity rule starts with those."""
        self.sample, self.engine, self.loss = sample, sample.engine, sample.loss
        self.limits, self.eager = (
            [limits.of_run(run, len(sample.folds.totals)) for run in runs],
            eager,
        )
        self.roots = [GrownNode(r, r) for r in range(len(runs))]
        self.nodes, self.frontier = list(self.roots), list[GrownNode]()
        self._columns = [set(run.columns) for run in runs]
        self._alone: list[dict[int, float]] = [{} for _ in runs]
        self._sizes = [1] * len(runs)
        self._carried = ["held", "y", "w", "size", *self.loss.sums]
        items = [q.col("id"), q.named(q.col("r"), "n"), *q.cols(self._carried[:4])]
        items += map(q.named, self.loss.sums.values(), self.loss.sums)
        each_run = sample.each_run(runs, in_the_table=bool(limits.min_rows))
        self.rows = self.engine.materialize(q.select(items, each_run))
        self._examine(self.roots)

    def grow(self, least: float) -> None:
        """Take every split that gains more than `least` nats, and so on down."""
        while wave := [node for node in self.frontier if self._is_ready(node, least)]:
            self.engine.progress.stage(f"Growing the tree, {len(self.nodes):,} nodes so far")
            self._refine(wave)
            for node in wave:
                assert node.split
                tested = node.tested | {node.split.column}
                numbers = count(len(self.nodes))
                node.children = [
                    GrownNode(next(numbers), node.run, node, tested=tested) for _ in "ab"
                ]
                self.nodes += node.children
                self._sizes[node.run] += 2
            self.frontier = [node for node in self.frontier if not node.children]
            self._descend(wave)
            self._examine([child for node in wave for child in node.children])

    @property
    def is_pure(self) -> bool:
        """Whether no leaf has anything left to explain."""
        return not any(x.criterion for x in self.nodes if not x.children)

    def held_out(self) -> list[Row]:
        """(leaf, outcome, weight) for the held-out rows."""
        keys, held = q.cols(["n", "y"]), q.col("held").eq(1)
        return sorted(
            self.engine.fetch(q.grouped(keys, [q.total(q.col("w"))], self.rows, where=held))
        )

    def moments(self) -> dict[GrownNode, Moments]:
        """Of the real numbers in each node's training rows, less the median."""
        outcome, w = self.sample.outcome, q.col("w")
        powers = [exp.Sum(this=q.product([w, *[outcome.real()] * power])) for power in (1, 2)]
        query = q.grouped([q.col("n")], [q.total(w), *powers], self.rows, where=q.col("held").eq(0))
        sums = {node: Count() for node in self.nodes}
        for leaf, weight, *numbers in self.engine.fetch(query):
            sums[self.nodes[leaf]].add(Count({0: weight}, *numbers))
        for node in reversed(self.nodes):
            if node.parent:
                sums[node.parent].add(sums[node])
        return {node: own.moments(outcome.efficiency) for node, own in sums.items()}

    def close(self) -> None:
        self.engine.drop(self.rows)

    def _is_ready(self, node: GrownNode, least: float) -> bool:
        assert node.split
        # Eagerness ends with the few values of a column, or with one cut of a column of many.
        is_new = node.split.window is None or node.split.column not in node.tested
        wanted = node.split.gain > least or (self.eager and is_new)
        return wanted and self._sizes[node.run] < MOST_NODES

    def _examine(self, nodes: Sequence[GrownNode]) -> None:
        """Add up the nodes' rows, and find each one's best split."""
        loss = self.loss
        fresh = Members(
            q.select([q.star()], self.rows, where=q.col("n") >= nodes[0].id), [*loss.sums], loss.by
        )
        keys, sums = q.cols(["n", "held", *loss.by]), map(q.total, q.cols([*loss.sums, "size"]))
        found = sorted(self.engine.fetch(q.grouped(keys, sums, fresh.rows)))
        for (number, held), own, size in fresh.gathered(found, 2):
            node = self.nodes[number]
            if held:
                node.held_out = own
            else:
                node.training, node.size, node.criterion = own, size, loss.criterion(own)
        if mixed := {node: node.criterion for node in nodes if node.criterion}:
            columns = set().union(*(self._columns[run] for run in {node.run for node in mixed}))
            seen = histograms(self.sample, self._members(mixed), columns)
            for node, criterion in mixed.items():
                node.split = self._best_split(node, criterion, seen[node.id])
            self.frontier += [node for node in mixed if node.split]

    def _best_split(
        self, node: GrownNode, criterion: Criterion, histogram: Histogram
    ) -> Split | None:
        limits, alone = self.limits[node.run], self._alone[node.run]
        is_long = limits.max_conditions and len(node.tested) >= limits.max_conditions
        allowed = node.tested if is_long else self._columns[node.run]
        best, bar = None, -1e-6 if self.eager else 1e-6
        for column in sorted(allowed):
            bins, bonus = histogram.along(self.sample.axes[column]), alone.get(column, 0.0)
            above = bar - bonus if node.parent else -1e-6
            split = best_split(bins, criterion, above, limits.min_rows or 0)
            if split and not node.parent:
                alone[column] = ROOT_SHARE * split.gain / (split.gain + 100)
            if split and split.gain + bonus > bar and (self.eager or split.gain > 1e-6):
                best, bar = split, split.gain + bonus + 1e-9
                # A cut that chance could have placed says nothing of where a parity rule turns.
                is_blind = (
                    split.window and split.gain < CLEAR_GAIN / 2 and column not in node.tested
                )
                best = (
                    middle(bins, limits.min_rows or 0) or split
                    if self.eager and is_blind
                    else split
                )
        if not node.parent:
            kept = self.sample.table.keep
            ranked = sorted(allowed, key=lambda c: (c not in kept, -alone.get(c, 0.0), c))
            self._columns[node.run] = set(ranked[:MOST_COLUMNS])
        return best

    def _refine(self, wave: Sequence[GrownNode]) -> None:
        rows = self.sample.drawn.rows * self.sample.outcome.efficiency
        asked = {
            x.id: (x.split, x.criterion)
            for x in wave
            if x.split and x.criterion and can_refine(x.split, min(x.size, rows))
        }
        if asked:
            members = self._members(self.nodes[number] for number in asked)
            fewest = [self.limits[self.nodes[number].run].min_rows or 0 for number in asked]
            for number, split in refine(self.sample, members, asked, max(fewest)).items():
                self.nodes[number].split = split

    def _members(self, nodes: Iterable[GrownNode]) -> Members:
        """The training rows of these nodes."""
        some = q.join(self.engine.constants(n=[x.id for x in nodes]), "m", q.same(["n"], "m"))
        items = q.cols(["n", "id", *self._carried[1:]], "t")
        rows = q.select(items, self.rows, some, where=q.col("held").eq(0))
        return Members(rows, [*self.loss.sums], self.loss.by)

    def _descend(self, wave: Sequence[GrownNode]) -> None:
        """Move the wave's rows to the children. A second child's id follows the first's.

        A row goes first if its value is at most the cut, or if its code is listed.
        """
        splits = {node: node.split for node in wave if node.split}
        cuts = ((x.id, split.column, split.cut, x.children[0].id) for x, split in splits.items())
        moves = self.engine.listed(["parent", "c", "cut", "child"], cuts)
        listed = [(-1, -1)]
        for node, split in splits.items():
            missing = [self.sample.axes[split.column].missing] * split.missing_first
            listed += [(node.id, code) for code in (*split.listed, *missing)]
        lists = self.engine.listed(["lister", "listed"], listed)
        in_wave, carried = q.col("n").eq(q.col("parent")), q.cols(self._carried, "t")
        own_cell = q.all_of([q.same(["id"], "x"), q.col("j").eq(q.col("c"))])
        is_listed = q.all_of([q.col("n").eq(q.col("lister")), q.col("code").eq(q.col("listed"))])
        goes_first = q.any_of([q.col("v") <= q.col("cut"), q.not_null(q.col("lister"))])
        child = q.named(q.col("child") + q.case((goes_first, 0), default=1), "n")
        moved = q.select(
            [q.col("id", "t"), child, *carried],
            q.select([q.star()], self.rows, q.join(moves, "m", in_wave)),
            q.join(
                self.sample.cells_of({split.column for split in splits.values()}), "x", own_cell
            ),
            q.join(lists, "l", is_listed, left=True),
        )
        staying = q.select(
            [*q.cols(["id", "n"]), *carried],
            self.rows,
            q.join(moves, "m", in_wave, left=True),
            where=q.is_null(q.col("parent")),
        )
        self.rows = self.engine.replace(self.rows, q.union_all([moved, staying]))
        for scratch in (moves, lists):
            self.engine.drop(scratch)
