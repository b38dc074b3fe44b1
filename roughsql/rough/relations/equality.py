"""Pawlak's relation, row by row. Searches use `granules` instead, which only counts."""

from collections.abc import Callable

from roughsql.rough.relation import ColumnSets
from roughsql.rough.relations.base import RowRelation, Target
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation


class Equality(RowRelation):
    def related(self, rows: Relation, sets: ColumnSets) -> Query:
        own = q.cols(["s", *self.words, "y", "w"], "t")
        other = [q.named(q.col("y", "m"), "label"), q.named(q.col("w", "m"), "n")]
        return q.select([*own, *other], rows, q.join(rows, "m", q.same(["s", *self.words])))

    def separating(self, word: int) -> Expr:
        return self.nonzero(q.bit_xor(q.col(f"k{word}", "t"), q.col(f"k{word}", "m")), word)

    def approximations(self, possible: bool) -> tuple[list[Target], Query]:
        return self.by_label(self.around, q.maximum if possible else q.minimum)

    def work(self) -> int:
        return self.size

    def by_label(
        self, related: Relation | Query, end: Callable[[Expr], Expr]
    ) -> tuple[list[Target], Query]:
        """`approximations`. A row is in a label's if any of its `related` rows has the label, where
        `end` is the maximum, or if all do, where it is the minimum."""
        targets = [Target(y, None, frozenset([y])) for y in range(len(self.table.labels))]
        has = [q.case((q.col("label").eq(target.label), 1), default=0) for target in targets]
        flags = [q.named(end(flag), f"t{place}") for place, flag in enumerate(has)]
        return targets, q.grouped(q.cols([*self.words, "y"]), flags, related)

    def nonzero(self, fields: Expr, word: int) -> Expr:
        """The guards of the fields that aren't 0: adding all ones to those carries into them."""
        return q.bit_and(q.add([fields, self.mask(self.columns)[word]]), self.guards[word])
