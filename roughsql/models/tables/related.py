"""The definitions of a model's related columns. A model that has none lacks these tables."""

import json
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Style
from roughsql.models.tables.records import Record, Records, Schema, as_json
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.related.definitions import Aggregate, Definitions, Feature, Input
from roughsql.table.related.links import Link

LINKS: Schema = {
    "link_id": int,
    "table_name": str,
    "location": str,
    "key_column": str,
    "parent_table": str,
    "parent_key": str,
    "time_column": str,
    "by_day": bool,
    "reading": str,
    "as_of": str,
}
RELATED: Schema = {
    "related_id": int,
    "column_name": str,
    "table_name": str,
    "aggregate": str,
    "of_table": str,
    "of_column": str,
    "where_table": str,
    "where_column": str,
    "where_value": str,
    "days": int,
    "places": int,
}
SCHEMAS = {"links": LINKS, "related": RELATED}


def write(definitions: Definitions) -> Records:
    """A date that was given as --as-of is not kept, since it is never used again."""
    as_of = definitions.as_of
    links = [
        {
            "link_id": place,
            "table_name": link.name,
            "location": link.location,
            "key_column": link.key,
            "parent_table": link.parent,
            "parent_key": link.parent_key,
            "time_column": link.time,
            "by_day": link.by_day,
            "reading": _written(link.columns.values()),
            "as_of": _written([as_of]) if link.time and isinstance(as_of, Column) else None,
        }
        for place, link in enumerate(definitions.links.values(), 1)
    ]
    related = [
        {
            "related_id": place,
            "column_name": name,
            "table_name": feature.table,
            "aggregate": feature.aggregate.value,
            "where_value": feature.equals,
            "days": feature.days,
            "places": feature.places,
        }
        | {
            f"{role}_{part}": cell
            for role, given in (("of", feature.of), ("where", feature.where))
            for part, cell in (vars(given) if given else {}).items()
        }
        for place, (name, feature) in enumerate(definitions.features.items(), 1)
    ]
    return {"links": links, "related": related}


def read(records: Records) -> Definitions | None:
    if "links" not in records:
        return None
    links = {
        x["table_name"]: Link(
            name=x["table_name"],
            location=x["location"],
            key=x["key_column"],
            parent_key=x["parent_key"],
            parent=x["parent_table"],
            time=x["time_column"],
            by_day=x["by_day"],
            columns={column.name: column for column in _columns(x["reading"])},
        )
        for x in sorted(records["links"], key=itemgetter("link_id"))
    }
    features = {
        x["column_name"]: Feature(
            x["table_name"],
            Aggregate(x["aggregate"]),
            _input(x, "of"),
            _input(x, "where"),
            *itemgetter("where_value", "days", "places")(x),
        )
        for x in sorted(records["related"], key=itemgetter("related_id"))
    }
    times = (column for x in records["links"] for column in _columns(x["as_of"] or "[]"))
    return Definitions(links, features, next(times, None))


def _input(record: Record, role: str) -> Input | None:
    table = record[f"{role}_table"]
    return None if table is None else Input(table, record[f"{role}_column"])


def _written(columns: Iterable[Column]) -> str:
    def entry(x: Column) -> dict[str, Any]:
        form = Style(forms={x.name: x.form}).to_json()["forms"][x.name]
        return {"name": x.name, "kind": x.kind.value, "type": x.type.value, "form": form}

    return as_json([*map(entry, columns)])


def _columns(text: str) -> list[Column]:
    entries = json.loads(text)
    forms = Style.from_json({"forms": {x["name"]: x["form"] for x in entries}}).forms
    return [
        Column(x["name"], Kind(x["kind"]), ValueType(x["type"]), forms[x["name"]]) for x in entries
    ]
