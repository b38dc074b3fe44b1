"""The working table of every search: packed rows, with equal ones merged."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from sqlglot import exp

from roughsql.rough.granules.layout import Layout
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.coded import CodedTable, code

Sets = Mapping[int, Collection[int]]
"""A set of columns for each run."""


class Exceptions(NamedTuple):
    """The rows that lack the label which a few columns give them.

    Two rows that agree in those columns and differ in their label can't both have it. So under
    any superset, each mixed granule holds an exception.
    """

    columns: frozenset[int]
    relation: Relation


@dataclass(frozen=True)
class Rows:
    """A relation of the layout's words `k0`, `k1`…, the label `y` and the whole weight `w`.

    It may hold several independent tables, called runs and told apart by a column `r`, such as the
    training rows of five folds. One statement then serves them all.
    """

    engine: Engine
    relation: Relation
    layout: Layout
    labels: int
    size: int
    """The relation's own rows, not their weight."""
    runs: int = 1
    exceptions: Exceptions | None = None
    """Changes no answer, but makes the boundary cheaper to find."""

    @classmethod
    def of(cls, coded: CodedTable, columns: Sequence[int], merge: bool = True) -> Self:
        """Every row of a table, with these columns. Merging pays unless nearly all rows differ."""
        layout = Layout(coded.sizes(columns))
        return cls.held(coded, layout, packed(coded, layout), merge)

    @classmethod
    def held(cls, coded: CodedTable, layout: Layout, rows: Query, merge: bool = True) -> Self:
        if merge:
            rows = q.grouped(q.cols([*layout.words, "y"]), [weight()], rows)
        engine, relation, size = coded.table.engine.hold(rows)
        return cls(engine, relation, layout, len(coded.table.labels), size)

    @property
    def columns(self) -> list[int]:
        return sorted(self.layout.sizes)

    @cached_property
    def weight(self) -> int:
        """The rows of the source that these stand for."""
        return int(self.engine.fetch(q.select([weight()], self.relation))[0][0] or 0)

    @property
    def run(self) -> Expr:
        return q.col("r", "t") if self.runs > 1 else q.lit(0)

    @property
    def run_key(self) -> list[Expr]:
        """What to add to a GROUP BY so that runs stay apart."""
        return [q.col("r", "t")] if self.runs > 1 else []

    def keys(self, sets: Sets) -> list[Expr]:
        """Expressions that are all equal for exactly the rows of one granule. The run is last."""
        parts = {
            run: [
                q.bit_and(q.col(self.layout.words[word], "t"), mask)
                for word, mask in self.layout.masks(columns).items()
            ]
            for run, columns in sets.items()
        }
        if self.runs == 1:
            return parts[0] or [q.bigint(0)]
        keys = [
            q.switch(self.run, [(run, p[place]) for run, p in parts.items() if place < len(p)], 0)
            for place in range(max(map(len, parts.values())))
        ]
        return [*keys, self.run]

    def named_keys(self, sets: Sets) -> list[Expr]:
        return [q.named(key, f"g{place}") for place, key in enumerate(self.keys(sets))]

    def project(self, columns: Sequence[int]) -> Self:
        """These columns alone, with the rows that have become equal merged."""
        layout, words = self.layout.repack(columns)
        keys = [*self.run_key, *words, q.col("y")]
        return self.derive(q.grouped(keys, [weight()], self.relation), layout)

    def boundary(self, sets: Sets) -> Self:
        """The rows in mixed granules. Runs that are not in `sets` are left out."""
        rows = self.derive(self.within(self.mixed(sets), sets, self.relation))
        still_few = rows.engine is self.engine and 2 * rows.size > self.size
        return replace(rows, exceptions=self.exceptions) if still_few else rows

    def mixed(self, sets: Sets) -> Query:
        """(k0…, y) → (g0…), the keys of the mixed granules."""
        keys = self.named_keys(sets)
        rows: Relation | Query = self.relation
        if self.exceptions and self.exceptions.columns <= set(sets[0]):
            rows = self.within(q.grouped(keys, [], self.exceptions.relation), sets, rows)
        return q.grouped(keys, [], rows, where=self.among(sets), having=is_mixed())

    def within(
        self, granules: Query | Relation, sets: Sets, rows: Relation | Query, *also: Expr
    ) -> Query:
        """Those of `rows`, which are packed alike, that lie in the given granules (g0…)."""
        every = exp.Column(this=q.star(), table=exp.to_identifier("t"))
        return q.select([every], rows, q.join(granules, "m", self.same_granule(sets, *also)))

    def same_granule(self, sets: Sets, *also: Expr) -> Expr:
        """Joins rows, as `t`, to a table of `named_keys`, as `m`."""
        keys = enumerate(self.keys(sets))
        return q.all_of([*(key.eq(q.col(f"g{place}", "m")) for place, key in keys), *also])

    def among(self, runs: Collection[int]) -> Expr | None:
        return self.run.isin(*runs) if len(runs) < self.runs else None

    def derive(self, query: Query, layout: Layout | None = None) -> Self:
        engine, relation, size = self.engine.hold(query)
        return type(self)(engine, relation, layout or self.layout, self.labels, size, self.runs)

    def drop(self) -> None:
        self.engine.drop(self.relation)


def packed(coded: CodedTable, layout: Layout, others: Sequence[str] = ()) -> exp.Select:
    """(v0…, y, w) → (k0…, y, w, *others), row by row."""
    words = layout.pack({column: code(column) for column in layout.sizes})
    codes = coded.select(layout.sizes, q.cols(others))
    return q.select([*words, *q.cols(["y", "w", *others])], codes)


def weight(name: str = "w") -> Expr:
    return q.named(q.total(q.col("w")), name)


def is_mixed() -> Expr:
    return q.minimum(q.col("y")).neq(q.maximum(q.col("y")))
