"""The one kind of test that rules, trees, segments and drivers are made of."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Condition:
    """A test of one column: some categories or an interval, or missing, or both."""

    column: str
    text: str
    """The condition, for people."""
    values: tuple[str, ...] = ()
    interval: tuple[float, float] | None = None
    """`low < value <= high`. An infinite end is open, and takes in that infinity too."""
    missing: bool = False
    value: str | None = None
    """The one value that the condition stands for, if there is only one."""

    @property
    def low(self) -> float | None:
        return self.interval[0] if self.interval and self.interval[0] > -math.inf else None

    @property
    def high(self) -> float | None:
        return self.interval[1] if self.interval and self.interval[1] < math.inf else None
