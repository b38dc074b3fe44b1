"""What a table says about its outcome: how well it can be predicted, by what, and where it peaks.

A *rate* is the share of rows that have the label of interest, or the mean of a numeric outcome.
Rows are sums of weights, so they are whole numbers unless the weights are not.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from roughsql.table.concepts.condition import Condition


class Evidence(StrEnum):
    """What held-out rows say of a model, against a guess."""

    CLEAR = "clear"
    WEAK = "weak"
    """It did better, but by no more than chance might."""
    NONE = "none"


@dataclass(frozen=True)
class Decile:
    """About a tenth of the held-out rows. Rows with one prediction are never parted."""

    share: float
    predicted: float
    observed: float
    least: float | None = None
    """The lowest prediction in it. None in a model that was stored without that."""


@dataclass(frozen=True)
class Quality:
    """How predictions did on rows that took no part in making them.

    Classes have `auc`, `log_loss`, `accuracy` and `lift`. A number has `r2` and `mae`.
    """

    rows: float
    evidence: Evidence
    calibration: tuple[Decile, ...]
    """From the highest predicted rate to the lowest. Summed up, they are the gains curve."""
    auc: float | None = None
    """The mean over labels, from 0 to 1."""
    log_loss: float | None = None
    """In nats a row."""
    accuracy: float | None = None
    lift: float | None = None
    """The rate in the top tenth, over that of all rows."""
    r2: float | None = None
    mae: float | None = None
    interval: tuple[float, float] | None = None
    """The 95% interval of `value`. None in a model that was stored without one."""
    ks: float | None = None
    gini: float | None = None
    """For two labels: the Kolmogorov-Smirnov statistic, and 2 × `auc` − 1."""
    guess_mae: float | None = None
    """The `mae` of giving every row the mean."""

    @property
    def signal(self) -> bool:
        """Whether the predictions beat a guess by more than chance would."""
        return self.evidence is Evidence.CLEAR

    @property
    def metric(self) -> str:
        return "auc" if self.r2 is None else "r2"

    @property
    def value(self) -> float:
        return (self.auc if self.r2 is None else self.r2) or 0.0

    @property
    def guess(self) -> float:
        """The `value` of giving every row the same prediction."""
        return 0.5 if self.r2 is None else 0.0


@dataclass(frozen=True)
class Group:
    """The rows that meet a condition, counted on the whole table."""

    condition: Condition
    rows: float
    rate: float
    shares: Mapping[str, float] = field(default_factory=dict, compare=False)
    """Of every label. A stored model keeps only the greatest."""

    @property
    def commonest(self) -> str | None:
        return max(self.shares, key=self.shares.__getitem__, default=None)


@dataclass(frozen=True)
class Driver:
    """A column that matters."""

    column: str
    importance: float
    """Its share of what all the drivers explain."""
    groups: tuple[Group, ...]
    """Each row of the table is in exactly one."""
    stand_ins: tuple[str, ...] = ()
    """Left-out columns that say much the same."""


@dataclass(frozen=True)
class Segment:
    """A short rule where the rate stands out, counted on the whole table."""

    conditions: tuple[Condition, ...]
    rows: float
    rate: float
    lift: float | None
    """`rate` over that of all rows. None for a number whose mean isn't above zero."""
    caught: float | None
    """Its share of the label's rows. None for a number."""
    held_out_rate: float | None
    """None where too few rows were held out to tell."""


@dataclass(frozen=True)
class Findings:
    label: str | None
    """The label that rates speak of. None for a number."""
    rate: float
    """Of all rows."""
    quality: Quality | None
    """None where the table is too short to hold rows out."""
    drivers: tuple[Driver, ...] = ()
    segments: tuple[Segment, ...] = ()

    def conditions(self) -> list[Condition]:
        grouping = [group.condition for driver in self.drivers for group in driver.groups]
        return [*grouping, *(x for segment in self.segments for x in segment.conditions)]
