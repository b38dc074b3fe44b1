"""The errors that roughsql raises on purpose. The command prints them without a traceback."""

import difflib
from collections.abc import Iterable


class RoughSQLError(Exception):
    """Base class. The message names the cause and the way out."""


class InputError(RoughSQLError, ValueError):
    """Bad input or options. The command exits with status 2."""


class CatalogError(InputError):
    """A database's tables can't be listed, so nothing is known about which of them exist."""


class EngineError(RoughSQLError):
    """The engine failed: a lost connection, a full disk. The command exits with status 1."""


class AlertError(RoughSQLError):
    """`monitor --fail` raised an alert. The command prints `result`, and exits with status 3."""

    def __init__(self, message: str, result: object = None) -> None:
        super().__init__(message)
        self.result = result


def unknown(what: str, name: str, known: Iterable[str], where: str = "") -> InputError:
    """The error for a name that is not among `known`, with the nearest names suggested."""
    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    near = [folded[match] for match in difflib.get_close_matches(name.casefold(), folded, n=3)]
    message = f"There is no {what} {name!r}{f' in {where}' if where else ''}."
    if near:
        return InputError(f"{message} Did you mean {' or '.join(map(repr, near))}?")
    if names:
        return InputError(f"{message} Choose from: {listed(names)}.")
    return InputError(message)


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, cut short when there are many."""
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest
