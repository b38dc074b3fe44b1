"""How the command meets signals. A Python program that calls roughsql keeps its own handlers.

A signal ends the run by an exception, so that scratch is removed and no result appears. Once
results begin to take the place of old ones, signals are ignored and the run finishes. So the exit
status always says which result is there.
"""

import signal
from types import FrameType

ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_handled: list[int] = []
_received: list[int] = []


def install() -> None:
    # One that is already ignored, as by nohup, stays so.
    for number in ENDING:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _end)
    _handled[:] = [*ENDING, signal.SIGINT]


def check() -> None:
    """Exit if the run was told to end. DuckDB passes any signal on as if it were Ctrl-C."""
    if _received:
        raise SystemExit(128 + _received[0])


def hold() -> None:
    """The last point at which a signal ends the run."""

    for number in _handled:
        signal.signal(number, signal.SIG_IGN)
    check()


def is_held() -> bool:
    return bool(_handled) and signal.getsignal(signal.SIGTERM) is signal.SIG_IGN


def _end(number: int, frame: FrameType | None) -> None:
    if not _received:  # A closing terminal sends two. The second must not cut the cleanup short.
        _received.append(number)
        check()
