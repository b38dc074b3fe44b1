"""How the command meets signals. A Python program that calls roughsql keeps its own handlers.

A signal ends the run as Ctrl-C does, so that scratch is removed and no result appears. Once results
begin to take the place of old ones, signals are ignored and the run finishes. So the exit status
always says which result is there.
"""

import signal
from types import FrameType, SimpleNamespace

ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

state = SimpleNamespace(installed=False, ending=False, held=False)


def install() -> None:
    state.installed = True
    for number in ENDING:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, _end)


def check() -> None:
    """An exact search survives Ctrl-C, to give its best answer. It mustn't survive the others."""
    if state.ending:
        raise KeyboardInterrupt


def hold() -> None:
    """The last point at which a signal ends the run."""
    if state.installed:
        for number in (*ENDING, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        check()
        state.held = True


def _end(number: int, frame: FrameType | None) -> None:
    if not state.ending:  # A closing terminal sends two. The second must not cut the cleanup short.
        state.ending = True
        raise KeyboardInterrupt
