"""Turns the errors of other libraries into messages that hold no credentials."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from roughsql.errors import EngineError, InputError, RoughSQLError

SECRET_VARIABLE = re.compile(r"(?i)SECRET|TOKEN|PASSWORD|KEY")
SHORTEST_SECRET = 8
"""Shorter values of such variables are settings, such as `true`."""


@contextmanager
def reading(name: str, failure: str = "") -> Iterator[None]:
    """The library's own error is dropped, since a traceback would show the address in it."""
    try:
        yield
    except RoughSQLError:
        raise
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise EngineError(
                f"The disk has no room for a copy of {name}. Point TMPDIR at a larger one."
            ) from None
        start = f"{name} {failure}" if failure else f"Can't read {name}"
        raise InputError(f"{start}: {_cause(error)}.") from None


def without_secrets(text: str) -> str:
    """Text without the users and queries of its addresses, and without the environment's keys."""
    text = re.sub(r"(?<=://)[^/\s]*@|\?[^\s'\"]*=[^\s'\"]*", "", text)
    for variable, value in os.environ.items():
        if len(value) >= SHORTEST_SECRET and SECRET_VARIABLE.search(variable):
            text = text.replace(value, "…")
    return text


def library(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading {purpose} needs {module.partition('.')[0]}."
            f" Install it with: pip install 'roughsql[{extra}]'"
        ) from error


def _cause(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError) and error.__cause__:  # fsspec hides the real one.
        error = error.__cause__
    if status := getattr(error, "status", None):
        return f"the server answered {status} {getattr(error, 'message', '')}".rstrip()
    if isinstance(error, FileNotFoundError) and not error.errno:
        return without_secrets(f"there is no file {error}")
    system = isinstance(error, OSError) and error.filename and error.strerror
    # A store's XML answer may quote the signed request.
    text = str(system or error).partition("<?xml")[0].partition("<Error")[0]
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    return " ".join(without_secrets(text).split())[:400].rstrip(".:") or type(error).__name__
