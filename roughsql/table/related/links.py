"""How a related table joins, and the texts of --related and --as-of."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from roughsql.errors import InputError, unknown
from roughsql.io.sources.lake.secrecy import without_secrets
from roughsql.table.concepts.column import Column

NAME = r'(?:"[^"]+"|[^"=]+?)'
LINK = re.compile(
    rf"(?P<table>.+?)\s+on\s+(?P<left>(?:{NAME}\.)?{NAME})(?:\s*=\s*(?P<right>{NAME}))?"
    rf"(?:\s+at\s+(?P<time>{NAME}))?",
    re.IGNORECASE | re.DOTALL,
)
FILE_ENDING = re.compile(
    r"(?i)(\.(csv|tsv|txt|parquet|pq|jsonl?|ndjson|xlsx|arrow|feather|orc|sav|dta|sas7bdat"
    r"|gz|zst|bz2|xz|zip))+$"
)


@dataclass(frozen=True)
class Link:
    """A lookup has one row for each key. A table with a `time` holds events."""

    name: str
    location: str | None
    """The table's name in the database, or its file. None where it must be given again."""
    key: str
    parent_key: str
    parent: str | None = None
    """The related table that has `parent_key`. None for the base table."""
    time: str | None = None
    by_day: bool = False
    """Whether the events have dates but no times of day. They count once their day has ended."""
    columns: Mapping[str, Column] = field(default_factory=dict)
    """How each of its columns was read in training."""


def parse_links(texts: str | Sequence[str]) -> list[Link]:
    """A second hop must come after the table that it starts from."""
    links: dict[str, Link] = {}
    for text in [texts] if isinstance(texts, str) else texts:
        # The text is never quoted in a message, since an address in it may hold a password.
        if not (found := isinstance(text, str) and LINK.fullmatch(text.strip())):
            raise InputError(
                '--related takes "TABLE on KEY", with "at TIME" for a table of events, as in'
                ' "orders on customer_id at ordered_at".'
            )
        location, time = found["table"].strip('"'), found["time"] and found["time"].strip('"')
        start, _, rest = found["left"].partition(".")
        parent = start.strip('"') if rest and start.strip('"') in links else None
        left = (rest if parent else found["left"]).strip('"')
        key = (found["right"] or left).strip('"')
        link = Link(_name_of(location), location, key, left, parent, time)
        if link.name in links:
            raise InputError(
                f"--related names {link.name!r} twice. To join a table in two ways, make a view."
            )
        if parent and time:
            raise InputError(
                f"{link.name} is reached through {parent}, so it must be a lookup, with no time."
                " Join the two in a view, and relate that."
            )
        links[link.name] = link
    return list(links.values())


def _name_of(location: str) -> str:
    """`orders`, for shop.orders, data/orders.csv.gz and s3://lake/orders/*.parquet."""
    path = re.sub(r"^[\w+]+://(.*@)?[^/]*", "", location).partition("?")[0]
    parts = [FILE_ENDING.sub("", part) for part in re.split(r"[/\\]", path)]
    names = (re.sub(r"[-_. ]*[*[].*", "", part).rpartition(".")[2] for part in reversed(parts))
    return next(filter(None, (name.strip('"`') for name in names)), "related")


def locations(links: Sequence[Link], tables: Any, known: Sequence[str] = ()) -> dict[str, Any]:
    """Where each table is, after `tables`: a mapping, or texts such as orders=new.csv.

    `known` names further tables that may be given, though they aren't needed.
    """
    if not isinstance(tables, Mapping):
        pairs = [str(x).partition("=") for x in ([tables] if isinstance(tables, str) else tables)]
        if not all(place for _, _, place in pairs):
            raise InputError("--tables takes NAME=TABLE, such as orders=new_orders.csv.")
        tables = {name: place for name, _, place in pairs}
    names = dict.fromkeys([*(link.name for link in links), *known])
    written = {link.location: link.name for link in links}
    given = {name if name in names else written.get(name, name): x for name, x in tables.items()}
    if strangers := given.keys() - names.keys():
        raise unknown("related table", without_secrets(str(min(strangers))), names)
    return {link.name: given.get(link.name, link.location) for link in links}


def located(link: Link, place: Any) -> Link:
    """The link with what a model may remember of its place: no address, and no frame."""
    text = str(place) if isinstance(place, str) or hasattr(place, "__fspath__") else None
    return replace(link, location=None if text is None or "://" in text or text == "-" else text)


def as_moment(as_of: object) -> datetime | None:
    """The time that --as-of gives, unless it names a column."""
    if isinstance(as_of, date):
        as_of = as_of.isoformat()
    if not isinstance(as_of, str):
        raise InputError("--as-of takes a column's name, or a date such as 2025-01-31.")
    try:
        return datetime.fromisoformat(as_of)
    except ValueError:
        return None


def is_path(place: str) -> bool:
    """Whether a text names a file or an address, and not a table of a database."""
    return bool(re.search(r"[/\\*]", place) or FILE_ENDING.search(place))
