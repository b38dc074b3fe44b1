"""Makes a decision table of a source."""

from dataclasses import replace

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.options import Preparing
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Relation
from roughsql.sources.fields import Field, Kind, Source
from roughsql.sources.text.shapes import NOT_AVAILABLE
from roughsql.table.codings import Dictionary, Range, coded_select
from roughsql.table.decision_table import Attribute, DecisionTable, Label, value_name
from roughsql.table.identifiers import find_identifiers
from roughsql.table.labels import check_labels, read_labels
from roughsql.table.profile import cell, count_distinct, is_integer, measure
from roughsql.table.roles import Roles, assign_roles

EXACT_IN_A_DOUBLE = 2**53


def prepare(source: Source, options: Preparing) -> DecisionTable:
    """Check the decision, measure the other columns, and set aside those that can't explain it."""
    source.engine.progress.stage("Measuring the columns")
    roles = assign_roles(source, options)
    for field in (roles.decision, *roles.conditions):
        if roles.overrides.get(field.name) is Kind.NUMBER and field.kind is Kind.NOMINAL:
            _check_numbers(source, field)
    decision, kind = roles.decision, roles.kind(roles.decision)
    labels, unlabelled = read_labels(source, decision, kind)
    if kind is Kind.NUMBER and any(abs(float(x.value)) >= EXACT_IN_A_DOUBLE for x in labels):
        kind = Kind.NOMINAL
        labels, unlabelled = read_labels(source, decision, kind)
    check_labels(decision.name, kind, labels, decision.name in roles.overrides)
    rows = sum(label.rows for label in labels)
    labelled = source.relation
    if unlabelled:
        has_label = q.not_null(decision.read(kind))
        labelled = q.subquery(q.select([q.star()], labelled, where=has_label))

    set_aside, usable = dict(roles.set_aside), []
    for field, attribute in zip(
        roles.conditions, _measure(source, labelled, rows, roles), strict=True
    ):
        if reason := _reason_to_set_aside(attribute, roles):
            set_aside[field.name] = reason
        else:
            usable.append((field, attribute))
    candidates = [(cell(f, a.kind), a) for f, a in usable if f.name not in roles.named]
    identifiers = find_identifiers(
        source, source.engine, labelled, rows, rows, candidates, cell(decision, kind)
    )
    set_aside |= dict.fromkeys(identifiers, "identifier")
    usable = [pair for pair in usable if pair[0].name not in identifiers]
    if not usable:
        reasons = listed(f"{name} ({reason})" for name, reason in set_aside.items())
        raise InputError(
            f"No column is left to explain {decision.name!r}. Set aside: {reasons}."
            " To use a column that was taken for an identifier, name it in --columns."
        )
    usable.sort(key=lambda pair: pair[0].name)
    index = {field.name: column for column, (field, _) in enumerate(usable)}
    return DecisionTable(
        source=source,
        engine=source.engine,
        relation=_relation(source, labelled, usable, decision, kind, labels),
        attributes=tuple(attribute for _, attribute in usable),
        decision=decision.name,
        decision_kind=kind,
        labels=labels,
        keep=tuple(index[name] for name in roles.keep),
        set_aside={f.name: set_aside[f.name] for f in source.fields if f.name in set_aside},
        unlabelled=unlabelled,
    )


def _measure(source: Source, relation: Relation, rows: int, roles: Roles) -> list[Attribute]:
    fields = roles.conditions
    attributes = measure(source.engine, relation, rows, [(f, roles.kind(f)) for f in fields])
    for place, (field, found) in enumerate(zip(fields, attributes, strict=True)):
        too_long = is_integer(field) and max(-found.low, found.high) >= EXACT_IN_A_DOUBLE
        if too_long and field.name not in roles.overrides:
            attributes[place] = Attribute(field.name, Kind.NOMINAL, found.missing)
    uncounted = {
        place: cell(fields[place], found.kind)
        for place, found in enumerate(attributes)
        if found.distinct is None and found.kind is Kind.NOMINAL
    }
    for place, distinct in count_distinct(source.engine, relation, rows, uncounted).items():
        attributes[place] = replace(attributes[place], distinct=distinct)
    return attributes


def _reason_to_set_aside(attribute: Attribute, roles: Roles) -> str | None:
    if attribute.name in roles.keep:
        return None
    if attribute.distinct == 0:
        return "empty"
    if attribute.distinct == 1 and not attribute.missing:
        return "constant"
    return None


def _relation(
    source: Source,
    labelled: Relation,
    usable: list[tuple[Field, Attribute]],
    decision: Field,
    kind: Kind,
    labels: tuple[Label, ...],
) -> Relation:
    names = [value_name(column) for column in range(len(usable))]
    cells = [q.named(cell(f, a.kind), name) for name, (f, a) in zip(names, usable, strict=True)]
    renamed = q.select([*cells, q.named(cell(decision, kind), "d")], labelled)
    values = tuple(label.value for label in labels)
    coding = Range.holding(values) or Dictionary(values, missing=False)
    others = [*q.cols(names), q.named(q.bigint(1), "w")]
    return q.subquery(coded_select(source.engine, renamed, {"y": (q.col("d"), coding)}, others))


def _check_numbers(source: Source, field: Field) -> None:
    word = field.read(Kind.NOMINAL)
    stands_for_missing = exp.Upper(this=word).isin(*NOT_AVAILABLE)
    stray = q.all_of([q.is_null(field.read(Kind.NUMBER)), ~stands_for_missing])
    [(example,)] = source.engine.fetch(q.select([q.minimum(word)], source.relation, where=stray))
    if example is not None:
        raise InputError(f"--numeric names {field.name!r}, but it holds {example!r}, not a number.")
