"""Refuses a join that would be wrong or too large, and counts the rows that it matches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlglot import exp

from roughsql.errors import InputError, unknown
from roughsql.io.sources.fields import Kind, Source
from roughsql.io.sources.text.columns import judged_field
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.related.definitions import Input
from roughsql.table.related.joins import HAPPENED, KEY, MOMENT, TIME, Joins, by_moment, history
from roughsql.table.related.links import Link, as_moment
from roughsql.table.related.tables import described, is_zoned

MOST_REPEATS = 500_000_000
"""An event is joined once for each as-of time of its key. So many rows beyond the events
themselves take DuckDB several minutes, and a key such as an airport can ask for far more."""
KEY_WORDS = {Kind.NOMINAL: "text"}


@dataclass(frozen=True)
class Match:
    """How much of its parent a related table covers."""

    table: str
    parent: str | None
    """None for the base table."""
    rows: int
    """Of the parent. Of a table of events, only its `events`."""
    matched: int
    events: int | None = None
    """Those before their key's last as-of time. None for a lookup."""
    joined_rows: int | None = None
    """At most so many rows are aggregated: each event, for each as-of time of its key."""


def with_as_of(base: Source, as_of: object) -> tuple[Source, Column | datetime | None]:
    """What --as-of stands for. A column's name wins over a date."""
    if as_of is None:
        return base, None
    moment = None if isinstance(as_of, str) and base.has(as_of) else as_moment(as_of)
    if moment is None and not base.has(str(as_of)):
        missing = unknown("column", str(as_of), (x.name for x in base.fields), base.name)
        raise InputError(f"--as-of takes a column, or a date such as 2025-01-31. {missing}")
    return (base, moment) if moment else time_column(base, str(as_of), "--as-of")


def time_column(source: Source, name: str, subject: str) -> tuple[Source, Column]:
    """The source with a column read as dates or timestamps. One with no value passes for them."""
    field = source.field(name)
    field = judged_field(source, name) if field.kind is Kind.NOMINAL else field
    column = described(field)
    if field.kind not in (Kind.DATE, Kind.TIMESTAMP):
        cells = q.select([q.minimum(q.text(field.raw))], source.relation)
        if (example := source.engine.fetch(cells)[0][0]) is not None:
            raise InputError(
                getattr(field, "doubt", None)
                or f"{subject} takes dates or timestamps, but {field.name!r} in {source.name} holds"
                f" {example[:60]!r}. For dates in another format, pass --date-format."
            )
        column = Column(field.name, Kind.TIMESTAMP, ValueType.TEXT)
    fields = tuple(field if x.name == field.name else x for x in source.fields)
    return replace(source, fields=fields), column


def check_keys(*sides: tuple[Column, str]) -> None:
    """Engines would convert one side, and match both 00001 and 1 to the number 1."""
    if len({key.kind for key, _ in sides}) > 1:
        told = (
            f"{x.name!r} in {where} is {KEY_WORDS.get(x.kind, f'a {x.kind}')}" for x, where in sides
        )
        raise InputError(f"The keys differ in type: {', and '.join(told)}. Convert one of them.")


def check_zones(link: Link, time: Column, as_of: Column | datetime) -> None:
    """A time without a zone could be up to a day from the instant that it seems to be."""
    has_zone = bool(as_of.tzinfo) if isinstance(as_of, datetime) else is_zoned(as_of)
    if has_zone != is_zoned(time):
        sides = ["--as-of", f"{time.name!r} in {link.name}"]
        zoned, plain = sides if has_zone else sides[::-1]
        example = f", as in --as-of {as_of:%Y-%m-%dT%H:%M}Z" if isinstance(as_of, datetime) else ""
        raise InputError(
            f"{zoned} has a time zone and {plain} has none, so which events came first is"
            f" unknown. Give a zone to neither, or to both{example * (not has_zone)}."
        )


def check_unique(joins: Joins, engine: Engine) -> None:
    """Keys are not quoted in the message, since they may name people."""
    for link in joins.definitions.links.values():
        if link.time is None:
            key, rows = q.col(KEY), joins.rows(link)
            repeats = q.grouped([key], [], rows, where=q.not_null(key), having=q.count() > 1)
            if repeated := engine.fetch(q.select([q.count()], repeats))[0][0]:
                advice = (
                    "A second hop needs one row for each key."
                    if link.parent
                    else f'For events, name their time: "{link.name} on … at COLUMN". A lookup'
                    " needs one row for each key."
                )
                raise InputError(
                    f"{link.name} has several rows for {repeated:,} of its values of"
                    f" {link.key!r}, and no time to cut them off by. {advice}"
                )


def match_events(joins: Joins, engine: Engine, link: Link, base_rows: int) -> list[Match]:
    """One pass over the keys and times, which tells the size of the join without making it."""
    _, *hops = joins.definitions.family(link)
    keys = [Input(hop.name, hop.key) for hop in hops]
    counts = {"events": q.count()} | {x: q.count(q.col(x, "t")) for x in map(joins.alias, keys)}
    items = [*map(q.named, counts.values(), counts), q.named(q.minimum(HAPPENED), TIME)]
    by_key = by_moment(link, items, joins.rows(link, keys, True), joins.last_moments(link))
    # A moment has an event if its key's first one is before it.
    items = [q.named(q.total(q.col("base_rows", "m")), "matched"), q.named(q.count(), "moments")]
    items += [q.named(q.maximum(q.col(name, "t")), name) for name in counts]
    each = history(link, items, by_key, joins.moments(link, q.named(q.count(), "base_rows")))
    each.set("group", exp.Group(expressions=[MOMENT[0]]))
    sums = [q.col("matched"), q.double(q.col("events")) * q.col("moments"), *q.cols(counts)]
    [totals] = engine.fetch(q.select([exp.Sum(this=x) for x in sums], each))
    matched, joined, events, *found = (int(total or 0) for total in totals)
    if joined - events > MOST_REPEATS:
        raise InputError(
            f"Joining {link.name} would make about {joined:,} rows of its {events:,} events, since"
            f" many as-of times share a {link.key!r}. The limit is {MOST_REPEATS:,} more than the"
            " events. Round the as-of times to the day or month, or take fewer rows or events."
        )
    return [Match(link.name, None, base_rows, matched, events, joined), *_of(hops, events, found)]


def match_lookup(joins: Joins, engine: Engine, link: Link, base_rows: int) -> list[Match]:
    family = list(joins.definitions.family(link))
    keys = [Input(x.name, x.key) for x in family]
    on = joins.parent_key(link).eq(q.col(KEY, "r"))
    counts = [q.count(q.col(joins.alias(key), "r")) for key in keys]
    query = q.select(counts, joins.base.relation, q.join(joins.rows(link, keys, True), "r", on))
    return _of(family, base_rows, engine.fetch(query)[0])


def _of(lookups: Sequence[Link], rows: int, counts: Sequence[int]) -> list[Match]:
    """`rows` are those of the table that the first of them joins."""
    found = {link.name: count for link, count in zip(lookups, counts, strict=True)}
    return [
        Match(x.name, x.parent, found.get(x.parent or "", rows), found[x.name]) for x in lookups
    ]
