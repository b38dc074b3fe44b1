"""What each generated column means. A model keeps those that it uses, and never plans again."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import count
from typing import Self

from roughsql.table.concepts.column import Column
from roughsql.table.related.links import Link

LONGEST_NAME = 63
"""Bytes. PostgreSQL would cut a longer name short."""


class Aggregate(StrEnum):
    LOOKUP = "lookup"
    COUNT = "count"
    SINCE_FIRST = "days since the first"
    SINCE_LAST = "days since the last"
    TOTAL = "total"
    MEAN = "mean"
    LAST = "last"


@dataclass(frozen=True)
class Input:
    """A column of a related table."""

    table: str
    column: str


@dataclass(frozen=True)
class Feature:
    table: str
    """The table that joins the base table. Its inputs may come from a further hop."""
    aggregate: Aggregate
    of: Input | None = None
    where: Input | None = None
    equals: str | None = None
    days: int | None = None
    """Only the events of so many days before the cut-off."""
    places: int | None = None
    """The decimal places to which values are rounded, so that their sum is exact in any order."""

    @property
    def inputs(self) -> list[Input]:
        return [x for x in (self.of, self.where) if x]

    @property
    def phrase(self) -> str:
        """Starts with the table's name, so that a glob finds all of a table's columns."""
        of = self.of.column if self.of else ""
        window = f" in the last {self.days} days".replace(" 1 days", " day") if self.days else ""
        if self.of and self.aggregate is Aggregate.LOOKUP:
            return f"{self.of.table}: {of}"
        if self.aggregate is not Aggregate.COUNT:
            test = f" of {self.equals}" if self.where else ""
            return f"{self.table}: {self.aggregate} {of}{test}{window}"
        if self.where:
            return f"{self.table} with {self.where.column} {self.equals}"
        return self.table + (window or " so far")


@dataclass(frozen=True)
class Definitions:
    links: dict[str, Link]
    features: dict[str, Feature]
    """By the name of the column."""
    as_of: Column | datetime | None = None

    @property
    def has_events(self) -> bool:
        return any(link.time for link in self.links.values())

    @property
    def roots(self) -> list[Link]:
        """The tables that join the base table."""
        return self.hops(None)

    def hops(self, parent: str | None) -> list[Link]:
        return [link for link in self.links.values() if link.parent == parent]

    def family(self, link: Link) -> Iterator[Link]:
        """A table, and the lookups that are reached through it."""
        yield link
        for hop in self.hops(link.name):
            yield from self.family(hop)

    def column(self, wanted: Input) -> Column:
        return self.links[wanted.table].columns[wanted.column]

    def only(self, names: Collection[str]) -> Self:
        """These columns' definitions, with just the tables and inputs that they need."""
        features = {name: x for name, x in self.features.items() if name in names}
        inputs = {x for feature in features.values() for x in feature.inputs}
        tables = {x.table for x in features.values()} | {x.table for x in inputs}
        links = {}
        for name, link in self.links.items():
            if any(x.name in tables for x in self.family(link)):
                own = {link.key, link.time, *(x.column for x in inputs if x.table == name)}
                columns = {x: column for x, column in link.columns.items() if x in own}
                links[name] = replace(link, columns=columns)
        kept = replace(self, links=links, features=features)
        return kept if kept.has_events else replace(kept, as_of=None)


def named(features: Iterable[Feature], taken: Iterable[str]) -> dict[str, Feature]:
    """Names that every engine takes for a column, and that differ from those `taken` in any case.

    BigQuery refuses most punctuation, and a comma or = would confuse the options that take names.
    """
    found, used = {}, {name.lower() for name in taken}
    for feature in features:
        text = " ".join(re.sub(r"[^\w:+<>&#-]", " ", feature.phrase).split()).encode()
        for ending in (f" #{n}" if n > 1 else "" for n in count(1)):
            name = text[: LONGEST_NAME - len(ending)].decode(errors="ignore").rstrip() + ending
            if name.lower() not in used:
                break
        used.add(name.lower())
        found[name] = feature
    return found
