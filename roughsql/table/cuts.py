"""The user's own bins: `--cuts age=18,40,65`."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import pairwise
from typing import Any, Self

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind
from roughsql.options import Cuts
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.values import EPOCH, shown

MOST_CUTS = 999
"""One less than `binning.MAX_BINS`."""
CUTS_USAGE = "--cuts takes a column and its cuts, as in age=18,40,65"
SPECIAL_USAGE = "--special takes a column and its codes, as in use=-9,999"
EXAMPLES = {
    Kind.NUMBER: "a number such as 18 or 2.5",
    Kind.DATE: "a date such as 2024-01-31",
    Kind.TIMESTAMP: "a time such as 2024-01-31 or 2024-01-31T12:00",
    Kind.TIME: "a time such as 12:30",
}


def written_cuts(given: Cuts, usage: str = CUTS_USAGE) -> Iterator[tuple[str, list[Any]]]:
    """Each column's name, and its cuts as the user wrote them."""
    if isinstance(given, Mapping):
        pairs: Iterable[tuple[str, Any]] = given.items()
    else:
        pairs = (_name_and_cuts(x, usage) for x in ([given] if isinstance(given, str) else given))
    for name, cuts in pairs:
        several = cuts.split(",") if isinstance(cuts, str) else cuts
        yield str(name), list(several) if isinstance(several, Iterable) else [several]


def parse_cuts(name: str, kind: Kind, written: list[Any]) -> tuple[float, ...]:
    """The cuts as `Field.read(kind)` would give them, rising."""
    if kind is Kind.NOMINAL:
        raise InputError(
            f"--cuts names {name!r}, which holds categories. If they are numbers, name it in"
            " --numeric too."
        )
    if not 1 <= len(written) <= MOST_CUTS:
        raise InputError(f"--cuts takes from 1 to {MOST_CUTS} cuts for {name!r}.")
    cuts = set()
    for cut in written:
        try:
            number = _number(str(cut).strip(), kind)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"A cut of {name!r} must be {EXAMPLES[kind]}, not {cut!r}.")
        cuts.add(number)
    return tuple(sorted(cuts))


@dataclass(frozen=True)
class Classes(Field):
    """An ordered column, read as the name of its bin: `<= 100`, `100 to 200` or `> 200`."""

    of: Field
    ordered: Kind
    cuts: tuple[float, ...]

    @classmethod
    def cut(cls, of: Field, kind: Kind, cuts: tuple[float, ...]) -> Self:
        return cls(of.name, of.raw, of.type, Kind.NOMINAL, of, kind, cuts)

    @property
    def names(self) -> list[str]:
        """Of the bins, the lowest first."""
        ends = [shown(cut, self.ordered) for cut in self.cuts]
        return [f"<= {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"> {ends[-1]}"]

    def read(self, kind: Kind) -> Expr:
        number = self.of.read(self.ordered)
        branches = [(number.eq(q.lit(x)), q.lit(w)) for w, x in self.of.form.word_values.items()]
        binned = q.bisect(number, self.cuts, [q.lit(name) for name in self.names])
        return q.exact(q.case(*branches, (q.not_null(number), binned)))


def _name_and_cuts(item: object, usage: str) -> tuple[str, str]:
    name, _, cuts = str(item).rpartition("=")
    if not name:
        raise InputError(f"{usage}, not {item!r}.")
    return name, cuts


def _number(text: str, kind: Kind) -> float:
    if kind is Kind.NUMBER:
        return float(text)
    if kind is Kind.TIME:
        moment = datetime.combine(date(1970, 1, 1), time.fromisoformat(text))
    else:
        moment = datetime.fromisoformat(text)
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH).total_seconds()
