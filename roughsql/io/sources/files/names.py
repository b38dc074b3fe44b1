"""Gives each column a name of its own, from one or two rows of a header."""

from collections import Counter
from collections.abc import Sequence
from itertools import count, zip_longest

from roughsql.errors import InputError


def joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """The upper name, and the lower one too where several columns share the upper.

    A name for several columns may stand over only the first.
    """
    pairs, span = [], ""
    for top, sub in zip_longest(upper, lower, fillvalue=""):
        span = top or span
        pairs.append((span if sub else top, sub))
    shared = Counter(top for top, _ in pairs)
    return [
        f"{top}: {sub}" if top and sub and shared[top] > 1 else top or sub for top, sub in pairs
    ]


def distinct(names: Sequence[str]) -> list[str]:
    """The second column named `x` becomes `x_2`, unless another has that name."""
    taken, seen, found = set(names), set(), list(names)
    for place, name in enumerate(names):
        if name and name in seen:
            found[place] = next(new for n in count(2) if (new := f"{name}_{n}") not in taken)
            taken.add(found[place])
        seen.add(name)
    return found


def free_name(name: str, taken: Sequence[str]) -> str:
    """The name for an added column, with underscores while it is taken in any case."""
    while name.lower() in map(str.lower, taken):
        name += "_"
    return name


def has_repeats(names: Sequence[str]) -> bool:
    return len(set(filter(None, names))) < sum(map(bool, names))


def refuse_repeats(names: Sequence[str], place: str) -> None:
    """For the formats that declare their columns, where a repeated name is a fault."""
    seen: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if name and seen.setdefault(name, position) != position:
            raise InputError(
                f"{place}: columns {seen[name]} and {position} are both named {name!r}."
                " Rename one of them."
            )
