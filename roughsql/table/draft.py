"""A source on its way to a decision table: its decision is counted, and its columns not yet judged.

`prepare` judges them on all rows, and `survey` on a sample.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.style import BLANKS
from roughsql.io.sources.text.columns import text_field
from roughsql.io.sources.text.shapes import NOT_AVAILABLE
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Relation
from roughsql.table.codings import Dictionary, Range, coded_select
from roughsql.table.concepts.column import EXACT_IN_A_DOUBLE
from roughsql.table.decision_table import (
    GROUP,
    RECORDS,
    TIME,
    Attribute,
    DecisionTable,
    value,
    value_name,
)
from roughsql.table.identifiers import ROWS_A_KEY, Identifier, find_identifiers
from roughsql.table.labels import Decision, is_finite, read_outcome
from roughsql.table.patterns import copies_in_row
from roughsql.table.profile import (
    cell,
    count_distinct,
    is_integer,
    measure,
)
from roughsql.table.roles import Roles
from roughsql.table.weights import Weights, read_weights

FEWEST_LINES = 20
"""In a shorter table of counts, an ordinary column often differs in every line."""
FEWEST_GROUPS, MANY_GROUPS = 5, 20
"""A repeated identifier with fewer values than the first can't fill the folds. One with fewer than
the second groups rows only if each value has few, as a person does and a tenant doesn't."""


