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
    spellings: dict[str, list[str]] = {}
    for value in values:
        spellings.setdefault(_plain(value).casefold(), []).append(value)
    for folded, (first, *others) in spellings.items():
        for other in others:
            if folded and not _case_has_meaning(_plain(first), _plain(other), len(spellings)):
                return first, other
    return None


def _plain(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value).split()).rstrip(".")


def _case_has_meaning(one: str, other: str, categories: int) -> bool:
    """Whether two spellings are codes. `categories` counts the column's values without case."""
    if one == other:
        return False
    if len(one) == 1:  # Letters, unless they are the two of a flag: Y, y and N.
        return categories != 2
    if len(one) == 2 and categories == 1:  # Genotypes: AA, Aa and aa.
        return True
    # Nobody types aB3x for Ab3X.
    return not any(text.islower() or text.isupper() or text.istitle() for text in (one, other))
