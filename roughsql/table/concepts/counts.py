"""What the outcome is among some rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Counts:
    """Rows are sums of weights. Each is an `int` where it is a whole number."""

    rows: float
    by_label: Mapping[str, float] = field(default_factory=dict)
    """The rows of each label that occurs. Empty for a numeric outcome."""
    mean: float | None = None
    deviation: float | None = None
    """The standard deviation of a numeric outcome."""

    @classmethod
    def of_labels(cls, by_label: Mapping[str, float]) -> Self:
        occurring = {label: whole(rows) for label, rows in by_label.items() if rows}
        return cls(whole(sum(sorted(occurring.values()))), occurring)

    @classmethod
    def of_numbers(cls, rows: float, mean: float, deviation: float) -> Self:
        return cls(whole(rows), {}, float(mean), float(deviation))

    @property
    def region(self) -> str | None:
        """Whether the rows all have one label. None for a number."""
        return None if not self.by_label else "positive" if len(self.by_label) == 1 else "boundary"

    def share(self, label: str) -> float:
        return self.by_label.get(label, 0) / self.rows if self.rows else 0.0

    def rate(self, label: str | None) -> float:
        """The share of `label`, or without one the mean."""
        return (self.mean or 0.0) if label is None else self.share(label)


def whole(rows: float) -> float:
    return int(rows) if rows == int(rows) else float(rows)
