"""`--relation` and its options, and the forward and exact methods under one."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, Self

from roughsql.errors import InputError, listed, unknown
from roughsql.io.sources.fields import Kind, Source
from roughsql.options import Comparing, Preparing, Searching, directions
from roughsql.rough.exact.method import Exact
from roughsql.rough.greedy.method import Greedy
from roughsql.rough.method import Method, Task, parse_sample
from roughsql.rough.selection import RelationSelection
from roughsql.sql.workspace import Workspace
from roughsql.table.binning import Binning
from roughsql.table.coded import CodedTable
from roughsql.table.concepts.values import label_named
from roughsql.table.cuts import Classes
from roughsql.table.decision_table import DecisionTable
from roughsql.table.labels import label_texts
from roughsql.table.roles import match

if TYPE_CHECKING:
    from roughsql.rough.relations.base import RowRelation

RELATIONS = ("equal", "tolerance", "characteristic", "dominance")
MOST_LABELS = 100
"""Each label, or each of its two unions, takes a column of a statement."""


def checked(comparing: Comparing) -> Comparing:
    """Refuses all that can be refused before any reading."""
    if comparing.relation not in RELATIONS:
        raise unknown("relation", comparing.relation, RELATIONS)
    if comparing.relation != "dominance":
        comparing.refuse_all_but(
            ["relation"], f"--relation {comparing.relation}, only to dominance"
        )
    elif not directions(comparing.monotone):
        raise InputError(
            "--relation dominance needs to know which way each column is better. Pass --monotone"
            " income=up,debt=down, or --monotone '*=up' if more is better in all of them."
        )
    elif not 0 <= comparing.consistency < 1:
        raise InputError(
            f"--consistency takes a share from 0 to below 1, not {comparing.consistency!r}."
        )
    return comparing


def binning_under(comparing: Comparing, bins: str | None) -> Binning:
    """Bins that follow the label would hide the very violations of dominance."""
    return Binning.parse(bins, default="none" if comparing.relation == "dominance" else "mdlp")


def relate(coded: CodedTable, comparing: Comparing) -> "RowRelation":
    from roughsql.rough.relations.dominance import Dominance
    from roughsql.rough.relations.equality import Equality
    from roughsql.rough.relations.matching import Characteristic, Tolerance

    table = coded.table
    table.engine.progress.stage("Grouping the rows")
    if comparing.relation == "dominance":
        share = Fraction(str(comparing.consistency))
        return Dominance(coded, _directions(table, comparing), label_order(table, comparing), share)
    if comparing.relation == "equal":
        return Equality(coded)
    return (Tolerance if comparing.relation == "tolerance" else Characteristic)(coded)


def label_order(table: DecisionTable, comparing: Comparing) -> list[int]:
    """The labels, worst first. Words have no order until the user gives one."""
    texts, given = label_texts(table), comparing.label_order
    if len(texts) > MOST_LABELS:
        raise InputError(
            f"{table.decision!r} has {len(texts):,} labels, and the limit under dominance is"
            f" {MOST_LABELS}. Make fewer with --cuts {table.decision}=A,B."
        )
    if not given and isinstance(cut := table.source.field(table.decision), Classes):
        given = [name for name in cut.names if name in texts]
    if not given:
        if table.decision_kind is Kind.NOMINAL and texts != ("false", "true"):
            raise InputError(
                f"The labels of {table.decision!r} have no order of their own. List them from worst"
                f" to best in --label-order: {listed(texts)}."
            )
        return list(range(len(texts)))
    names = given.split(",") if isinstance(given, str) else given
    order = [texts.index(label_named(texts, str(name).strip())) for name in names]
    if sorted(order) != list(range(len(texts))):
        raise InputError(f"--label-order must name each label once: {listed(texts)}.")
    return order


def _directions(table: DecisionTable, comparing: Comparing) -> dict[int, int]:
    """A column's own name outranks a glob, and a later glob an earlier one."""
    globbed: dict[str, int] = {}
    named: dict[str, int] = {}
    for pattern, way in directions(comparing.monotone).items():
        for name, is_exact in match([pattern], table.source).items():
            (named if is_exact else globbed)[name] = way
    if table.decision in named:
        raise InputError(f"--monotone names {table.decision!r}, which is the decision.")
    ways = globbed | named
    for attribute in table.attributes:
        name, words = attribute.name, [x for x in attribute.words if x[0] not in "<>≤≥"]
        if attribute.missing or words:
            raise InputError(
                f"{name!r} has {f'the cell {words[0]!r}' if words else 'missing values'}, which"
                " dominance can't rank. Leave the column out with --exclude, or leave those rows"
                " out or fill them in."
            )
        if name in ways and attribute.kind is Kind.NOMINAL:
            raise InputError(
                f"--monotone takes in {name!r}, whose categories have no order. Code them as"
                " numbers, or leave it out of --monotone, so that rows must be equal in it."
            )
    return {c: ways[a.name] for c, a in enumerate(table.attributes) if a.name in ways}


@dataclass(frozen=True)
class Related(Method):
    """A forward or an exact method, under another relation than equality."""

    plain: Greedy | Exact
    comparing: Comparing
    sample: int | Literal["all"] | None = None

    @classmethod
    def of(cls, plain: Method, comparing: Comparing, searching: Searching) -> Self:
        where = f"--relation {comparing.relation}"
        if not isinstance(plain, Greedy | Exact):
            raise InputError(
                f"{where} doesn't apply to --method {plain.name}. It goes with gain, rslrs,"
                " quickreduct and entropy, and with shortest and cheapest without --delta."
            )
        if searching.tolerance:
            raise InputError(f"--tolerance counts votes in granules, and {where} has no granules.")
        if isinstance(plain, Exact) and plain.objective == "granules":
            raise InputError(f"{where} has no granules to count. Go by size or by cost instead.")
        return cls(plain.name, plain, comparing, parse_sample(searching.sample))

    @property
    def options(self) -> tuple[str, ...]:
        return self.plain.options

    @property
    def may_fetch_rows(self) -> bool:
        return self.plain.may_fetch_rows

    def given(self, searching: Searching) -> Self:
        return self

    def task(self, source: Source, preparing: Preparing, workspace: Workspace) -> Task:
        task = super().task(source, preparing, workspace)
        return replace(task, binning=binning_under(self.comparing, preparing.bins))

    def check_proof(self) -> None:
        if self.comparing.consistency:
            raise InputError(
                "--proof doesn't apply with --consistency, under which no two rows show that a"
                " column is needed. Leave one of them out."
            )

    def select(self, task: Task) -> RelationSelection:
        from roughsql.rough.relations.reducts import select

        return select(task, self)
