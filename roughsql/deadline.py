"""The time limit of a search that may take exponential time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from roughsql import signals
from roughsql.errors import InputError

DEFAULT_SECONDS = 60.0


class OutOfTime(Exception):
    """Unwinds a search whose deadline has passed."""


class Deadline:
    """Starts counting when it is made. `Deadline(math.inf)` never passes."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise InputError(f"--time-limit takes a number of seconds above 0, not {seconds!r}.")
        self.seconds = DEFAULT_SECONDS if seconds is None else seconds
        self.stopped_by: Literal["the time limit", "Ctrl-C"] | None = None
        """What ended an `attempt` early, if anything did."""
        self._end = time.monotonic() + self.seconds

    def sooner(self, seconds: float) -> "Deadline":
        """A deadline `seconds` from now, or with this one if that is sooner."""
        other = Deadline(seconds)
        other._end = min(other._end, self._end)
        return other

    @property
    def passed(self) -> bool:
        return time.monotonic() > self._end

    def check(self) -> None:
        """Raise OutOfTime once the time is up. Cheap enough for every node of a search."""
        if time.monotonic() > self._end:
            raise OutOfTime

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Run a block that improves an answer. The time limit or Ctrl-C ends only the block."""
        try:
            yield
        except OutOfTime:
            self.stopped_by = "the time limit"
        except KeyboardInterrupt:
            signals.check()
            self.stopped_by = "Ctrl-C"
