"""`shortest`, `cheapest` and `astar`."""

from dataclasses import dataclass, replace
from typing import Any

from roughsql.deadline import DEFAULT_SECONDS, Deadline
from roughsql.options import Searching
from roughsql.rough.costs import required_costs
from roughsql.rough.method import Method, Task
from roughsql.rough.neighborhood_search.method import ExactNrs
from roughsql.rough.selection import ExactSelection, Objective

OPTIONS: dict[Objective, tuple[str, ...]] = {
    "granules": ("time_limit",),
    "size": ("delta", "time_limit"),
    "cost": ("costs", "delta", "time_limit"),
}


@dataclass(frozen=True)
class Exact(Method):
    """The reduct that is best by `objective`, with a bound that proves it."""

    objective: Objective
    costs: Any = None
    time_limit: float = DEFAULT_SECONDS

    @property
    def options(self) -> tuple[str, ...]:
        return OPTIONS[self.objective]

    def given(self, searching: Searching) -> Method:
        costs = required_costs(searching) if self.objective == "cost" else None
        if searching.delta is not None:
            return ExactNrs(self.name, costs=costs).given(searching)
        return replace(self, costs=costs, time_limit=Deadline(searching.time_limit).seconds)

    def select(self, task: Task) -> ExactSelection:
        from roughsql.rough.exact.reducts import best_reduct

        return best_reduct(task, self)
