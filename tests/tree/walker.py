"""Scores rows from the stored tables alone, by the text of docs/stored-tables.md."""

import math
from datetime import UTC, date, datetime, time

ADDED = ("prediction", "rule_id", "confidence", "status")


def records(con, sql):
    return con.sql(sql).to_arrow_table().to_pylist()


def as_seconds(value):
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, date):
        return as_seconds(datetime.combine(value, time()))
    if isinstance(value, time):
        return as_seconds(datetime.combine(date(1970, 1, 1), value))
    return float(value)


class Walker:
    def __init__(self, con, name="rct"):
        self.nodes = records(con, f"FROM {name}_nodes")
        self.values = {(r["node_id"], r["value"]) for r in records(con, f"FROM {name}_values")}
        self.unseen = {
            x["column_name"]: x
            for x in records(con, f"FROM {name}_conditions WHERE part = 'columns'")
        }
        self.seen = {
            (r["condition_id"], r["value"]) for r in records(con, f"FROM {name}_categories")
        }

    def takes(self, node, value):
        if value in (None, "") or (isinstance(value, float) and math.isnan(value)):
            return node["takes_missing"]
        if node["test"] in ("values", "other_values"):
            text = str(value).lower() if isinstance(value, bool) else str(value)
            unseen = self.unseen.get(node["column_name"])
            if unseen and (unseen["condition_id"], text) not in self.seen:
                return False
            return ((node["node_id"], text) in self.values) == (node["test"] == "values")
        return (
            node["test"] == "interval"
            and (node["low"] is None or node["low"] < as_seconds(value))
            and (node["high"] is None or as_seconds(value) <= node["high"])
        )

    def path(self, row):
        path = [node for node in self.nodes if node["parent_id"] is None]
        while True:
            children = [node for node in self.nodes if node["parent_id"] == path[-1]["node_id"]]
            taken = [node for node in children if self.takes(node, row[node["column_name"]])]
            assert len(taken) <= 1
            if not taken:
                return path
            path += taken

    def score(self, row):
        node = self.path(row)[-1]
        if not node["is_leaf"]:
            return node["label"], None, node["confidence"], "fallback"
        return node["label"], node["node_id"], node["confidence"], node["status"]


def added(rows):
    return [tuple(row[name] for name in ADDED) for row in rows]
