"""What the user's options say about each column, before any row is read."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from roughsql.errors import InputError, unknown
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.options import Names, Preparing
from roughsql.sql import syntax as q
from roughsql.table.concepts.values import as_number
from roughsql.table.cuts import SPECIAL_USAGE, Classes, parse_cuts, written_cuts

MAX_COLUMNS = 5000
"""Planning time grows with the columns, and at this many a run already takes a minute."""


@dataclass(frozen=True)
class Roles:
    decision: Field
    conditions: tuple[Field, ...]
    keep: tuple[str, ...]
    named: frozenset[str]
    """Columns asked for by name. They are never taken for identifiers."""
    overrides: dict[str, Kind]
    set_aside: dict[str, str]
    numeric_decision: bool
    """Whether --numeric names the decision. A glob doesn't count."""
    cuts: dict[str, tuple[float, ...]]
    """Of conditions. A decision with cuts is read as `Classes`."""
    codes: dict[str, tuple[float, ...]]
    """Those of --special."""
    weight: Field | None
    group: Field | None
    time: Field | None

    def kind(self, field: Field) -> Kind:
        return self.overrides.get(field.name) or field.kind or Kind.NOMINAL

    @property
    def labelled(self) -> q.Expr:
        """Whether a row of the source has a decision."""
        return q.not_null(self.decision.read(self.kind(self.decision)))


def assign_roles(source: Source, options: Preparing) -> Roles:
    special = _special_columns(source, options)
    decision = _decision(source, options, special)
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
        flags = [flag for flag, other in special.items() if other is field]
        if flags and field.name not in named:
            set_aside[field.name] = source.set_aside.get(field.name, flags[0])
        elif field.name in exclude:
            set_aside[field.name] = "excluded"
        elif wanted and field.name not in wanted and field.name not in keep:
            set_aside[field.name] = "not in --columns"
        elif field.name in source.ignored and field.name not in named:
            set_aside[field.name] = "the file says to ignore it"
        elif field.name in source.set_aside and field.name not in named:
            set_aside[field.name] = source.set_aside[field.name]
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
    weight, group, time = (special.get(flag) for flag in ("--weight", "--group", "--time"))
    if time and (overrides.get(time.name) or time.kind) is Kind.NOMINAL:
        raise InputError(
            f"--time names {time.name!r}, which holds categories. It takes dates, times or numbers."
            " If these are dates, pass --date-format."
        )
    cuts = _cuts(source, options, overrides)
    numeric_decision = numeric.get(decision.name, False)
    if decision.name in cuts:
        kind = overrides.pop(decision.name, None) or decision.kind or Kind.NOMINAL
        decision, numeric_decision = Classes.cut(decision, kind, cuts.pop(decision.name)), False
    used = [field.name for field in (decision, *conditions, *special.values())]
    source.engine.will_read(source.relation, used)
    return Roles(
        decision=decision,
        conditions=tuple(conditions),
        keep=tuple(keep),
        named=frozenset(named),
        overrides=overrides,
        set_aside=set_aside,
        numeric_decision=numeric_decision,
        cuts=cuts,
        codes=_codes(source, options, overrides, decision.name),
        weight=weight,
        group=group,
        time=time,
    )


def unused(source: Source, options: Preparing) -> set[str]:
    """The columns that the options rule out. It needs no kinds, so it can spare finding them."""
    names = [field.name for field in source.fields]
    special = {source.spelled(str(x)) for x in (options.weight, options.group, options.time) if x}
    special |= source.set_aside.keys()
    last = [source.decision] if source.decision else [x for x in names if x not in special][-1:]
    decision = last if options.decision is None else [source.spelled(str(options.decision))]
    wanted = {*(match(options.columns, source) or names), *match(options.keep, source)}
    return {*names} - (wanted - {*match(options.exclude, source)}) - special - {*decision}


def match(patterns: Names, source: Source) -> dict[str, bool]:
    """The columns that names and globs stand for, in order. True where named outright."""
    names = dict.fromkeys(field.name for field in source.fields)
    found: dict[str, bool] = {}
    for item in [patterns] if isinstance(patterns, str) else patterns:
        for pattern in map(source.spelled, _split(str(item), names)):
            if pattern in names:
                found[pattern] = True
                continue
            matched = sorted(name for name in names if fnmatchcase(name, pattern))
            if not (matched or source.engine.is_local):
                matched = sorted(x for x in names if fnmatchcase(x.lower(), pattern.lower()))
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


def _special_columns(source: Source, options: Preparing) -> dict[str, Field]:
    """The columns that describe rows and don't explain them, by the option that names each."""
    # Under --time an entity comes again in later periods, as it will when the model is used.
    group = options.group if options.time else options.group or source.group
    names = {"--weight": options.weight, "--group": group, "--time": options.time}
    special = {flag: source.field(str(name)) for flag, name in names.items() if name is not None}
    for flag, field in special.items():
        if field.kind is None:
            raise InputError(f"{flag} can't name {field.name!r}: {_ungroupable(field)}.")
    if (weight := special.get("--weight")) and weight.kind not in (Kind.NUMBER, Kind.NOMINAL):
        raise InputError(
            f"--weight names {weight.name!r}, which holds {weight.kind}s, not numbers."
        )
    return special


def _codes(
    source: Source, options: Preparing, overrides: dict[str, Kind], decision: str
) -> dict[str, tuple[float, ...]]:
    """A glob stands for the columns of numbers that it matches."""
    codes: dict[str, set[float]] = {}
    for pattern, written in written_cuts(options.special, SPECIAL_USAGE):
        numbers = [as_number(str(code)) for code in written]
        if not (numbers and all(x is not None and math.isfinite(x) for x in numbers)):
            raise InputError(f"--special takes numbers for {pattern!r}, such as {pattern}=-9,999.")
        for name, is_named in match([pattern], source).items():
            if name != decision and (overrides.get(name) or source.field(name).kind) is Kind.NUMBER:
                codes.setdefault(name, set()).update(x + 0.0 for x in numbers if x is not None)
            elif is_named:
                what = "is the decision" if name == decision else "doesn't hold numbers"
                raise InputError(f"--special names {name!r}, which {what}.")
    return {name: tuple(sorted(some)) for name, some in codes.items()}


def _cuts(
    source: Source, options: Preparing, overrides: dict[str, Kind]
) -> dict[str, tuple[float, ...]]:
    cuts = {}
    for name, written in written_cuts(options.cuts):
        name = source.spelled(name)
        if name in cuts:
            raise InputError(f"--cuts names {name!r} twice. Give all its cuts at once.")
        kind = overrides.get(name) or source.field(name).kind or Kind.NOMINAL
        cuts[name] = parse_cuts(name, kind, written)
    return cuts


def _decision(source: Source, options: Preparing, special: dict[str, Field]) -> Field:
    if len(source.fields) < 2:
        raise InputError(
            f"{source.name} has only one column. It needs a decision and at least one other."
        )
    name = source.decision if options.decision is None else str(options.decision)
    taken = {field.name: flag for flag, field in special.items()}
    free = [field for field in source.fields if field.name not in taken] or source.fields
    field = free[-1] if name is None else source.field(name)
    if field.name in taken:
        raise InputError(f"{field.name!r} is the decision, so {taken[field.name]} can't name it.")
    if field.kind is None:
        raise InputError(
            f"{field.name!r} can't be the decision: {_ungroupable(field)}."
            " Choose another with --decision."
        )
    return field


def _ungroupable(field: Field) -> str:
    name = field.type.args.get("kind") or field.type.this.name
    return f"type {str(name).lower()} can't be grouped"
