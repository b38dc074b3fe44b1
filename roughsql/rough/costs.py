"""What a set of columns costs to measure, with Turney's shared group costs."""

import math
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Self

from roughsql.errors import InputError, listed, unknown
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.open import open_source
from roughsql.options import Reading, Searching
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.decision_table import DecisionTable


class Price(NamedTuple):
    """One column's price, and its price once another column of its group is paid."""

    cost: Fraction
    discount_cost: Fraction
    group: str | None = None


@dataclass(frozen=True)
class Costs:
    """Prices by column index, as whole numbers of `unit`, so that sums and ties are exact.

    In each group one column pays its full price and the others their discounted one. The buyer
    picks the cheapest order. Where the discounts of a group differ, one more column can therefore
    lower a total: searches prune by `bound` and `discounted`, never by `total` and `marginal`.
    """

    full: tuple[int, ...]
    discounted: tuple[int, ...]
    """The least that each column adds to `bound`."""
    groups: tuple[str | None, ...]
    unit: Fraction = Fraction(1)

    @classmethod
    def of(cls, prices: Sequence[Price]) -> Self:
        amounts = [amount for price in prices for amount in (price.cost, price.discount_cost)]
        unit = Fraction(1, math.lcm(*(amount.denominator for amount in amounts)))
        return cls(
            tuple(int(price.cost / unit) for price in prices),
            tuple(int((p.cost if p.group is None else p.discount_cost) / unit) for p in prices),
            tuple(price.group for price in prices),
            unit,
        )

    @classmethod
    def uniform(cls, columns: int, price: int = 1) -> Self:
        """Every column has one price. At 1, the cheapest set is the shortest."""
        return cls((price,) * columns, (price,) * columns, (None,) * columns)

    def total(self, columns: Collection[int]) -> int:
        return sum(self.discounted[column] for column in columns) + self._shared(columns)

    def marginal(self, column: int, paid: Collection[int]) -> int:
        """What `column` adds to the total of `paid`."""
        return self.total({*paid, column}) - self.total(paid)

    def bound(self, columns: Collection[int]) -> int:
        """At most the total of `columns` and of every superset."""
        opened = {self.groups[column] for column in columns} - {None}
        members = (c for c, group in enumerate(self.groups) if group in opened) if opened else ()
        return sum(self.discounted[column] for column in columns) + self._shared(members)

    def amount(self, units: int) -> float:
        """A total in the user's own currency."""
        return float(units * self.unit)

    def _shared(self, columns: Iterable[int]) -> int:
        """The least that opens each group among `columns`."""
        opening: dict[str, int] = {}
        for column in columns:
            if (group := self.groups[column]) is not None:
                extra = self.full[column] - self.discounted[column]
                opening[group] = min(extra, opening.get(group, extra))
        return sum(opening.values())


def required_costs(searching: Searching) -> Any:
    if searching.costs is None:
        raise InputError(f"--method {searching.method} needs --costs, a table of attribute,cost.")
    return searching.costs


def costs_of(costs: Any, table: DecisionTable, workspace: Workspace) -> Costs | None:
    """The prices of the table's attributes, if `costs` is given. It may price other columns too.

    `costs` is a file or frame of attribute, cost and optionally group and discount_cost. It may
    also be a mapping from each name to a cost, or to a mapping of those last three fields.
    """
    if costs is None:
        return None
    names = table.names(table.columns)
    prices = check_costs(costs, [*names, *table.set_aside, table.decision], workspace)
    if missing := [repr(name) for name in names if name not in prices]:
        raise InputError(
            f"--costs has no price for {listed(missing)}. Add a row for each (0 means free),"
            " or leave them out with --exclude."
        )
    return Costs.of([prices[name] for name in names])


def check_costs(costs: Any, columns: Sequence[str], workspace: Workspace) -> dict[str, Price]:
    """The price of each column that `costs` names."""
    prices: dict[str, Price] = {}
    for row in _mapping_rows(costs) if isinstance(costs, Mapping) else _rows(costs, workspace):
        name = row["attribute"]
        if name not in columns:
            raise InputError(
                f"--costs prices an unknown column. {unknown('column', name, columns)}"
            )
        if name in prices:
            raise InputError(f"--costs prices {name!r} more than once. Keep one of its rows.")
        prices[name] = _price(name, row)
    return prices


def _mapping_rows(costs: Mapping[Any, Any]) -> list[dict[str, Any]]:
    return [
        {**(value if isinstance(value, Mapping) else {"cost": value}), "attribute": str(name)}
        for name, value in costs.items()
    ]


def _rows(costs: Any, workspace: Workspace) -> list[dict[str, Any]]:
    reading = Reading(header=True) if isinstance(costs, str | os.PathLike) else Reading()
    source = open_source(costs, reading, workspace)
    fields = {field.name.strip().lower(): field for field in source.fields}
    if not {"attribute", "cost"} <= fields.keys():
        raise InputError(
            "--costs takes a table with the columns attribute and cost, and optionally group and"
            f" discount_cost. This one has: {listed(field.name for field in source.fields)}."
        )
    cells = {"attribute": q.call("COALESCE", q.text(fields["attribute"].raw), q.lit(""))}
    for name in ("cost", "discount_cost", "group"):
        if name in fields:
            cells[name] = fields[name].read(Kind.NOMINAL)
            if name != "group" and fields[name].kind is Kind.NUMBER:
                cells[name] = fields[name].read(Kind.NUMBER)
    found = source.engine.fetch(q.select(cells.values(), source.relation))
    rows = [dict(zip(cells, row, strict=True)) for row in found if any(row) or row[1] == 0]
    return [{**row, "attribute": row["attribute"].strip()} for row in rows]


def _price(name: str, row: Mapping[str, Any]) -> Price:
    cost = _amount(row.get("cost"), f"the cost of {name!r}")
    group = None if row.get("group") in (None, "") else str(row["group"])
    if row.get("discount_cost") is None:
        return Price(cost, cost, group)
    discount_cost = _amount(row["discount_cost"], f"the discount_cost of {name!r}")
    if discount_cost > cost:
        raise InputError(f"In --costs, the discount_cost of {name!r} is above its cost.")
    return Price(cost, discount_cost, group)


def _amount(value: Any, what: str) -> Fraction:
    try:
        amount = Fraction(str(value))
    except (ValueError, ZeroDivisionError):
        found = "missing" if value is None else repr(value)
        raise InputError(f"In --costs, {what} is {found}. It must be a number.") from None
    if amount < 0:
        raise InputError(f"In --costs, {what} is negative ({value}). It must be 0 or more.")
    return amount
