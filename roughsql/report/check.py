"""The result of `check`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from roughsql.errors import listed
from roughsql.report.blocks import Block, Grid, Paragraph, percent, plural
from roughsql.report.reduction import MOST_NAMES
from roughsql.report.table_report import TableReport
from roughsql.rough.granules.conflicts import Example

MOST_LINES = 20
"""A grid shows this many lines at most. The JSON has them all."""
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

    def blocks(self) -> list[Block]:
        return [
            Paragraph([self._headline()], bold=True),
            Paragraph([*self._regions(), *self.notes]),
            *self._approximations(),
            *self._examples(),
            *self._suspects(),
            Paragraph(self._other_columns()),
        ]

    def _headline(self) -> str:
        columns = plural(len(self.columns), "column")
        if not self.boundary:
            return f"Consistent: {self.decision} is certain in every row, given {columns}."
        return (
            f"Inconsistent{self._on_bins}: {self.decision} is uncertain in {self.boundary:,} of"
            f" {plural(self.rows, 'row')}, given {columns}."
        )

    def _regions(self) -> list[str]:
        lines = [
            f"Positive region: {plural(self.positive, 'row')} ({percent(self.dependency)})."
            f" Boundary: {plural(self.boundary, 'row')}"
            + (f" in {plural(self.conflicts, 'conflict')}." if self.conflicts else ".")
        ]
        if self.unavoidable_errors:
            lines.append(
                f"Any model{self._on_bins or ' on these columns'} gets at least"
                f" {plural(self.unavoidable_errors, 'row')} wrong, so its accuracy here is at most"
                f" {percent(1 - self.unavoidable_errors / self.rows)}."
            )
        if self.core:
            lines.append(f"Core (in every reduct{self._on_bins}): {listed(self.core, MOST_NAMES)}")
        elif self.positive:
            lines.append(f"The core is empty{self._on_bins}: any one column can go without loss.")
        else:
            lines.append(f"The core is empty{self._on_bins}, since no row is certain.")
        return lines

    def _approximations(self) -> list[Block]:
        shown = sorted(self.approximations, key=lambda one: -one.rows)[:MOST_LINES]
        rows = [
            [_cell(one.label), f"{one.rows:,}", f"{one.lower:,}", f"{one.upper:,}"] for one in shown
        ]
        title = "Approximations"
        if len(shown) < len(self.approximations):
            title += f" of the {len(shown)} commonest of {len(self.approximations):,} labels"
        headers = [self.decision, "rows", "lower (certainly)", "upper (possibly)"]
        return [Grid(headers, rows, "<>>>", title)]

    def _examples(self) -> list[Block]:
        if not self.examples:
            return []
        shown, names = self.examples[:MOST_LINES], list(self.examples[0].values)
        rows = [
            [str(one.conflict), _cell(one.label), f"{one.rows:,}", *map(_cell, one.values.values())]
            for one in shown
        ]
        headers = ["conflict", self.decision, "rows", *names]
        title = "The largest conflicts, with one row of each label"
        return [Grid(headers, rows, "><>" + "<" * len(names), title)]

    def _suspects(self) -> list[Block]:
        lines = []
        for kind, remark in REMARKS.items():
            found = [suspect for suspect in self.suspects if suspect.kind == kind]
            if kind == "stand-in":
                lines += [
                    f"{remark}{self._on_bins}: {listed(s.columns, MOST_NAMES)}"
                    for s in found[:MOST_LINES]
                ]
                if len(found) > MOST_LINES:
                    lines.append(f"So can {len(found) - MOST_LINES:,} more groups; see --json.")
            elif found:
                names = (
                    s.columns[0] + (f" ({percent(s.accuracy)} right alone)" if s.accuracy else "")
                    for s in found
                )
                lines.append(f"{remark}: {listed(names, MOST_NAMES)}")
        return [Paragraph(["Suspect columns:", *(f"- {x}" for x in lines)])] if lines else []

    def _other_columns(self) -> list[str]:
        lines = [] if self.suspects else ["No column looks suspect."]
        return lines + self._table_lines(told=REMARKS)


def _cell(value: str | None) -> str:
    if value is None:
        return "(missing)"
    return value if len(value) <= LONGEST_CELL else value[: LONGEST_CELL - 1] + "…"
