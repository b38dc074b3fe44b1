"""The neighborhood methods and their options. numpy and scipy are imported only when one runs."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar, Self

from roughsql.deadline import DEFAULT_SECONDS, Deadline
from roughsql.errors import InputError
from roughsql.options import Searching
from roughsql.rough.costs import costs_of, required_costs
from roughsql.rough.method import Method, Task
from roughsql.rough.selection import NeighborhoodSelection


@dataclass(frozen=True)
class Nrs(Method):
    """Forward search on the classic model. Its subclasses change the model or the search."""

    delta: float | None = None
    """None stands for `auto`."""
    costs: Any = None
    time_limit: float = math.inf

    options: ClassVar[tuple[str, ...]] = ("delta",)
    on_neighborhoods = True
    most_points: ClassVar[int] = 500_000
    """Beyond this a k-d tree for each candidate and round takes many minutes."""

    def given(self, searching: Searching) -> Self:
        delta = None if searching.delta in (None, "auto") else float(_number(searching.delta))
        if delta is not None and delta < 0:
            raise InputError(
                "--delta takes auto, or a radius of 0 or more such as 0.15,"
                f" not {searching.delta!r}."
            )
        if searching.time_limit is None:
            return replace(self, delta=delta)
        return replace(self, delta=delta, time_limit=Deadline(searching.time_limit).seconds)

    def check_proof(self) -> None:
        raise InputError(
            "--proof doesn't apply to neighborhoods: its queries compare rows for equality."
            " Leave it out, or use a method without --delta, such as gain or shortest."
        )

    def select(self, task: Task) -> NeighborhoodSelection:
        from roughsql.rough.neighborhood_search.reduct import load, reduce_space

        table, costs = task.table, costs_of(self.costs, task.table, task.workspace)
        return reduce_space(load(table, self), self, table.keep, costs, table.engine.progress)


@dataclass(frozen=True)
class VpNrs(Nrs):
    beta: Fraction = Fraction(9, 10)

    most_points = 100_000  # It visits every pair of neighbours.
    options = ("delta", "beta")

    def given(self, searching: Searching) -> Self:
        beta = self.beta if searching.beta is None else _number(searching.beta)
        if not 0.5 < beta <= 1:
            raise InputError(f"--beta takes a share above 0.5 and up to 1, not {searching.beta!r}.")
        return replace(super().given(searching), beta=beta.limit_denominator(10**6))


class MaxNrs(Nrs):
    most_points = VpNrs.most_points


@dataclass(frozen=True)
class Nmcbrs(Nrs):
    time_limit: float = DEFAULT_SECONDS

    most_points = 20_000  # It holds a bit for each pair of points: 50 MB.
    options = ("delta", "time_limit")


@dataclass(frozen=True)
class TestCost(Nrs):
    """Zhao, Min and Zhu's heuristic, which gives a low price the weight `rho`."""

    rho: Fraction = Fraction(1, 100)

    options = ("costs", "delta", "rho")

    def given(self, searching: Searching) -> Self:
        rho = self.rho if searching.rho is None else _number(searching.rho)
        if rho < 0:
            raise InputError(f"--rho takes a weight of 0 or more, not {searching.rho!r}.")
        return replace(super().given(searching), rho=rho, costs=required_costs(searching))


class Fuzzy(Nrs):
    """Fuzzy-rough QuickReduct. It has no radius to choose."""

    options = ()


@dataclass(frozen=True)
class ExactNrs(Nrs):
    """What `shortest` and `cheapest` become with `--delta`."""

    time_limit: float = DEFAULT_SECONDS


def _number(given: object) -> Fraction:
    """The decimal as it was written, or -1 if it is not a finite number."""
    try:
        number = float(str(given))
    except ValueError:
        number = math.nan
    return Fraction(repr(number)) if math.isfinite(number) else Fraction(-1)
