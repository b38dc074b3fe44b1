"""What rows add up to, and the variance of any figure that is made from such sums.

Rows lie in *cells*: cell 2k is segment k before, and 2k + 1 after. Near its value, a figure moves
by w·(a + b·y) for each row of weight w and metric y, where a and b depend on the cell. That is the
row's *influence*, and the variance is the sum of its squares (the delta method). Where rows share a
customer, their influences are added up first, which gives the cluster-robust variance.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr, Query

STEP = 1e-4
"""Of a cell's weight, for derivatives. They are then right to about eight digits."""


class Sums(NamedTuple):
    """Of w, w·y, w², w²·y and w²·y². A line that stands for w equal rows adds w, not w²."""

    w: float = 0.0
    wy: float = 0.0
    ww: float = 0.0
    wwy: float = 0.0
    wwyy: float = 0.0

    @property
    def mean(self) -> float:
        return self.wy / self.w if self.w else 0.0

    @property
    def rows(self) -> float:
        """Kish's effective rows."""
        return self.w * self.w / self.ww if self.w > 0 and self.ww > 0 else 0.0

    def squares(self, a: float, b: float) -> float:
        """The sum of (w·(a + b·y))²."""
        return max(a * a * self.ww + 2 * a * b * self.wwy + b * b * self.wwyy, 0.0)

    def less(self, part: "Sums") -> "Sums":
        return Sums(*(x - y for x, y in zip(self, part, strict=True)))


Figures = Callable[[Sequence[Sums]], Sequence[float]]
Influence = Sequence[tuple[float, float]]
"""(a, b) in each cell."""


def added(parts: Iterable[Sums]) -> Sums:
    return Sums(*map(math.fsum, zip(*parts, strict=True)))


def influences(figures: Figures, cells: Sequence[Sums]) -> list[Influence]:
    """Each figure's, by central differences."""

    def slopes(place: int, field: str, step: float) -> list[float]:
        own, moved = cells[place], []
        for shift in (step, -step):
            cell = own._replace(**{field: getattr(own, field) + shift})
            moved.append(figures([*cells[:place], cell, *cells[place + 1 :]]))
        return [(up - down) / (2 * step or 1) for up, down in zip(*moved, strict=True)]

    by_cell = []
    for place, cell in enumerate(cells):
        step, size = STEP * cell.w, math.sqrt(cell.wwyy / (cell.ww or 1)) or 1.0
        by_cell.append(zip(slopes(place, "w", step), slopes(place, "wy", step * size), strict=True))
    return list(zip(*by_cell, strict=True))


def independent(influence: Influence, cells: Sequence[Sums]) -> float:
    """The variance, were all rows independent."""
    return sum(cell.squares(a, b) for cell, (a, b) in zip(cells, influence, strict=True))


def clustered(
    engine: Engine, rows: Query, unit: Sequence[Expr], every: Sequence[Influence]
) -> tuple[list[float], int]:
    """The variances where the rows of a `unit` belong together, and the number of units. `rows`
    have `cell`, `w`, `ww` and `y`. Those without a unit are independent.

    SELECT SUM(e * e) FROM (SELECT SUM(w * (a + b * y)) AS e FROM rows JOIN slopes GROUP BY unit)
    """
    names = [f"{slope}{k}" for k in range(len(every)) for slope in "ab"]
    lines = (
        (cell, *(x for pair in own for x in pair))
        for cell, own in enumerate(zip(*every, strict=True))
    )
    slopes = q.small(q.join(engine.listed(["cell", *names], lines), "s", q.same(["cell"], "s")))
    is_alone, sums, squares = q.all_of(map(q.is_null, unit)), [], []
    for k in range(len(every)):
        own = q.add([q.col(f"a{k}"), q.col(f"b{k}") * q.col("y")])
        sums.append(q.named(exp.Sum(this=q.product([q.col("w"), own])), f"e{k}"))
        sums.append(q.named(exp.Sum(this=q.product([q.col("ww"), own, own])), f"alone{k}"))
        square = q.case((is_alone, q.col(f"alone{k}")), default=q.col(f"e{k}") * q.col(f"e{k}"))
        squares.append(exp.Sum(this=square))
    units = q.grouped(unit, [*sums, q.named(q.count(), "n")], rows, slopes)
    count = q.total(q.case((is_alone, q.col("n")), default=1))
    [(*variances, found)] = engine.fetch(q.select([*squares, count], units))
    return [x * found / max(found - 1, 1) for x in variances], found
