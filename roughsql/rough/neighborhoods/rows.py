"""Neighborhoods and maximal consistent blocks as lists of the user's own rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from roughsql.bitsets import members
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.rough.neighborhoods.blocks import neighbor_graph
from roughsql.rough.neighborhoods.distances import tiles
from roughsql.rough.neighborhoods.scaling import as_space, scaled
from roughsql.rough.neighborhoods.space import Integers, Space, cutoff
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.decision_table import DecisionTable, value_name
from roughsql.table.source_rows import with_cells

MOST_MEMBERS = 20_000_000
"""The most rows that all the lists of one answer may hold together."""


def rows_at(table: DecisionTable, points: Space, cells: Mapping[str, Expr]) -> Query:
    """These cells of the source's rows that `points` stand for."""
    known = {value_name(c): points.coordinates[:, c].tolist() for c in table.columns}
    known["y"] = points.labels.tolist()
    rows = scaled(with_cells(table, cells), list(cells))
    if not len(points):
        return q.select(q.cols(cells), rows, where=q.lit(False))
    same = q.same(known, "m")
    return q.select(q.cols(cells), rows, q.join(table.engine.constants(**known), "m", same))


@dataclass(frozen=True)
class NamedRows:
    """A space with one point for each row, in the order of the rows' keys."""

    space: Space
    keys: list[Any]

    @classmethod
    def of(cls, table: DecisionTable, key: str | None) -> Self:
        """Without a `key` column, a row is known by its position in the source, from 0."""
        source = table.source
        if key is None and (table.weight or not source.engine.is_local):
            whose = "Weighted" if table.weight else "A database's"
            raise InputError(f"{whose} rows have no positions. Name a column of ids with key=.")
        name = q.row_id() - 1 if key is None else source.field(key).reuse()
        rows = table.engine.fetch_arrow(scaled(with_cells(table, {"k": name}), ["k"])).sort_by("k")
        keys = rows["k"].to_pylist()
        if None in keys or len(set(keys)) < len(keys):
            raise InputError(f"The key {key!r} must have a different value in every row.")
        return cls(as_space(table, rows), keys)

    def neighborhoods(self, delta: float) -> dict[Any, list[Any]]:
        points, limit, order = self.space.coordinates, cutoff(delta), []

        def found() -> Iterator[Integers]:
            for tile, near, table in tiles(points, points, limit):
                order.extend(tile.tolist())
                yield from (near[distances <= limit] for distances in table)

        around = self._listed(found())
        return {self.keys[order[place]]: around[place] for place in np.argsort(order)}

    def consistent_blocks(self, delta: float, deadline: Deadline) -> list[list[Any]]:
        merged, merged_into = self.space.project(self.space.columns)
        rows = np.split(np.argsort(merged_into), np.bincount(merged_into).cumsum()[:-1])
        cliques = neighbor_graph(merged, cutoff(delta), deadline).maximal_cliques()
        found = self._listed(
            np.sort(np.concatenate([rows[p] for p in members(c)])) for c in cliques
        )
        return sorted(found, key=lambda block: (-len(block), block))

    def _listed(self, groups: Iterable[Integers]) -> list[list[Any]]:
        lists, room = [], MOST_MEMBERS
        for group in groups:
            if (room := room - len(group)) < 0:
                raise InputError(
                    f"The answer would list more than {MOST_MEMBERS:,} rows, which is the limit."
                    " Lower delta, or use more columns or fewer rows."
                )
            lists.append([self.keys[row] for row in group.tolist()])
        return lists
