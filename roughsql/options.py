"""The options that commands and functions share, in groups."""

import dataclasses
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from roughsql.errors import InputError
from roughsql.progress import Progress

Names = str | Sequence[str]
"""A list of column names or globs, or one string of them with commas between."""
Cuts = str | Sequence[str] | Mapping[str, Any]
"""`age=18,40`, a list of such texts, or a mapping from a column's name to its cuts."""
DIRECTIONS = {"up": 1, "down": -1}


@dataclass(frozen=True)
class Options:
    """A group of options. A field that holds its default was not given."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """The group, from those of `keywords` that are its own. None stands for the default."""
        names = (field.name for field in dataclasses.fields(cls))
        return cls(**{name: keywords[name] for name in names if keywords.get(name) is not None})

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        return {
            field.name: value
            for field, value in values
            # A data frame is never compared: its `!=` gives another frame.
            if type(value) is not type(field.default) or value != field.default
        }

    def refuse_all_but(self, allowed: Collection[str], subject: str) -> None:
        """An option that doesn't apply is refused, never ignored."""
        for name in self.given():
            if name not in allowed:
                raise InputError(f"{flag(name)} doesn't apply to {subject}. Leave it out.")


@dataclass(frozen=True)
class Reading(Options):
    """How to get a table out of a source."""

    table: str | None = None
    query: str | None = None
    sheet: str | None = None
    header: bool | int | None = None
    separator: str | None = None
    encoding: str | None = None
    missing: Names | None = None
    decimal: str | None = None
    date_format: str | None = None


@dataclass(frozen=True)
class Relating(Options):
    """Which other tables give a source more columns."""

    related: str | Sequence[str] = ()
    as_of: Any = None
    tables: Names | Mapping[str, Any] = ()


@dataclass(frozen=True)
class Preparing(Options):
    """How a table becomes a decision table."""

    decision: str | None = None
    columns: Names = ()
    exclude: Names = ()
    keep: Names = ()
    nominal: Names = ()
    numeric: Names = ()
    bins: str | None = None
    cuts: Cuts = ()
    special: Cuts = ()
    weight: str | None = None
    group: str | None = None
    time: str | None = None

    def without(self, column: str | None) -> Self:
        """These options, with one more column excluded."""
        excluded = [self.exclude] if isinstance(self.exclude, str) else self.exclude
        return self if column is None else dataclasses.replace(self, exclude=(column, *excluded))


@dataclass(frozen=True)
class Searching(Options):
    """How columns are chosen. Each method takes only some of these."""

    method: str | None = None
    tolerance: float | str | None = None
    sample: int | str | None = None
    label: Any = None
    max_columns: int | None = None
    costs: Any = None
    budget: float | None = None
    delta: float | str | None = None
    beta: float | None = None
    rho: float | None = None
    time_limit: float | None = None

    @property
    def files(self) -> list[Path]:
        """The cost file, if there is one. No output may replace it."""
        is_file = isinstance(self.costs, str | os.PathLike) and os.path.isfile(self.costs)
        return [Path(self.costs)] if is_file else []


@dataclass(frozen=True)
class Modelling(Options):
    """Which model is fitted, and in what shape."""

    model: str = "tree"
    full: bool = False
    possible: bool = False
    key: str | None = None
    max_rules: int | None = None
    max_conditions: int | None = None
    min_rows: int | None = None
    monotone: Names | Mapping[str, Any] = ()
    special: Cuts = ()
    points: str | Sequence[float] | None = None

    def of_a_share(self, share: float) -> Self:
        """For a fold that has this share of the rows, and so of each rule's."""
        return dataclasses.replace(self, min_rows=self.min_rows and round(self.min_rows * share))


@dataclass(frozen=True)
class Comparing(Options):
    """When two rows can't be told apart."""

    relation: str = "equal"
    monotone: Names | Mapping[str, Any] = ()
    label_order: str | Sequence[Any] = ()
    consistency: float = 0.0


@dataclass(frozen=True)
class Running(Options):
    """How a run uses the machine, and what it says meanwhile."""

    memory_limit: str | None = None
    show_sql: bool = False
    progress: Progress | None = None
    dialect: str | None = None


EQUAL = Comparing()
GROUPS = (Preparing, Searching, Comparing, Relating, Reading, Running)


def flag(name: str) -> str:
    """An option as the command line spells it."""
    return "--" + name.replace("_", "-")


def directions(given: Names | Mapping[str, Any]) -> dict[str, int]:
    """+1 or −1 for each name, from `age=up,income=down`, a list of such texts, or a mapping."""
    if isinstance(given, Mapping):
        pairs = [(name, {1: "up", -1: "down"}.get(way, str(way))) for name, way in given.items()]
    else:
        parts = [
            x for text in ([given] if isinstance(given, str) else given) for x in text.split(",")
        ]
        pairs = [part.strip().rpartition("=")[::2] for part in parts]
    for name, way in pairs:
        if not name or way not in DIRECTIONS:
            raise InputError(
                f"--monotone takes COLUMN=up or COLUMN=down, not {f'{name}={way}'.lstrip('=')!r}."
            )
    return {name: DIRECTIONS[way] for name, way in pairs}
