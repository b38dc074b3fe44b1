"""Scores rows in plain Python, by the text of docs/stored-tables.md and docs/scorecards.md.

`from_model` and `from_tables` each give a plain description, which `score` then follows.
"""

import json
import math
from collections import defaultdict
from fractions import Fraction
from itertools import starmap, zip_longest

import pytest
from tree.walker import as_seconds


def meets(test, row):
    value = row[test["column_name"]]
    if value is None or value != value:
        return test["takes_missing"]
    if test["test"] != "other_values" and type(value) in (int, float):
        is_listed = value in map(float, test["values"])
        if is_listed or test["test"] != "interval":
            return is_listed and test["test"] == "values"
    if test["test"] == "interval":
        low, high, x = test["low"], test["high"], as_seconds(value)
        return (low is None or low < x) and (high is None or x <= high)
    text = str(value).lower() if isinstance(value, bool) else value
    return (text in test["values"]) != (test["test"] == "other_values")


def is_unseen(described, column, row):
    test = described["unseen"].get(column)
    return bool(test) and meets(test, row)


def part_met(card, tests, row):
    """How far a row meets a scorecard's rule."""
    return math.prod(
        Fraction(x["unseen_share"] if is_unseen(card, x["column_name"], row) else meets(x, row))
        for x in tests
    )


def plain(x, share=None):
    """A condition as a row of the stored tables."""
    test = "interval" if x.interval else "other_values" if x.negated else "values"
    cells = {
        "low": x.low,
        "high": x.high,
        "values": x.values + x.special,
        "takes_missing": x.missing,
    }
    return {"column_name": x.column, "test": test, "unseen_share": share, **cells}


def from_model(model):
    unseen = {name: plain(test) for name, test in model.unseen.items()}
    if model.kind == "tree":
        nodes = [
            (plain(x.branch) if x.branch else {})
            | {"node_id": x.id, "parent_id": x.parent and x.parent.id, "estimate": x.estimate}
            | {"counts": x.counts.by_label, "rates": x.rates, "certain": x.certain}
            | {"label": x.label}
            for x in model.nodes
        ]
        return {"nodes": nodes, "unseen": unseen}
    card = model.card
    scored = model.labels if len(model.labels) > 2 else [card.label]
    rules = {0: ([], dict(zip(scored, card.base, strict=True)), card.counts.rows)}
    for x in card.rules:
        points = dict(zip(scored, x.points, strict=True))
        rules[x.id] = [*starmap(plain, zip_longest(x.conditions, x.shares))], points, x.counts.rows
    figures = {"certain_from": card.certain_from, "mean": card.counts.mean, "scale": card.scale}
    figures["extra"] = {name: model.points_by_label(x) for name, x in card.unseen_points.items()}
    return {"rules": rules, "unseen": unseen, **figures}


def from_tables(select):
    """`select(part)` gives the rows of one of the model's tables, as dicts."""

    def by(key, part, cell):
        found = defaultdict(dict)
        for row in select(part):
            found[row[key]][row.get("label", row.get("value"))] = row[cell]
        return found

    [summary], listed = select("model"), by("condition_id", "categories", "value")
    conditions = [x | {"values": listed[x["condition_id"]]} for x in select("conditions")]
    unseen = {x["column_name"]: x for x in conditions if x["part"] == "columns"}
    if summary["kind"] == "tree":
        values, counts = by("node_id", "values", "value"), by("node_id", "counts", "row_count")
        rates = by("node_id", "rates", "probability")
        nodes = [
            x
            | {"values": values[x["node_id"]], "counts": counts[x["node_id"]]}
            | {"rates": rates[x["node_id"]], "certain": x["status"] == "certain"}
            for x in select("nodes")
        ]
        return {"nodes": nodes, "unseen": unseen}
    tests = defaultdict(list)
    for x in conditions:
        if x["part"] == "rules":
            tests[x["part_id"]].append(x)
    points, rows = by("rule_id", "rules", "points"), {x["rule_id"]: x for x in select("rules")}
    rules = {id_: (tests[id_], points[id_], rows[id_]["support"]) for id_ in sorted(rows)}
    figures = {"certain_from": summary["certain_from"], "mean": rows[0]["mean"]}
    figures["scale"] = [summary.get(f"scale_{x}") for x in ("score", "odds", "doubling")]
    figures["extra"] = {
        x["column_name"]: json.loads(x["unseen_points"] or "{}") for x in select("columns")
    }
    return {"rules": rules, "unseen": unseen, **figures}


