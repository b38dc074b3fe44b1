"""Finds a number's bin among many cuts with one join, where a nested CASE would be slow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr

FEWEST_CUTS, SLOTS_A_CUT, MOST_CUTS_A_SLOT = 32, 8, 16
"""For speed only. Halving finds a bin among fewer cuts in five steps, which beats a join. With
eight slots for each cut, most hold one at most; each further cut in a slot costs a comparison."""
NARROWEST = 1e-290
"""Dividing by a smaller width could overflow."""


@dataclass(frozen=True)
class CutGrid:
    """Slots of equal width, each with the few cuts that fall into it.

    Python and SQL compute a slot by the same floating-point steps, each of which keeps order. So a
    number lies above every cut of an earlier slot and below every cut of a later one.
    """

    low: float
    high: float
    scale: float
    slots: list[list[float]]

    @classmethod
    def over(cls, cuts: Sequence[float]) -> Self | None:
        """None if the cuts are few, or crowd together."""
        if len(cuts) < FEWEST_CUTS or not NARROWEST < cuts[-1] - cuts[0] < math.inf:
            return None
        scale = SLOTS_A_CUT * len(cuts) / (cuts[-1] - cuts[0])
        slots: list[list[float]] = [[] for _ in range(SLOTS_A_CUT * len(cuts) + 1)]
        for cut in cuts:
            slots[math.floor((cut - cuts[0]) * scale)].append(cut)
        crowded = max(map(len, slots)) > MOST_CUTS_A_SLOT
        return None if crowded else cls(cuts[0], cuts[-1], scale, slots)

    def join(self, engine: Engine, value: Expr, alias: str) -> exp.Join:
        cuts = {
            f"cut{place}": [slot[place] if place < len(slot) else None for slot in self.slots]
            for place in range(max(map(len, self.slots)))
        }
        earlier = [0, *accumulate(map(len, self.slots[:-1]))]
        table = engine.constants(slot=range(len(self.slots)), earlier=earlier, **cuts)
        low, high = q.lit(self.low), q.lit(self.high)
        inside = q.case((value < low, low), (value > high, high), default=q.double(value))
        slot = q.bigint(exp.Floor(this=(inside - low) * q.lit(self.scale)))
        return q.join(table, alias, slot.eq(q.col("slot", alias)), left=True)

    def code(self, value: Expr, alias: str) -> Expr:
        places = range(max(map(len, self.slots)))
        passed = [q.case((value > q.col(f"cut{place}", alias), 1), default=0) for place in places]
        return q.add([q.col("earlier", alias), *passed])