@dataclass(frozen=True)
class Draft:
    source: Source
    """Without its rows of weight 0."""
    roles: Roles
    weights: Weights
    outcome: Decision

    @classmethod
    def of(cls, source: Source, roles: Roles, row_hash: Expr | None = None) -> Self:
        """Check the weights and the decision. `row_hash` is as for `read_outcome`."""
        decision, weights = roles.decision, Weights()
        for field in (decision, *roles.conditions):
            if roles.overrides.get(field.name) is Kind.NUMBER and field.kind is Kind.NOMINAL:
                _check_numbers(source, field)
        if roles.weight:
            source, weights = read_weights(source, roles.weight, roles.labelled)
        fields = tuple(decision if f.name == decision.name else f for f in source.fields)
        source = replace(source, fields=fields)
        outcome = read_outcome(source, roles, weights, row_hash)
        if any(label.value in BLANKS for label in outcome.labels):  # The first rows had none.
            text = text_field(decision, source)
            roles = replace(roles, decision=replace(text, marks=(*text.marks, *BLANKS)))
            return cls.of(source, roles, row_hash)
        return cls(source, roles, weights, outcome)

    @cached_property
    def table(self) -> DecisionTable:
        """All conditions, none of them measured."""
        roles = self.roles
        group = unmeasured(roles.group, roles) if roles.group else None
        return self.table_of(unmeasured_conditions(roles), group)

    def table_of(self, attributes: Sequence[Attribute], group: Attribute | None) -> DecisionTable:
        """All labelled rows, with these attributes, which are sorted by name."""
        roles, outcome, weights = self.roles, self.outcome, self.weights
        time = unmeasured(roles.time, roles) if roles.time else None
        index = {attribute.name: column for column, attribute in enumerate(attributes)}
        return DecisionTable(
            source=self.source,
            engine=self.source.engine,
            relation=self._relation(attributes, group, time),
            attributes=tuple(attributes),
            decision=roles.decision.name,
            decision_kind=outcome.kind,
            labels=outcome.labels,
            keep=tuple(index[name] for name in roles.keep),
            set_aside=roles.set_aside,
            unlabelled=outcome.unlabelled,
            total=outcome.total,
            weight=roles.weight.name if roles.weight else None,
            fractional=weights.fractional,
            scale=weights.scale,
            weighting_efficiency=weights.efficiency,
            group=group,
            time=time,
        )

    def rows_with(self, **others: Expr) -> Relation:
        """`table.relation`, with further columns that are computed from a row of the source."""
        return self._relation(self.table.attributes, self.table.group, self.table.time, **others)

    def judged_on(self, seen: DecisionTable) -> DecisionTable:
        """All labelled rows, without the columns that can't explain the decision.

        `seen` is `self.table`, or a sample of it. The columns are measured there.
        """
        roles, estimated = self.roles, seen.rows < self.table.rows
        attributes = self._measure(seen)
        set_aside = dict(roles.set_aside)
        for attribute in attributes:
            if attribute.name not in roles.keep and (reason := _lack_of_values(attribute)):
                set_aside[attribute.name] = f"{reason} in the sample" if estimated else reason
        suspects = {
            column: attribute
            for column, attribute in enumerate(attributes)
            if attribute.name not in set_aside and attribute.name not in roles.named
        }
        identifiers = self._identifiers(seen, suspects)
        set_aside |= dict.fromkeys(identifiers, "identifier")
        set_aside = {f.name: set_aside[f.name] for f in self.source.fields if f.name in set_aside}
        usable = [attribute for attribute in attributes if attribute.name not in set_aside]
        if not usable:
            reasons = listed(f"{name} ({reason})" for name, reason in set_aside.items())
            raise InputError(
                f"No column is left to explain {seen.decision!r}. Set aside: {reasons}."
                " To use a column that was taken for an identifier, name it in --columns."
            )
        _check_group_and_time(seen)
        rows = self.outcome.copies
        table = self.table_of(usable, seen.group or _repeated(attributes, identifiers, rows))
        return replace(table, set_aside=set_aside, identifiers=identifiers, estimated=estimated)

    def _measure(self, seen: DecisionTable) -> list[Attribute]:
        attributes = measure(seen.engine, seen.relation, seen.rows, seen.attributes)
        too_long = {
            column: q.text(value(column))
            for column, a in enumerate(attributes)
            if a.integer
            and max(-a.low, a.high) >= EXACT_IN_A_DOUBLE
            and a.name not in self.roles.overrides
            and not a.cuts
        }
        for column, count in count_distinct(
            seen.engine, seen.relation, seen.rows, too_long
        ).items():
            old = attributes[column]
            attributes[column] = Attribute(old.name, Kind.NOMINAL, old.missing, distinct=count)
        return attributes

    def _identifiers(
        self, seen: DecisionTable, suspects: Mapping[int, Attribute]
    ) -> dict[str, Identifier]:
        columns = [(read_as(seen, column, a), a) for column, a in suspects.items()]
        label: Expr = q.col("y")
        if seen.numeric:
            label = q.case((label > q.lit(seen.mean), 1), default=0)

        def find(weight: q.Term, total: int) -> dict[str, Identifier]:
            rows = total
            if seen is not self.table:
                counted = q.select([q.total(weight)], seen.select(q.cols(["w", *seen.carried])))
                [(rows,)] = seen.engine.fetch(counted)
            return find_identifiers(
                self.source, seen.engine, seen.relation, rows, total, columns, label, weight
            )

        found = find(copies_in_row(seen), self.outcome.copies)
        # A column that names each line of a table of counts would explain any label too.
        if FEWEST_LINES <= self.outcome.records < self.outcome.copies:
            lines = {name: x for name, x in find(1, self.outcome.records).items() if not x.repeats}
            found |= lines if len(found | lines) < len(columns) else {}
        return found

    def _relation(
        self,
        attributes: Sequence[Attribute],
        group: Attribute | None,
        time: Attribute | None,
        **others: Expr,
    ) -> Relation:
        """SELECT code of d AS y, v0, …, w FROM (SELECT age AS v0, …, churn AS d FROM source)"""
        source, outcome = self.source, self.outcome
        decision = self.roles.decision
        rows = source.relation
        if outcome.unlabelled:
            test = q.not_null if outcome.labels else is_finite
            rows = q.subquery(q.select([q.star()], rows, where=test(decision.read(outcome.kind))))
        columns = {value_name(column): a for column, a in enumerate(attributes)}
        columns |= {name: a for name, a in ((GROUP, group), (TIME, time)) if a}
        cells = {**cells_of(source, columns), "w": self.weights.w, **others}
        if self.weights.fractional:
            cells[RECORDS] = q.bigint(1)
        items = [q.named(item, name) for name, item in cells.items()]
        if not outcome.labels:
            return q.subquery(q.select([q.named(decision.read(Kind.NUMBER), "y"), *items], rows))
        renamed = q.select([*items, q.named(cell(decision, outcome.kind), "d")], rows)
        values = tuple(label.value for label in outcome.labels)
        coded = {"y": (q.col("d"), Range.holding(values) or Dictionary(values, missing=False))}
        return q.subquery(coded_select(source.engine, renamed, coded, q.cols(cells)))