def score(described, labels, row, label=None):
    """The added columns. For a scorecard also `pushes`, of each column, and `scores`."""
    if "nodes" not in described:
        return added_up(described, labels, row, label)
    nodes = described["nodes"]
    [node] = (x for x in nodes if x["parent_id"] is None)
    path = [node["node_id"]]
    while children := [x for x in nodes if x["parent_id"] == node["node_id"]]:
        taken = [x for x in children if meets(x, row)]
        if not taken or is_unseen(described, children[0]["column_name"], row):
            break
        [node] = taken
        path.append(node["node_id"])
    found = {
        "path": path,
        "prediction": node["label"] if labels else node["estimate"],
        "rule_id": None if children else node["node_id"],
        "confidence": None,
        "status": "fallback" if children else "certain" if node["certain"] else "vote",
    }
    if labels:
        assert node["rates"][node["label"]] == max(node["rates"].values())
        found["confidence"] = node["counts"].get(node["label"], 0) / sum(node["counts"].values())
    return found | ({} if label is None else {"probability": node["rates"].get(label, 0)})


def added_up(card, labels, row, label):
    rules = card["rules"]
    met = {id_: part_met(card, tests, row) for id_, (tests, _, _) in rules.items()}
    scores = {
        x: sum(Fraction(points.get(x, 0)) * met[id_] for id_, (_, points, _) in rules.items())
        for x in labels or [None]
    }
    for column, extra in card["extra"].items():
        for x, points in extra.items():
            scores[x] += Fraction(points) * is_unseen(card, column, row)
    found = {"confidence": None, "status": "vote", "scores": scores}
    found["met"] = {id_ for id_ in rules if met[id_] == 1}
    at, odds, doubling = card["scale"] or (None,) * 3
    if doubling:
        [risk] = rules[0][1]
        found["score"] = scores[risk]
        scores = scores | {risk: -math.log(odds) - (scores[risk] - at) / doubling * math.log(2)}
    if labels:
        found["prediction"] = side = max(labels, key=scores.get)
        weights = {x: math.exp(scores[x] - scores[side]) for x in labels}
        found["confidence"] = 1 / sum(weights.values())
        if card["certain_from"] is not None and found["confidence"] >= card["certain_from"]:
            found["status"] = "certain"
        if label is not None:
            found["probability"] = weights[label] * found["confidence"]
    else:
        found["prediction"], side = float(scores[None]), None

    def push(id_, toward):
        _, points, rows = rules[id_]
        if labels:
            others = [points.get(x, 0) for x in labels if x != toward]
            lean = points.get(toward, 0) - sum(others) / len(others)
        else:
            lean = points[None] * (1 if scores[None] >= card["mean"] else -1)
        return (-lean if doubling else lean) * (met[id_] - rows / rules[0][2])

    found["rule_id"] = max(sorted(found["met"]), key=lambda id_: push(id_, side))
    found["pushes"] = defaultdict(float)
    toward, means = label or (risk if doubling else side), defaultdict(float)
    for id_, (tests, points, rows) in rules.items():
        for test in tests:
            found["pushes"][test["column_name"]] += push(id_, toward) / len(tests)
        if doubling and len(tests) == 1:
            means[tests[0]["column_name"]] += points[risk] * rows / rules[0][2]
    for column, mean in means.items():  # The average is a whole number of points too.
        found["pushes"][column] += (round(mean) - mean) * (1 if toward == risk else -1)
    for column in card["unseen"]:
        if is_unseen(card, column, row):
            found["status"], found["pushes"][column] = "fallback", 0
    return found


def check(scored, expected):
    """Rows as dicts against `score`'s. Only probabilities and pushes may differ, by rounding."""
    assert len(scored) == len(expected)
    for row, wanted in zip(scored, expected, strict=True):
        for name in ("prediction", "rule_id", "status", *{"score"} & wanted.keys()):
            assert row[name] == wanted[name], (name, row)
        for name in {"confidence", "probability"} & wanted.keys():
            assert row[name] == pytest.approx(wanted[name], abs=1e-12), (name, row)
        if "pushes" in wanted:
            reasons = [row[name] for name in row if name.startswith("reason_")]
            named = [x for x in reasons if x is not None]
            assert len(set(named)) == len(named)
            pushes = wanted["pushes"]
            greatest = sorted([*pushes.values(), *[0] * len(reasons)], reverse=True)
            slack = 1e-5 * max(map(abs, [1, *pushes.values()]))
            found = [0 if x is None else pushes[x] for x in reasons]
            assert found == pytest.approx(greatest[: len(reasons)], abs=slack), row
