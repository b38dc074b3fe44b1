"""Conditions as cells of a table."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from roughsql.io.sources.fields import Kind
from roughsql.models.tables.records import Record, Records, Schema, as_json
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.values import shown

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
    "conditions": {
        "condition_id": int,
        "part": str,
        "part_id": int,
        **CONDITION,
        "unseen_share": float,
    },
    "categories": {"condition_id": int, "value": str},
}


def condition_cells(x: Condition) -> Record:
    listed = "other_values" if x.negated else "values" if x.values or x.special else "missing"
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
    kind = kinds[cells["column_name"]]
    return Condition(
        cells["column_name"],
        kind,
        cells["condition"],
        () if kind is Kind.NUMBER else tuple(sorted(values)),
        negated=cells["test"] == "other_values",
        interval=ends if cells["test"] == "interval" else None,
        span=tuple(wording["span"]) if wording.get("span") else None,
        words=tuple(map(tuple, wording.get("words", ()))),
        missing=cells["takes_missing"],
        value=cells["value"],
        special=tuple(sorted(map(float, values))) if kind is Kind.NUMBER else (),
    )


def grouped(records: Iterable[Record], key: str) -> dict[int, list[Record]]:
    found = defaultdict(list)
    for record in records:
        found[record[key]].append(record)
    return found


class Conjunctions:
    """The conditions of rules, segments and the like, each under its table and its id there."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, int], list[tuple[Condition, float | None]]] = defaultdict(list)

    def add(
        self, part: str, part_id: int, conditions: Iterable[Condition], shares: Iterable[float] = ()
    ) -> None:
        """`shares` say how far an unseen value meets each condition."""
        self._held[part, part_id] += zip_longest(conditions, shares)

    def of(self, part: str, part_id: int) -> tuple[Condition, ...]:
        return tuple(condition for condition, _ in self._held[part, part_id])

    def shares_of(self, part: str, part_id: int) -> tuple[float, ...]:
        return tuple(share for _, share in self._held[part, part_id] if share is not None)

    def records(self) -> Records:
        owned = [(*owner, *pair) for owner, pairs in self._held.items() for pair in pairs]
        return {
            "conditions": [
                {"condition_id": id_, "part": part, "part_id": part_id, "unseen_share": share}
                | condition_cells(x)
                for id_, (part, part_id, x, share) in enumerate(owned, 1)
            ],
            "categories": [
                {"condition_id": id_, "value": value}
                for id_, (_, _, x, _) in enumerate(owned, 1)
                for value in (*x.values, *(shown(code, x.kind) for code in x.special))
            ],
        }

    @classmethod
    def read(cls, records: Records, kinds: Mapping[str, Kind]) -> "Conjunctions":
        found, categories = cls(), grouped(records["categories"], "condition_id")
        for cells in sorted(records["conditions"], key=lambda cells: cells["condition_id"]):
            values = (row["value"] for row in categories[cells["condition_id"]])
            condition = read_condition(cells, values, kinds)
            found.add(cells["part"], cells["part_id"], [condition], [cells["unseen_share"]])
        return found
