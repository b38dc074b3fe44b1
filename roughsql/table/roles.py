"""What the user's options say about each column, before any row is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from roughsql.errors import InputError, unknown
from roughsql.options import Names, Preparing
from roughsql.sources.fields import Field, Kind, Source

MAX_COLUMNS = 5000


@dataclass(frozen=True)
class Roles:
    decision: Field
    conditions: tuple[Field, ...]
    keep: tuple[str, ...]
    named: frozenset[str]
    """Columns asked for by name. They are never taken for identifiers."""
    overrides: dict[str, Kind]
    set_aside: dict[str, str]

    def kind(self, field: Field) -> Kind:
        return self.overrides.get(field.name) or field.kind or Kind.NOMINAL


def assign_roles(source: Source, options: Preparing) -> Roles:
    decision = _decision(source, options)
    keep, exclude = match(options.keep, source), match(options.exclude, source)
    wanted = match(options.columns, source)
    nominal, numeric = match(options.nominal, source), match(options.numeric, source)
    named = {name for found in (keep, wanted) for name, exact in found.items() if exact}

    for option, found in (("--keep", keep), ("--exclude", exclude)):
        if found.get(decision.name):
            raise InputError(
                f"{decision.name!r} is the decision, so {option} can't name it."
                " To explain another column, pass --decision."
            )
        found.pop(decision.name, None)
    for name in keep:
        if name in exclude:
            raise InputError(f"{name!r} is in both --keep and --exclude. Take it out of one.")
    for name in nominal:
        if name in numeric:
            raise InputError(f"{name!r} is in both --nominal and --numeric. Take it out of one.")

    conditions, set_aside = [], {}
    for field in source.fields:
        if field is decision:
            continue
        if field.name in exclude:
            set_aside[field.name] = "excluded"
        elif wanted and field.name not in wanted and field.name not in keep:
            set_aside[field.name] = "not in --columns"
        elif field.name in source.ignored and field.name not in named:
            set_aside[field.name] = "the file says to ignore it"
        elif field.kind is not None:
            conditions.append(field)
        elif field.name in keep:
            raise InputError(f"{field.name!r} can't be kept: {_ungroupable(field)}.")
        else:
            set_aside[field.name] = _ungroupable(field)
    if len(conditions) > MAX_COLUMNS:
        raise InputError(
            f"{source.name} has {len(conditions):,} columns, and the limit is {MAX_COLUMNS:,}."
            " Choose some with --columns or --exclude."
        )
    overrides = dict.fromkeys(nominal, Kind.NOMINAL) | dict.fromkeys(numeric, Kind.NUMBER)
    return Roles(decision, tuple(conditions), tuple(keep), frozenset(named), overrides, set_aside)


def match(patterns: Names, source: Source) -> dict[str, bool]:
    """The columns that names and globs stand for, in order. True where named outright."""
    names = dict.fromkeys(field.name for field in source.fields)
    found: dict[str, bool] = {}
    for item in [patterns] if isinstance(patterns, str) else patterns:
        for pattern in _split(str(item), names):
            if pattern in names:
                found[pattern] = True
                continue
            matched = sorted(name for name in names if fnmatchcase(name, pattern))
            if not matched:
                raise unknown("column", pattern, names, source.name)
            for name in matched:
                found.setdefault(name, False)
    return found


def _split(item: str, names: dict[str, None]) -> Iterator[str]:
    """Split at commas, except those inside a column's name."""
    parts = item.split(",")
    while parts:
        runs = (end for end in range(len(parts), 0, -1) if ",".join(parts[:end]) in names)
        if end := next(runs, 0):
            yield ",".join(parts[:end])
        elif parts[0].strip():
            yield parts[0].strip()
        del parts[: end or 1]


def _decision(source: Source, options: Preparing) -> Field:
    if len(source.fields) < 2:
        raise InputError(
            f"{source.name} has only one column. It needs a decision and at least one other."
        )
    name = source.decision if options.decision is None else str(options.decision)
    field = source.fields[-1] if name is None else source.field(name)
    if field.kind is None:
        raise InputError(
            f"{field.name!r} can't be the decision: {_ungroupable(field)}."
            " Choose another with --decision."
        )
    return field


def _ungroupable(field: Field) -> str:
    name = field.type.args.get("kind") or field.type.this.name
    return f"type {str(name).lower()} can't be grouped"
