"""Greco, Matarazzo and Słowiński's dominance (DRSA), with variable consistency (VC-DRSA).

A row *dominates* another if it is at least as good in every ordered column, and equal in the rest.
It contradicts the other if its label is worse. Here `y` is a label's rank.

The rows are sorted into the cells of a grid. Most pairs of cells can't dominate each other, and
some do so wholly, so only the rest are compared row by row: about a tenth of all pairs.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, cycle, islice
from typing import Self

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.models.rules.rule import AT_LEAST, AT_MOST
from roughsql.rough.granules.rows import weight
from roughsql.rough.relation import ColumnSets, Indiscernibility
from roughsql.rough.relations.base import RowRelation, Target
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.coded import CodedTable, code, code_name

MOST_ROWS = 100_000
"""Distinct ones. The cost is quadratic: here one set of columns takes some twenty seconds."""
ROWS_A_CELL = 32
"""Speed only: with fewer, the pairs of cells cost more than the pairs of rows that they save."""


class Dominance(RowRelation):
    has_granules = False

    def __init__(
        self,
        coded: CodedTable,
        directions: Mapping[int, int],
        order: Sequence[int],
        consistency: Fraction,
    ) -> None:
        """`directions` is +1 for a gain and −1 for a cost. `order` has the labels, worst first.

        An unordered column has two fields, a gain and a cost, so that only equals dominate.
        """
        columns = coded.table.columns
        signed = [
            (c, x) for c in columns for x in ([directions[c]] if c in directions else [1, -1])
        ]
        self.signs, self.directions = [sign for _, sign in signed], directions
        self._order, self.consistency = order, consistency
        self.below = [0, *accumulate(coded.table.labels[y].rows for y in order)]
        """For each rank, the rows of all lower ranks."""
        super().__init__(coded, [column for column, _ in signed])
        if self.size > MOST_ROWS:
            raise InputError(
                f"The table has {self.size:,} distinct rows, and the limit under dominance is"
                f" {MOST_ROWS:,}, since rows are compared in pairs. Make more rows equal with"
                " --bins quantile:5 or fewer --columns, or use a part of the rows."
            )

    @property
    def order(self) -> Sequence[int]:
        return self._order

    def unions(self) -> list[Target]:
        """Each direction's unions, the narrowest first."""
        ranks = range(len(self.order))
        ups = [(rank, AT_LEAST, ranks[rank:]) for rank in reversed(ranks[1:])]
        downs = [(rank, AT_MOST, ranks[: rank + 1]) for rank in ranks[:-1]]
        return [
            Target(rank, direction, frozenset(own), self._slack(own))
            for rank, direction, own in ups + downs
        ]

    def in_lower(self, union: Target) -> Expr:
        """From the `related` rows of one row, as an aggregate."""
        side, (y, label) = int(union.direction == AT_MOST), q.cols(["y", "label"])
        low, high = min(union.labels), max(union.labels)
        outside = q.col("side").eq(side) & (label > high if side else label < low)
        return q.all_of([y.between(low, high), self.total(outside) <= union.slack])

    def is_positive(self) -> Expr:
        if not self.consistency:
            return super().is_positive()
        y = q.col("y")
        return q.all_of(
            q.any_of([y < min(x.labels), y > max(x.labels), self.in_lower(x)])
            for x in self.unions()
        )

    def contradicts(self) -> Expr:
        return _contradicts(*q.cols(["side", "y", "label"]))

    def approximations(self, possible: bool) -> tuple[list[Target], Query]:
        """A union's upper approximation is all but the lower one of the other labels."""
        unions = self.unions()
        judged = unions[::-1] if possible else unions  # Reversed, each faces its complement.
        inside, outside = int(not possible), int(possible)
        flags = [
            q.named(q.case((self.in_lower(union), inside), default=outside), f"t{place}")
            for place, union in enumerate(judged)
        ]
        return unions, q.grouped(q.cols([*self.words, "y"]), flags, self.around)

    def codes(self, coded: CodedTable, others: Sequence[str] = ()) -> Query:
        rank = q.switch(q.col("y"), ((y, rank) for rank, y in enumerate(self.order)))
        kept = q.cols([*map(code_name, self.columns), "w", *others])
        return q.select([q.named(q.bigint(rank), "y"), *kept], super().codes(coded, others))

    def content(self, plane: str, field: int) -> Expr:
        """The code, spread over the whole field so that its top bits part the values evenly."""
        column, room = self.fields[field], 1 << self.bits[field]
        spread = q.whole_division(code(column) * room, self.size_of(column))
        return spread if self.signs[field] > 0 else q.add([room - 1, -spread])

    def related(self, rows: Relation, sets: ColumnSets) -> Query:
        """Only the row itself and those that contradict it, which are far fewer than all.

        `side` is 0 for those that dominate it, and 1 for those that it dominates. The second are
        the first with every field turned over, so one query finds both.
        """
        placed, cell, turned = self._placed(rows, sets), self.named("c"), self.named("x")
        tops = [q.bit_or(q.cols(pair, "t")) for pair in zip(cell, self.named("f"), strict=True)]
        wholly = self._failing(q.cols(cell, "m"), tops).eq(0)
        pairs = self._cell_pairs(placed, 0, q.named(q.case((wholly, 1), default=0), "wholly"))
        label, n, in_cell = q.col("label"), q.col("n"), q.same(["grid", *cell, "y"])
        total = [q.named(q.total(n), "n")]

        by_cell = q.grouped(q.cols(["grid", *cell, "y"]), [weight()], placed)
        whole = self._rivals(placed, pairs, by_cell, q.col("wholly").eq(1))
        whole = q.grouped([*q.cols(["grid", *cell, "y"]), label], total, whole)
        near = self.kept(self._rivals(placed, pairs, placed, q.col("wholly").eq(0), turned))
        dominates = self._failing(q.cols(turned, "m"), q.cols(turned, "t")).eq(0)
        own = q.cols(["s", "side", *self.words, "y", "w"], "t")
        parts = [
            q.select([*own, label, n], placed, q.join(whole, "m", in_cell)),
            q.grouped([*own, label], total, placed, q.join(near, "m", in_cell), where=dominates),
            q.select([*own, *q.cols(["y", "w"])], placed, where=q.col("side").eq(0)),
        ]
        return q.union_all(parts)

    def core(self, candidates: Collection[int], parts: int = 2) -> list[int]:
        """The columns that alone keep a row from contradicting a positive one, in one pass."""
        if self.consistency:
            return Indiscernibility.core(self, candidates)
        with self.projected([self.columns]) as rows:
            placed, turned = self._placed(rows, [self.columns]), self.named("x")
            near = self._rivals(placed, self._cell_pairs(placed, 1), placed, q.lit(True), turned)
            is_positive = q.join(self.positive_rows, "m", q.same([*self.words, "y"]))
            positive = q.select(
                q.cols(["grid", *self.named("c"), *turned, "y"], "t"), placed, is_positive
            )
            better, worse = q.cols(turned, "m"), q.cols(turned, "t")
            clauses = q.grouped(
                self._borrowed(better, worse),
                [],
                self.kept(positive),
                q.join(self.kept(near), "m", q.same(["grid", *self.named("c"), "y"])),
                where=self._failing(better, worse).eq(1),
            )
            found = self.decoded(self.engine.fetch(clauses))
        return [column for column in sorted(candidates) if 1 << column in found]

    def separating(self, word: int) -> Expr:
        """Where the row of the worse label is strictly worse."""
        t, m, guards = q.col(f"k{word}", "t"), q.col(f"k{word}", "m"), self.guards[word]
        difference = q.case((q.col("y", "t") < q.col("y", "m"), t - m), default=m - t)
        return q.bit_xor(q.bit_and(difference + guards, guards), guards)

    def clauses(self, sets: ColumnSets) -> set[int]:
        """Under variable consistency no one pair has to be told apart."""
        return Indiscernibility.clauses(self, sets) if self.consistency else super().clauses(sets)

    def part(self, rows: int) -> Self | None:
        if part := super().part(rows):
            part.below = [rows * part.weight // self.weight for rows in self.below]
        return part

    def work(self) -> int:
        return self.size**2 // 10

    def _slack(self, ranks: range) -> int:
        inside = self.below[ranks.stop] - self.below[ranks.start]
        return math.floor(self.consistency * (self.below[-1] - inside))

    def _borrowed(self, better: Sequence[Expr], worse: Sequence[Expr]) -> list[Expr]:
        """The guards of the fields in which `better` is smaller: a subtraction borrows those."""
        return [
            q.bit_xor(q.bit_and(q.add([one, guards]) - other, guards), guards)
            for one, other, guards in zip(better, worse, self.guards, strict=True)
        ]

    def _failing(self, better: Sequence[Expr], worse: Sequence[Expr]) -> Expr:
        """The number of columns in which `better` is not."""
        return exp.Paren(
            this=q.add(exp.BitwiseCount(this=x) for x in self._borrowed(better, worse))
        )

    def _placed(self, rows: Relation, sets: ColumnSets) -> Relation:
        """Each row for each side, with its words `x` turned to that side, and its cell `c`."""
        turned = [q.bit_xor(q.col(f"k{word}"), q.col(f"flip{word}")) for word in self.indices]
        cell = [q.bit_and(x, q.col(f"top{word}")) for word, x in enumerate(turned)]
        items = [*map(q.named, turned, self.named("x")), *map(q.named, cell, self.named("c"))]
        items += q.cols(["grid", "s", "side", *self.words, *self.named("f"), "y", "w"])
        grids = q.join(self._grids(sets), "e", q.col("s").eq(q.col("own_s")))
        return self.kept(q.select(items, rows, grids))

    def _cell_pairs(self, placed: Relation, most_failing: int, *items: Expr) -> Relation:
        """(grid, c0…, o0…): for each cell, the cells `o` that are above it in all but so many."""
        cell = self.named("c")
        cells = q.grouped(q.cols(["grid", *cell, *self.named("f")]), [], placed)
        may = self._failing(q.cols(cell, "m"), q.cols(cell, "t")) <= most_failing
        ends = [*q.cols(["grid", *cell], "t"), *map(q.named, q.cols(cell, "m"), self.named("o"))]
        return self.kept(
            q.select([*ends, *items], cells, q.join(cells, "m", q.same(["grid"]) & may))
        )

    def _rivals(
        self,
        placed: Relation,
        pairs: Relation,
        rows: Query | Relation,
        among: Expr,
        carried: Sequence[str] = (),
    ) -> Query:
        """(grid, c0…, y, label, n): for each cell and label in it, the `rows` of the paired cells
        whose label would contradict that one."""
        cell = self.named("c")
        labels = q.grouped(q.cols(["grid", "side", *cell, "y"]), [], placed)
        paired = q.select(
            [*q.cols(["grid", *cell, *self.named("o")], "t"), *q.cols(["side", "y"])],
            pairs,
            q.join(labels, "m", q.same(["grid", *cell])),
            where=among,
        )
        ends = zip(q.cols(self.named("o"), "t"), q.cols(cell, "m"), strict=True)
        against = _contradicts(q.col("side", "t"), q.col("y", "t"), q.col("y", "m"))
        on = q.all_of([q.same(["grid"]), *(one.eq(other) for one, other in ends), against])
        theirs = [q.named(q.col("y", "m"), "label"), q.named(q.col("w"), "n"), *q.cols(carried)]
        own = q.cols(["grid", *cell, "y"], "t")
        return q.select([*own, *theirs], paired, q.join(rows, "m", on))

    def _grids(self, sets: ColumnSets) -> Relation:
        """For each set and side: the bits to `flip`, the `top` ones of a cell, and the rest."""
        grids = [(s, side) for s in range(len(sets)) for side in (0, 1)]
        masks, tops = list(map(self.mask, sets)), list(map(self._top_bits, sets))
        columns = {"own_s": [s for s, _ in grids], "side": [side for _, side in grids]}
        for word in self.indices:
            columns[f"flip{word}"] = [masks[s][word] * side for s, side in grids]
            columns[f"top{word}"] = [tops[s][word] for s, _ in grids]
            columns[f"f{word}"] = [masks[s][word] ^ tops[s][word] for s, _ in grids]
        return self.engine.constants(grid=range(len(grids)), **columns)

    def _top_bits(self, columns: Collection[int]) -> list[int]:
        """The bits of a cell are dealt to the columns in turn."""
        dealt = list(islice(cycle(sorted(columns)), (self.size // ROWS_A_CELL).bit_length()))
        return self.in_words(
            {
                field: (1 << bits) - (1 << max(bits - dealt.count(column), 0))
                for field, (column, bits) in enumerate(zip(self.fields, self.bits, strict=True))
            }
        )


def _contradicts(side: Expr, y: Expr, label: Expr) -> Expr:
    return q.any_of([side.eq(0) & (label < y), side.eq(1) & (label > y)])
