"""The result of `reducts`."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Self

from roughsql.errors import listed
from roughsql.report.blocks import Block, Grid, Paragraph, percent, plural
from roughsql.report.methods import BETTER
from roughsql.report.reduction import MOST_NAMES
from roughsql.report.table_report import TableReport, table_fields
from roughsql.rough.selection import Objective

if TYPE_CHECKING:
    from roughsql.rough.exact.reducts import Listing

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
    granules: list[int] = field(repr=False)
    costs: list[float] | None = field(repr=False)
    sort: Objective = field(repr=False)
    stopped_by: str | None = field(repr=False)
    """What ended the search early. If nothing did, the reducts are the first in their order."""
    lower_bound: float | None = field(repr=False)
    """After an early end: no reduct that is missing has a lower size, granule count or cost."""
    dependency: float = field(repr=False)

    @classmethod
    def of(cls, listing: "Listing", core: list[int], complete: bool) -> Self:
        coded, table, costs = listing.coded, listing.coded.table, listing.costs
        lower_bound: float = listing.lower_bound
        if costs and listing.order == "cost":
            lower_bound = costs.amount(listing.lower_bound)
        return cls(
            reducts=[table.names(reduct) for reduct in listing.reducts],
            core=table.names(core),
            complete=complete,
            sizes=[len(reduct) for reduct in listing.reducts],
            granules=list(listing.reducts.values()),
            costs=[costs.amount(costs.total(one)) for one in listing.reducts] if costs else None,
            sort=listing.order,
            stopped_by=listing.stopped_by,
            lower_bound=lower_bound if listing.stopped_by else None,
            dependency=listing.positive / table.rows,
            **table_fields(coded),
        )

    def to_dict(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def blocks(self) -> list[Block]:
        return [
            Paragraph([self._headline()], bold=True),
            Paragraph(self._summary()),
            self._grid(),
            Paragraph(self._other_columns()),
        ]

    def _headline(self) -> str:
        found = f"{plural(len(self.reducts), 'reduct')} for {self.decision}{self._on_bins}"
        if self.complete:
            return f"{found}. There are no others."
        if self.stopped_by:
            return f"{found}, found before {self.stopped_by} ended the search. There may be others."
        return f"{found}, the first by {self.sort}. There are others."

    def _summary(self) -> list[str]:
        lines = [
            f"Core (in every reduct{self._on_bins}): {listed(self.core, MOST_NAMES) or 'empty'}",
            f"Each reduct keeps {percent(self.dependency)} of {plural(self.rows, 'row')} certain,"
            f" as all {plural(len(self.columns), 'column')} do.",
        ]
        if self.lower_bound:
            lines.append(
                f"No missing reduct{self._on_bins} {BETTER[self.sort]} than"
                f" {self.lower_bound:,.12g}. To search longer, raise --time-limit."
            )
        return lines

    def _grid(self) -> Grid:
        rows = [
            [
                str(place + 1),
                str(self.sizes[place]),
                f"{self.granules[place]:,}",
                *([f"{self.costs[place]:,.12g}"] if self.costs else []),
                ", ".join(name for name in reduct if name not in self.core) or "(none)",
            ]
            for place, reduct in enumerate(self.reducts[:MOST_LINES])
        ]
        headers = ["#", "size", "granules", *(["cost"] if self.costs else [])]
        title = f"By {self.sort}"
        if len(rows) < len(self.reducts):
            title += f": the first {len(rows):,}. --json gives them all"
        last = "columns besides the core" if self.core else "columns"
        return Grid([*headers, last], rows, ">" * len(headers) + "<", title)

    def _other_columns(self) -> list[str]:
        lines = []
        if self.complete and (unused := sorted(set(self.columns).difference(*self.reducts))):
            lines.append(f"In no reduct{self._on_bins}: {listed(unused, MOST_NAMES)}")
        return lines + self._table_lines()
