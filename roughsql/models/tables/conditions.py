"""Conditions as cells of a table."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from roughsql.concepts.condition import Condition
from roughsql.models.tables.records import Record, Records, Schema, as_json
from roughsql.sources.fields import Kind

CONDITION: Schema = {
    "column_name": str,
    "test": str,
    "value": str,
    "low": float,
    "high": float,
    "takes_missing": bool,
    "condition": str,
    "wording": str,
}
"""The cells that describe one condition. Its categories are rows of another table."""
SCHEMAS: dict[str, Schema] = {
    "conditions": {"condition_id": int, "part": str, "part_id": int, **CONDITION},
    "categories": {"condition_id": int, "value": str},
}


def condition_cells(x: Condition) -> Record:
    listed = "other_values" if x.negated else "values" if x.values else "missing"
    return {
        "column_name": x.column,
        "test": "interval" if x.interval else listed,
        "value": x.value,
        "low": x.low,
        "high": x.high,
        "takes_missing": x.missing,
        "condition": x.text,
        "wording": as_json({"span": x.span, "words": x.words}) if x.span or x.words else None,
    }


def read_condition(cells: Record, values: Iterable[str], kinds: Mapping[str, Kind]) -> Condition:
    low, high = cells["low"], cells["high"]
    ends = -math.inf if low is None else low, math.inf if high is None else high
    wording = json.loads(cells["wording"] or "{}")
    return Condition(
        cells["column_name"],
        kinds[cells["column_name"]],
        cells["condition"],
        tuple(sorted(values)),
        negated=cells["test"] == "other_values",
        interval=ends if cells["test"] == "interval" else None,
        span=tuple(wording["span"]) if wording.get("span") else None,
        words=tuple(map(tuple, wording.get("words", ()))),
        missing=cells["takes_missing"],
        value=cells["value"],
    )


def grouped(records: Iterable[Record], key: str) -> dict[int, list[Record]]:
    found = defaultdict(list)
    for record in records:
        found[record[key]].append(record)
    return found


class Conjunctions:
    """The conditions of rules, segments and the like, each under its table and its id there."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, int], list[Condition]] = defaultdict(list)

    def add(self, part: str, part_id: int, conditions: Iterable[Condition]) -> None:
        self._held[part, part_id] += conditions

    def of(self, part: str, part_id: int) -> tuple[Condition, ...]:
        return tuple(self._held[part, part_id])

    def records(self) -> Records:
        owned = [(owner, x) for owner, conditions in self._held.items() for x in conditions]
        return {
            "conditions": [
                {"condition_id": id_, "part": part, "part_id": part_id, **condition_cells(x)}
                for id_, ((part, part_id), x) in enumerate(owned, 1)
            ],
            "categories": [
                {"condition_id": id_, "value": value}
                for id_, (_, x) in enumerate(owned, 1)
                for value in x.values
            ],
        }

    @classmethod
    def read(cls, records: Records, kinds: Mapping[str, Kind]) -> "Conjunctions":
        found, categories = cls(), grouped(records["categories"], "condition_id")
        for cells in sorted(records["conditions"], key=lambda cells: cells["condition_id"]):
            values = (row["value"] for row in categories[cells["condition_id"]])
            found.add(cells["part"], cells["part_id"], [read_condition(cells, values, kinds)])
        return found
