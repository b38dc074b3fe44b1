"""The result of `check`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from roughsql.errors import listed
from roughsql.report.document import Document, Part, Points, Row, Section, Table, Text, Words
from roughsql.report.numbers import MOST_NAMES, percent, plural
from roughsql.report.table_report import TableReport
from roughsql.rough.granules.conflicts import Example

MOST_LINES = 20
"""A table shows this many lines at most. The JSON has them all."""
LONGEST_CELL = 24
REMARKS = {
    "giveaway": "Nearly gives away the label",
    "stand-in": "Can stand in for each other",
    "identifier": "Identifiers, set aside so that they hide no conflict",
    "constant": "Constant",
    "empty": "Empty",
}
"""The kinds of suspects, in the order in which they are listed."""


@dataclass(frozen=True)
class Approximation:
    """One label's rows, the rows that certainly have it, and those that possibly do."""

    label: str
    rows: int
    lower: int
    upper: int

    @property
    def name(self) -> str:
        return self.label


@dataclass(frozen=True)
class Union(Approximation):
    """Under dominance: the rows that have `at least`, or `at most`, the label."""

    direction: str

    @property
    def name(self) -> str:
        return f"{self.direction} {self.label}"


@dataclass(frozen=True)
class Suspect:
    kind: str
    columns: list[str]
    accuracy: float | None = None
    """For a giveaway, the share of rows that it gets right alone."""


@dataclass(frozen=True)
class Check(TableReport):
    """How far a table's columns decide its label, and what looks wrong with them."""

    positive: int
    boundary: int
    dependency: float
    core: list[str]
    conflicts: int | None
    """Groups of rows that agree in every column but not in their label."""
    unavoidable_errors: int | None
    suspects: list[Suspect]
    approximations: list[Approximation] = field(repr=False)
    examples: list[Example] = field(repr=False)
    notes: list[str] = field(repr=False)
    details: Mapping[str, Any] = field(repr=False, default_factory=dict)
    """Further keys for the JSON."""

    def to_dict(self) -> dict[str, Any]:
        shown = asdict(self)
        del shown["details"]
        return shown | dict(self.details)

    def document(self) -> Document:
        return Document(
            f"How far the columns decide {self.decision}",
            self._summary(),
            [self._suspects(), self._examples(), self._approximations(), self._decisions()],
            [*self.notes, *self._table_notes(told=REMARKS)],
        )

    def _summary(self) -> list[Part]:
        decision, columns = self.decision, plural(len(self.columns), "column")
        head = f"Consistent: {decision} is certain in every row, given {columns}."
        text = (
            "No two rows contradict each other, which is usual with many columns or fine numbers."
        )
        action = f"Nothing needs correcting. That doesn't show that {decision} can be predicted."
        if self.boundary:
            head = (
                f"Inconsistent{self._on_bins}: {decision} is uncertain in {self.boundary:,} of"
                f" {plural(self.rows, 'row')}, given {columns}."
            )
            text = f"These columns can't tell those rows from one with another {decision}."
            if self._has_unions:
                text = f"These columns rank those rows one way, and {decision} the other."
            action = (
                "See whether those rows hold mistakes, or differ in a way that no column records."
            )
        if self.unavoidable_errors:
            text += (
                f" Any model{self._on_bins or ' on these columns'} gets at least"
                f" {plural(self.unavoidable_errors, 'row')} wrong, so its accuracy here is at most"
                f" {percent(1 - self.unavoidable_errors / self.rows)}."
            )
        if leaks := [x.columns[0] for x in self.suspects if x.kind == "giveaway"]:
            action = f"Find out whether {listed(leaks)} is known before {decision} is."
        return [Text(text, "lead", head), Text(action, "lead", "What to do:")]

    def _approximations(self) -> Section:
        shown = sorted(self.approximations, key=lambda one: -one.rows)[:MOST_LINES]
        shown = [x for x in self.approximations if x in shown] if self._has_unions else shown
        rows = [Row([_cell(x.name), f"{x.rows:,}", f"{x.lower:,}", f"{x.upper:,}"]) for x in shown]
        title = "Approximations"
        if len(shown) < len(self.approximations):
            title += f" of the {len(shown)} commonest of {len(self.approximations):,} labels"
        regions = (
            f"Positive region: {plural(self.positive, 'row')} ({percent(self.dependency)})."
            f" Boundary: {plural(self.boundary, 'row')}"
            + (f" in {plural(self.conflicts, 'conflict')}." if self.conflicts else ".")
        )
        core = f"The core is empty{self._on_bins}, since no row is certain."
        if self.core:
            core = f"Core (in every reduct{self._on_bins}): {listed(self.core, MOST_NAMES)}"
        elif self.positive:
            core = f"The core is empty{self._on_bins}: any one column can go without loss."
        headers = [Words(self.decision), "Rows", "Lower (certainly)", "Upper (possibly)"]
        return Section("regions", title, [Table(headers, rows), Text(regions), Text(core)])

    @property
    def _has_unions(self) -> bool:
        return isinstance(self.approximations[0], Union)

    def _decisions(self) -> Section:
        if not (decisions := self.details.get("decisions")):
            return Section("decisions", "", [])
        label, accept, reject = (self.details[key] for key in ("label", "accept", "reject"))
        shares = [f"{percent(accept)} or more", "in between", f"{percent(reject)} or less"]
        rows = [
            Row([x, share, f"{decisions[x]:,}"]) for x, share in zip(decisions, shares, strict=True)
        ]
        headers = [Words("Action"), Words(f"Share of {_cell(label)} among like rows"), "Rows"]
        return Section("decisions", "Three-way decisions", [Table(headers, rows)])

    def _examples(self) -> Section:
        rows = [
            Row([_cell(x.label), f"{x.rows:,}", *map(_cell, x.values.values())], id=x.conflict)
            for x in self.examples[:MOST_LINES]
        ]
        names = self.examples[0].values if rows else ()
        table = Table([Words(self.decision), "Rows", *map(Words, names)], rows)
        title = "The largest conflicts, with one row of each label"
        return Section("conflicts", title, [table] if rows else [])

    def _suspects(self) -> Section:
        lines = []
        for kind, remark in REMARKS.items():
            found = [suspect for suspect in self.suspects if suspect.kind == kind]
            if kind == "stand-in":
                groups = (listed(x.columns, MOST_NAMES) for x in found[:MOST_LINES])
                lines += [f"{remark}{self._on_bins}: {names}" for names in groups]
                if len(found) > MOST_LINES:
                    lines.append(f"So can {len(found) - MOST_LINES:,} more groups.")
            elif found:
                names = (
                    s.columns[0] + (f" ({percent(s.accuracy)} right alone)" if s.accuracy else "")
                    for s in found
                )
                lines.append(f"{remark}: {listed(names, MOST_NAMES)}")
        return Section("suspects", "Suspect columns", [Points(lines) if lines else Text("None.")])


def _cell(value: str | None) -> str:
    if value is None:
        return "(missing)"
    return value if len(value) <= LONGEST_CELL else value[: LONGEST_CELL - 1] + "…"
