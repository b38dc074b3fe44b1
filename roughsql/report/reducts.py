"""The result of `reducts`."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Self

from roughsql.errors import listed
from roughsql.report.document import Document, Note, Row, Section, Table, Text, Words
from roughsql.report.methods import RELATIONS, SEARCH_LONGER, better_than
from roughsql.report.numbers import MOST_NAMES, percent, plural
from roughsql.report.table_report import TableReport, table_fields
from roughsql.rough.selection import Objective

if TYPE_CHECKING:
    from roughsql.rough.exact.reducts import ReductListing

USE = "Choose the reduct whose columns are easiest to collect, and test it on new rows."
MOST_LINES = 1000
"""A report shows this many reducts at most. The JSON has them all."""


@dataclass(frozen=True)
class Reducts(TableReport):
    """`sizes`, `granules` and `costs` run parallel to `reducts`."""

    reducts: list[list[str]]
    core: list[str]
    complete: bool
    """Whether `reducts` holds every reduct."""
    sizes: list[int] = field(repr=False)
    granules: list[int] | None = field(repr=False)
    """None under a relation that has none."""
    costs: list[float] | None = field(repr=False)
    sort: Objective = field(repr=False)
    stopped_by: str | None = field(repr=False)
    """What ended the search early. If nothing did, the reducts are the first in their order."""
    lower_bound: float | None = field(repr=False)
    """After an early end: no reduct that is missing has a lower size, granule count or cost."""
    dependency: float = field(repr=False)
    relation: str = field(repr=False)

    @classmethod
    def of(cls, listing: "ReductListing", core: list[int], complete: bool, relation: str) -> Self:
        coded, table, costs = listing.coded, listing.coded.table, listing.costs
        lower_bound: float = listing.lower_bound
        if costs and listing.order == "cost":
            lower_bound = costs.amount(listing.lower_bound)
        return cls(
            reducts=[table.names(reduct) for reduct in listing.reducts],
            core=table.names(core),
            complete=complete,
            sizes=[len(reduct) for reduct in listing.reducts],
            granules=list(listing.reducts.values()) if all(listing.reducts.values()) else None,
            costs=[costs.amount(costs.total(one)) for one in listing.reducts] if costs else None,
            sort=listing.order,
            stopped_by=listing.stopped_by,
            lower_bound=lower_bound if listing.stopped_by else None,
            dependency=listing.positive / table.rows,
            relation=relation,
            **table_fields(coded),
        )

    def to_dict(self) -> dict[str, Any]:
        shown = {part.name: getattr(self, part.name) for part in fields(self)}
        return shown | {"related": [*map(vars, self.related)]}

    def document(self) -> Document:
        meaning = (
            "A reduct is a set of columns, with none to spare, that keeps"
            f" {percent(self.dependency)} of {plural(self.rows, 'row')} certain, as all"
            f" {plural(len(self.columns), 'column')} do. That wasn't tested on new rows."
        )
        core = f"Core (in every reduct{self._on_bins}): {listed(self.core, MOST_NAMES) or 'empty'}"
        return Document(
            f"The smallest sets of columns that decide {self.decision}",
            [
                Text("", "lead", self._headline()),
                Text(meaning),
                Text(core),
                Text(USE, "lead", "What to do:"),
            ],
            [self._listing()],
            [*self._notes(), *self._table_notes()],
        )

    def _headline(self) -> str:
        found = f"{plural(len(self.reducts), 'reduct')} for {self.decision}{self._on_bins}"
        if self.complete:
            return f"{found}. There are no others."
        if self.stopped_by:
            return f"{found}, found before {self.stopped_by} ended the search. There may be others."
        return f"{found}, the first by {self.sort}. There are others."

    def _listing(self) -> Section:
        rows = []
        for place, reduct in enumerate(self.reducts[:MOST_LINES]):
            names = ", ".join(name for name in reduct if name not in self.core) or "(none)"
            cost = f"{self.costs[place]:,.12g}" if self.costs else ""
            granules = f"{self.granules[place]:,}" if self.granules else ""
            rows.append(Row([names, str(len(reduct)), granules, cost], id=place + 1))
        first = Words("Columns besides the core" if self.core else "Columns")
        title = f"By {self.sort}" + f": the first {len(rows):,}" * (len(rows) < len(self.reducts))
        return Section("reducts", title, [Table([first, "Size", "Granules", "Cost"], rows)])

    def _notes(self) -> list[str]:
        notes = ["--json gives every reduct."] * (len(self.reducts) > MOST_LINES)
        notes += [Note.of(RELATIONS[self.relation])] if self.relation in RELATIONS else []
        if self.lower_bound:
            better = better_than(self.sort, self.lower_bound)
            bound = f"No missing reduct{self._on_bins} {better}."
            notes.append(Note.of(bound, SEARCH_LONGER) if better else SEARCH_LONGER)
        if self.complete and (unused := sorted(set(self.columns).difference(*self.reducts))):
            notes.append(Note.of(f"In no reduct{self._on_bins}: {listed(unused, MOST_NAMES)}"))
        return notes
