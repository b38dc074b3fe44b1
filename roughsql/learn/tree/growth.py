"""Grows the trees of several runs together. A *wave* splits many nodes in a few statements."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, groupby
from operator import itemgetter

from sqlglot import exp

from roughsql.learn.binned import Binned, Run
from roughsql.learn.census import Sums
from roughsql.learn.criteria import Criterion
from roughsql.learn.impurity import impurity_for
from roughsql.learn.limits import Limits
from roughsql.learn.means import Moments
from roughsql.learn.refinement import can_refine, refine
from roughsql.learn.splits import Split, best_split, middle
from roughsql.learn.tree.nodes import Node
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Row
from roughsql.sql.syntax import Query

MOST_COLUMNS = 100
"""Of more columns, a run goes on with those that gain most at its root."""
MOST_NODES = 40_000
"""A run's tree stops growing here, which bounds the time and what is fetched."""
FAINT = 5.0
"""Chance alone gives a column of many values a cut that gains about this many nats."""
ROOT_SHARE = 1e-4
"""Small nodes often tie. The tie goes to the column that gains more at the root."""


class Growth:
    """`rows` has each run's rows: `id`, `node`, `held`, `y`, `w`, and the impurity's sums.

    A row is always in a leaf. `frontier` are the leaves that have a split, not yet taken.
    """

    def __init__(self, binned: Binned, runs: Sequence[Run], limits: Limits, eager: bool) -> None:
        """An `eager` tree takes splits that gain nothing, since a parity rule starts with those."""
        self.binned, self.engine = binned, binned.engine
        self.impurity = impurity = impurity_for(binned.outcome)
        fewest = [limits.of_run(run).min_rows for run in runs]
        self._of_run = [impurity_for(binned.outcome, n) if n else impurity for n in fewest]
        self.limits, self.eager = limits, eager
        self.roots = [Node(r, r) for r in range(len(runs))]
        self.nodes, self.frontier = list(self.roots), list[Node]()
        self._columns = [set(run.columns) for run in runs]
        self._alone: list[dict[int, float]] = [{} for _ in runs]
        self._sizes = [1] * len(runs)
        sums = [q.named(value, name) for name, value in impurity.sums.items()]
        items = [q.col("id"), q.named(q.col("r"), "node"), *q.cols(["held", "y", "w"]), *sums]
        self.rows = self.engine.materialize(q.select(items, binned.each_run(runs)))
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
                node.children = [Node(next(numbers), node.run, node, tested=tested) for _ in "ab"]
                self.nodes += node.children
                self._sizes[node.run] += 2
            self.frontier = [node for node in self.frontier if not node.children]
            self._descend(wave)
            self._examine([child for node in wave for child in node.children])

    def gain(self, node: Node) -> float:
        """Of the node's split, in the root's nats."""
        return (
            node.split.gain * self.impurity.nats(node.training, self.roots[node.run].training)
            if node.split
            else 0
        )

    @property
    def is_pure(self) -> bool:
        """Whether no leaf has anything left to explain."""
        return not any(self.impurity.criterion(x.training) for x in self.nodes if not x.children)

    def held_out(self) -> list[Row]:
        """(leaf, outcome, weight) for the held-out rows."""
        keys, held = q.cols(["node", "y"]), q.col("held").eq(1)
        return sorted(
            self.engine.fetch(q.grouped(keys, [q.total(q.col("w"))], self.rows, where=held))
        )

    def moments(self) -> dict[Node, Moments]:
        """Of the real numbers in each node's training rows, less the median."""
        outcome, w = self.binned.outcome, q.col("w")
        powers = [exp.Sum(this=q.product([w, *[outcome.real()] * power])) for power in (1, 2)]
        query = q.grouped(
            [q.col("node")], [q.total(w), *powers], self.rows, where=q.col("held").eq(0)
        )
        sums = {node: Sums() for node in self.nodes}
        for leaf, weight, *numbers in self.engine.fetch(query):
            sums[self.nodes[leaf]].add(Sums({0: weight}, *numbers))
        for node in reversed(self.nodes):
            if node.parent:
                sums[node.parent].add(sums[node])
        return {node: own.moments(outcome.evidence) for node, own in sums.items()}

    def close(self) -> None:
        self.engine.drop(self.rows)

    def _criterion(self, node: Node) -> Criterion | None:
        return self._of_run[node.run].criterion(node.training)

    def _is_ready(self, node: Node, least: float) -> bool:
        assert node.split
        # Eagerness ends with the few values of a column, or with one cut of a column of many.
        is_new = node.split.window is None or node.split.column not in node.tested
        wanted = node.split.gain > least or (self.eager and is_new)
        return wanted and self._sizes[node.run] < MOST_NODES

    def _examine(self, nodes: Sequence[Node]) -> None:
        """Add up the nodes' rows, and find each one's best split."""
        by, sums = q.cols(self.impurity.by), [*map(q.total, q.cols(self.impurity.sums))]
        fresh = q.col("node") >= nodes[0].id
        totals = q.grouped([*q.cols(["node", "held"]), *by], sums, self.rows, where=fresh)
        for (number, held), rows in groupby(sorted(self.engine.fetch(totals)), itemgetter(0, 1)):
            setattr(self.nodes[number], "held_out" if held else "training", [r[2:] for r in rows])
        criteria = {node: own for node in nodes if (own := self._criterion(node))}
        if not criteria:
            return
        columns = set().union(*(self._columns[run] for run in {node.run for node in criteria}))
        key = self.binned.keyed(q.col("n"))
        keyed = q.grouped(
            [q.named(key, "k"), *by], sums, self._members(criteria), self.binned.cells_of(columns)
        )
        found = self.engine.fetch(keyed.order_by("k", *self.impurity.by, copy=False))
        keys, codes = [row[0] for row in found], self.binned.codes
        for node, criterion in criteria.items():
            start, end = (bisect_left(keys, n * codes) for n in (node.id, node.id + 1))
            sums_by_code = defaultdict(list)
            for row in found[start:end]:
                sums_by_code[row[0] % codes].append(row[1:])
            node.split = self._best_split(node, criterion, sums_by_code)
            if node.split:
                self.frontier.append(node)

    def _best_split(
        self, node: Node, criterion: Criterion, sums: Mapping[int, list[Row]]
    ) -> Split | None:
        """`sums` are those of each code that the node's rows have, in order."""
        every_code, every_bin = list(sums), list(map(criterion.gather, sums.values()))
        is_long = len(node.tested) >= (self.limits.max_conditions or len(self.binned.axes) + 1)
        allowed, alone = node.tested if is_long else self._columns[node.run], self._alone[node.run]
        best, bar = None, -1e-6 if self.eager else 1e-6
        for column in sorted(allowed):
            axis, bonus = self.binned.axes[column], alone.get(column, 0.0)
            own = axis.among(every_code)
            codes, bins = every_code[own], every_bin[own]
            split = best_split(axis, codes, bins, criterion, bar - bonus if node.parent else -1e-6)
            if split and not node.parent:
                alone[column] = ROOT_SHARE * split.gain / (split.gain + 100)
            if split and split.gain + bonus > bar and (self.eager or split.gain > 1e-6):
                best, bar = split, split.gain + bonus + 1e-9
                if self.eager and split.window and split.gain < FAINT and column not in node.tested:
                    best = middle(axis, codes, bins, criterion) or split
        if not node.parent and len(allowed) > MOST_COLUMNS:
            kept = self.binned.table.keep
            ranked = sorted(allowed, key=lambda c: (c not in kept, -alone.get(c, 0.0), c))
            self._columns[node.run] = set(ranked[:MOST_COLUMNS])
        return best

    def _refine(self, wave: Sequence[Node]) -> None:
        asked = {}
        for node in wave:
            criterion = self._criterion(node)
            assert node.split and criterion
            if can_refine(node.split, criterion.rows(criterion.gather(node.training))):
                asked[node.id] = node.split, criterion
        if asked:
            members = self._members(self.nodes[number] for number in asked)
            moved = refine(self.binned, members, asked, [*self.impurity.sums], self.impurity.by)
            for number, split in moved.items():
                self.nodes[number].split = split

    def _members(self, nodes: Iterable[Node]) -> Query:
        """The training rows of these nodes, with the node as `n`."""
        some = q.join(
            self.engine.constants(n=[x.id for x in nodes]), "m", q.col("node").eq(q.col("n"))
        )
        items = q.cols(["n", "id", *self.impurity.by, *self.impurity.sums])
        return q.select(items, self.rows, some, where=q.col("held").eq(0))

    def _descend(self, wave: Sequence[Node]) -> None:
        """Move the wave's rows to the children. A second child's id follows the first's."""
        splits = {node: node.split for node in wave if node.split}
        moves = self.engine.constants(
            parent=[node.id for node in splits],
            c=[split.column for split in splits.values()],
            cut=[split.cut for split in splits.values()],
            child=[node.children[0].id for node in splits],
        )
        # A row goes first if its value is at most the cut, or if its code is listed.
        listed = [(-1, -1)]
        for node, split in splits.items():
            missing = [self.binned.axes[split.column].missing] * split.missing_first
            listed += [(node.id, code) for code in (*split.listed, *missing)]
        lister, code = zip(*listed, strict=True)
        lists = self.engine.constants(lister=lister, listed=code)
        is_listed = q.all_of([q.col("node").eq(q.col("lister")), q.col("code").eq(q.col("listed"))])
        goes_first = q.any_of([q.col("v") <= q.col("cut"), q.not_null(q.col("lister"))])
        carried = q.cols(["held", "y", "w", *self.impurity.sums], "t")
        in_wave = q.col("node").eq(q.col("parent"))
        moving = q.select([q.star()], self.rows, q.join(moves, "m", in_wave))
        own_cell = self.binned.cells_of({split.column for split in splits.values()})
        own_cell.set("on", q.all_of([own_cell.args["on"], q.col("j").eq(q.col("c", "t"))]))
        child = q.named(q.col("child") + q.case((goes_first, 0), default=1), "node")
        moved = q.select(
            [q.col("id", "t"), child, *carried],
            moving,
            own_cell,
            q.join(lists, "l", is_listed, left=True),
        )
        staying = q.select(
            [*q.cols(["id", "node"]), *carried],
            self.rows,
            q.join(moves, "m", in_wave, left=True),
            where=q.is_null(q.col("parent")),
        )
        earlier, self.rows = self.rows, self.engine.materialize(q.union_all([moved, staying]))
        for scratch in (earlier, moves, lists):
            self.engine.drop(scratch)
