"""Refuses a join that would be wrong or too large, and counts the rows that it matches."""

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
from roughsql.table.related.joins import AS_OF, HAPPENED, KEY, MOMENT, Joins, history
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
    """Of the parent. Of a table of events, only those before their key's last as-of time."""
    matched: int
    joined_rows: int | None = None
    """For events: at most so many rows are aggregated."""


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


def match_events(joins: Joins, engine: Engine, link: Link, base_rows: int) -> Match:
    """One pass over the keys and times, which tells the size of the join without making it."""
    moments = joins.moments(link, q.named(q.count(), "base_rows"))
    latest = q.subquery(q.select([q.maximum(q.col(AS_OF))], joins.moments(link)))
    sums = [q.named(q.count(), "events"), q.named(q.minimum(HAPPENED), HAPPENED.name)]
    keys = q.grouped([q.col(KEY)], sums, joins.rows(link), where=latest > HAPPENED)
    events = q.col("events", "t")
    sums = [q.named(q.total(q.col("base_rows", "m")), "matched"), q.named(q.count(), "moments")]
    each = history(link, [*sums, q.named(q.maximum(events), "size")], keys, moments)
    each.set("group", exp.Group(expressions=[MOMENT[0]]))
    matched, size, times = q.cols(["matched", "size", "moments"])
    totals = [exp.Sum(this=x) for x in (matched, q.double(size) * times, size)]
    matches, joined, once = (int(x or 0) for x in engine.fetch(q.select(totals, each))[0])
    if joined - once > MOST_REPEATS:
        raise InputError(
            f"Joining {link.name} would make about {joined:,} rows of its {once:,} events, since"
            f" many as-of times share a {link.key!r}. The limit is {MOST_REPEATS:,} more than the"
            " events. Round the as-of times to the day or month, or take fewer rows or events."
        )
    return Match(link.name, None, base_rows, matches, joined)


def match_lookups(joins: Joins, engine: Engine, root: Link) -> list[Match]:
    """For the lookups among `root` and its hops."""
    lookups = [link for link in joins.definitions.family(root) if link.time is None]
    if not lookups:
        return []
    keys = [Input(link.name, link.key) for link in lookups]
    rows = joins.rows(root, keys, as_stored=True)
    if root.time:
        counts = [q.count(q.col(joins.alias(key), "t")) for key in keys]
        query = history(root, [q.count(), *counts], rows, joins.last_moments(root))
    else:
        counts = [q.count(q.col(joins.alias(key), "r")) for key in keys]
        joined = q.join(rows, "r", joins.parent_key(root).eq(q.col(KEY, "r")), left=True)
        query = q.select([q.count(), *counts], joins.base.relation, joined)
    total, *found = engine.fetch(query)[0]
    matched = {x.name: int(count) for x, count in zip(lookups, found, strict=True)}
    return [
        Match(x.name, x.parent, matched.get(x.parent or "", int(total)), matched[x.name])
        for x in lookups
    ]
