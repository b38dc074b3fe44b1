"""Categories that were probably meant to be one. They stay apart, as they do in SQL."""

import unicodedata
from collections.abc import Iterable, Mapping

from roughsql.errors import listed


def describe_lookalikes(categories: Mapping[str, Iterable[str]]) -> str | None:
    """A warning about the columns that have two such categories, if any has."""
    pairs = {name: pair for name, values in categories.items() if (pair := _first_pair(values))}
    if not pairs:
        return None
    (name, (one, other)), *rest = pairs.items()
    same_glyphs = unicodedata.normalize("NFC", one) == unicodedata.normalize("NFC", other)
    shown = ascii if same_glyphs else repr
    more = f" The same goes for {listed(name for name, _ in rest)}." if rest else ""
    return (
        f"In {name!r}, {shown(one[:60])} and {shown(other[:60])} count as different values."
        f" If they mean the same, spell them alike.{more}"
    )


def _first_pair(values: Iterable[str]) -> tuple[str, str] | None:
    seen: dict[str, str] = {}
    for value in values:
        plain = " ".join(unicodedata.normalize("NFKC", value).casefold().split()).rstrip(".")
        if len(plain) > 1 and (first := seen.setdefault(plain, value)) != value:
            return first, value
    return None