def unmeasured(field: Field, roles: Roles) -> Attribute:
    kind = roles.kind(field)
    return Attribute(
        field.name,
        kind,
        integer=kind is Kind.NUMBER and is_integer(field),
        cuts=roles.cuts.get(field.name, ()),
        special=roles.codes.get(field.name, ()),
        words=field.form.word_values if kind is Kind.NUMBER else {},
    )


def unmeasured_conditions(roles: Roles) -> list[Attribute]:
    return sorted((unmeasured(field, roles) for field in roles.conditions), key=lambda a: a.name)


def cells_of(source: Source, columns: Mapping[str, Attribute]) -> dict[str, Expr]:
    """What reads each attribute from a row of the source."""
    fields = {field.name: field for field in source.fields}
    return {name: cell(fields[a.name], a.kind) for name, a in columns.items()}


def read_as(seen: DecisionTable, column: int, judged: Attribute) -> Expr:
    """A column of an unjudged table, in its judged kind. Only long integers change, into text."""
    same = seen.attributes[column].kind is judged.kind
    return value(column) if same else q.exact(q.text(value(column)))


def _lack_of_values(attribute: Attribute) -> str | None:
    if attribute.distinct == 0:
        return "empty"
    return "constant" if attribute.distinct == 1 and not attribute.missing else None


def _repeated(
    attributes: Sequence[Attribute], identifiers: Mapping[str, Identifier], rows: int
) -> Attribute | None:
    """The identifier whose rows must be held out together.

    Of those that the label follows, the coarsest: customers hold their orders. Failing that, the
    finest, which costs the folds least.
    """
    fewest = min(max(FEWEST_GROUPS, rows / ROWS_A_KEY), MANY_GROUPS)
    sizes = {n: x.values for n, x in identifiers.items() if x.repeats and x.values >= fewest}
    repeated = [attribute for attribute in attributes if attribute.name in sizes]
    if followed := [a for a in repeated if identifiers[a.name].follows_label]:
        return min(followed, key=lambda a: sizes[a.name])
    return max(repeated, key=lambda a: sizes[a.name], default=None)


def _check_group_and_time(seen: DecisionTable) -> None:
    for flag, name, attribute in (("--group", GROUP, seen.group), ("--time", TIME, seen.time)):
        if attribute:
            ends = [q.minimum(q.col(name)), q.maximum(q.col(name))]
            [(least, greatest)] = seen.engine.fetch(q.select(ends, seen.select(ends)))
            if least == greatest:
                values = "no value" if least is None else "only one value"
                raise InputError(
                    f"{flag} names {attribute.name!r}, which has {values}, so no rows can be held"
                    " out by it."
                )


def _check_numbers(source: Source, field: Field) -> None:
    word = field.read(Kind.NOMINAL)
    stands_for_missing = exp.Upper(this=word).isin(*NOT_AVAILABLE)
    stray = q.all_of([q.is_null(field.read(Kind.NUMBER)), ~stands_for_missing])
    [(example,)] = source.engine.fetch(q.select([q.minimum(word)], source.relation, where=stray))
    if example is not None:
        raise InputError(f"--numeric names {field.name!r}, but it holds {example!r}, not a number.")
