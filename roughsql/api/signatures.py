"""Turns a function's `**options: Unpack[…]` into a signature, and checks what it is passed."""

import dataclasses
import functools
import inspect
import math
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar

from roughsql.errors import InputError, unknown
from roughsql.options import GROUPS, flag

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    """What a keyword's type doesn't say. A keyword with no `help` is only for Python."""

    metavar: str | None = None
    help: str | None = None
    default: object = None
    _: KW_ONLY
    least: int | None = None
    most: int | None = None
    flag: str | None = None
    """Its spelling on the command line, if that isn't its name."""


class Switch:
    """The kind of a keyword that takes True, False or a whole number."""


@dataclass(frozen=True)
class Keyword:
    name: str
    annotation: Any
    option: Option

    @property
    def default(self) -> object:
        return False if self.annotation is bool else self.option.default

    @property
    def flag(self) -> str:
        return self.option.flag or flag(self.name)

    @functools.cached_property
    def kind(self) -> type:
        """bool, int, float, str, PathLike, list for several texts, or `Switch`. Else object."""
        is_union = typing.get_origin(self.annotation) in (UnionType, typing.Union)
        members = typing.get_args(self.annotation) if is_union else [self.annotation]
        types = {typing.get_origin(member) or member for member in members} - {NoneType}
        if Sequence in types:
            return list
        if PathLike in types:
            return PathLike
        if types == {bool, int}:
            return Switch
        return next((kind for kind in (bool, int, float, str) if types == {kind}), object)

    def checked(self, value: Any) -> object:
        """The value as a plain Python one. None stands for the default."""
        kind = self.kind
        if value is None:
            return self.default
        if kind is Switch and isinstance(value, Integral) and not isinstance(value, bool):
            return self._number(value)
        if kind in (bool, Switch):
            if isinstance(value, Iterable) or value not in (True, False):
                raise self._refusal("True or False" + ", or a number" * (kind is Switch), value)
            return bool(value)
        if kind in (int, float):
            return self._number(value)
        if kind is list and not isinstance(value, str | Mapping):
            if not isinstance(value, Iterable):
                raise self._refusal("a list, or text with commas", value)
            return tuple(value)
        if kind is str and not isinstance(value, str):
            raise self._refusal("text", value)
        if kind is PathLike and not (isinstance(value, str | PathLike) and value):
            raise self._refusal("the name of a file", value)
        return value

    def _number(self, value: Any) -> float:
        is_whole, least, most = self.kind is not float, self.option.least, self.option.most
        low, high = -math.inf if least is None else least, math.inf if most is None else most
        is_number = isinstance(value, Integral if is_whole else Real) and not isinstance(
            value, bool
        )
        if not (is_number and low <= value <= high):
            bounds = f" from {low:,}" * (least is not None) + f" to {high:,}" * (most is not None)
            raise self._refusal(f"a {'whole ' * is_whole}number{bounds}", value)
        return int(value) if is_whole else float(value)

    def _refusal(self, wanted: str, value: object) -> InputError:
        # Any other object could be a connection, whose repr may hold a password.
        shown = repr(value) if isinstance(value, str | Real) else f"a {type(value).__name__}"
        return InputError(f"{self.flag} takes {wanted}, not {shown}.")


@functools.cache
def keywords_of(declared: type) -> dict[str, Keyword]:
    """The keywords of a TypedDict: a command's own first, then those of each group in turn."""
    keywords = []
    for name, hint in declared.__annotations__.items():
        is_annotated = hasattr(hint, "__metadata__")
        annotation, option = typing.get_args(hint) if is_annotated else (hint, Option())
        keywords.append(Keyword(name, annotation, option))
    places = {name: place for place, name in enumerate(_shared())}
    keywords.sort(key=lambda keyword: -1 if keyword.option.flag else places.get(keyword.name, -1))
    return {keyword.name: keyword for keyword in keywords}


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Check the keywords of a function that ends in `**options: Unpack[SomeTypedDict]`.

    Its `options` then hold every key, with the default for those not given.
    """
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    keywords = keywords_of(*typing.get_args(rest.annotation))
    known = [parameter.name for parameter in named] + list(keywords)

    @functools.wraps(function)
    def call(*arguments: Any, **given: Any) -> R:
        for name in given:
            if name not in known and name in _shared():
                raise InputError(
                    f"{flag(name)} doesn't apply to {function.__name__}. Leave it out."
                )
            if name not in known:
                raise unknown("option", name, known)
        options: Any = {
            name: keyword.checked(given.get(name)) for name, keyword in keywords.items()
        }
        return function(*arguments, **given | options)

    unpacked = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=x.default, annotation=x.annotation)
        for name, x in keywords.items()
    ]
    call.__signature__ = signature.replace(parameters=named + unpacked)  # type: ignore[attr-defined]
    return call


def _shared() -> list[str]:
    return [field.name for group in GROUPS for field in dataclasses.fields(group)]
