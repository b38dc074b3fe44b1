"""What a view's or a query's plan tells about reading it many times."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

PLAIN_NODES = {"Seq Scan", "Append", "Gather", "Result", "Subquery Scan"}


@dataclass(frozen=True)
class QueryPlan:
    rows: float
    """The planner's estimate."""
    is_plain: bool
    """Whether it only reads tables from end to end."""
    has_filter: bool
    has_unseeded_sample: bool
    functions: frozenset[str]
    tables: frozenset[tuple[str, str]]
    """The schema and name of each table that it reads."""

    @classmethod
    def of(cls, explained: dict[str, Any]) -> Self:
        """From the top node of EXPLAIN (VERBOSE, FORMAT JSON)."""
        nodes = list(_nodes(explained))
        return cls(
            rows=explained["Plan Rows"],
            is_plain=all(node["Node Type"] in PLAIN_NODES for node in nodes),
            has_filter=any("Filter" in node for node in nodes),
            has_unseeded_sample=any(
                "Sampling Method" in node and "Repeatable Seed" not in node for node in nodes
            ),
            functions=frozenset(re.findall(r"(\w+)\(", str(explained))),
            tables=frozenset(
                (node["Schema"], node["Relation Name"]) for node in nodes if "Relation Name" in node
            ),
        )


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in node.get("Plans", ()):
        yield from _nodes(child)
