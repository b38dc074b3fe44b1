"""The options of the neighborhood methods, checked."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from roughsql.deadline import Deadline, OutOfTime
from roughsql.errors import InputError
from roughsql.neighborhoods.models import (
    Classic,
    ConsistentBlocks,
    MaxDecision,
    Model,
    VariablePrecision,
)
from roughsql.neighborhoods.radius import choose_delta
from roughsql.neighborhoods.space import Space
from roughsql.options import Searching


@dataclass(frozen=True)
class Settings:
    method: str
    delta: float | None = None
    """None stands for `auto`."""
    beta: Fraction = Fraction(9, 10)
    rho: Fraction = Fraction(1, 100)
    time_limit: float | None = None

    @classmethod
    def of(cls, options: Searching) -> Self:
        delta = None if options.delta in (None, "auto") else _number(options.delta)
        beta = cls.beta if options.beta is None else _number(options.beta)
        rho = cls.rho if options.rho is None else _number(options.rho)
        if delta is not None and delta < 0:
            raise InputError(
                f"--delta takes auto, or a radius of 0 or more such as 0.15, not {options.delta!r}."
            )
        if not 0.5 < beta <= 1:
            raise InputError(f"--beta takes a share above 0.5 and up to 1, not {options.beta!r}.")
        if rho < 0:
            raise InputError(f"--rho takes a weight of 0 or more, not {options.rho!r}.")
        return cls(
            options.method,
            None if delta is None else float(delta),
            beta.limit_denominator(10**6),
            rho,
            Deadline(options.time_limit).seconds,
        )

    def model(self, space: Space, deadline: Deadline) -> Model:
        """The model behind the method. Those that weigh costs use the classic one."""
        delta = choose_delta(space) if self.delta is None else self.delta
        if self.method == "vpnrs":
            return VariablePrecision(space, delta, self.beta)
        if self.method == "maxnrs":
            return MaxDecision(space, delta)
        if self.method == "nmcbrs":
            return ConsistentBlocks(space, delta, deadline)
        return Classic(space, delta)

    def describe(self, model: Model) -> tuple[str, dict[str, float]]:
        """The values in use, for a report and for its JSON."""
        details = {"delta": model.delta, "delta_auto": self.delta is None}
        named = f"δ = {model.delta:g}{' (auto)' if self.delta is None else ''}"
        if self.method == "vpnrs":
            details["beta"] = float(self.beta)
            named += f", β = {float(self.beta):g}"
        if self.method == "test-cost":
            details["rho"] = float(self.rho)
            named += f", ρ = {float(self.rho):g}"
        return f"Neighborhoods: {named}, on columns scaled to 0..1. {model.meaning}", details


@contextmanager
def exact_or_nothing(deadline: Deadline, delta: float) -> Iterator[None]:
    """Turn a clique search that runs out of time into a refusal."""
    try:
        yield
    except OutOfTime:
        raise InputError(
            f"The clique search reached its time limit of {deadline.seconds:g} s at δ = {delta:g},"
            " and an unfinished search has no exact answer. Raise --time-limit, lower --delta,"
            " or use --method nrs, which needs no cliques."
        ) from None


def _number(given: object) -> Fraction:
    """The decimal as it was written, or -1 if it is not a finite number."""
    try:
        number = float(str(given))
    except ValueError:
        number = math.nan
    return Fraction(repr(number)) if math.isfinite(number) else Fraction(-1)
