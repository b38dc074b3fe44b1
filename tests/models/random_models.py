"""Random models of both kinds, which no learner made, and rows that probe them."""

import math
import random
from dataclasses import replace
from datetime import date, datetime, timedelta

import pyarrow as pa

from roughsql.api.fitted import Fitted
from roughsql.io.sources.fields import Kind
from roughsql.models.model import Share
from roughsql.models.scorecard.card import Card
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.scorecard.scale import PointScale
from roughsql.models.tree.model import Tree
from roughsql.models.tree.node import Node, number_nodes
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts
from roughsql.table.concepts.findings import (
    Decile,
    Driver,
    Evidence,
    Findings,
    Group,
    Quality,
    Segment,
)

DAY = 86_400
EPOCH = datetime(1970, 1, 1)
COLUMNS = (
    Column("Plan", Kind.NOMINAL, ValueType.TEXT),
    Column("town", Kind.NOMINAL, ValueType.TEXT),
    Column("gift", Kind.NOMINAL, ValueType.BOOLEAN),
    Column("spent", Kind.NUMBER, ValueType.NUMBER),
    Column("items", Kind.NUMBER, ValueType.NUMBER),
    Column("due", Kind.DATE, ValueType.DATE),
    Column("seen", Kind.TIMESTAMP, ValueType.TIMESTAMP),
)
TYPES = [pa.string(), pa.string(), pa.bool_(), pa.float64(), pa.int64(), pa.date32()]
SCHEMA = pa.schema(zip([x.name for x in COLUMNS], [*TYPES, pa.timestamp("us")], strict=True))
CATEGORIES = {
    "Plan": ["a", "A", "it's", "", "<0", "é, ü", "01"],
    "town": [f"{'aZé'[k % 3]}{k}" for k in range(110)],
    "gift": ["false", "true"],
}
CUTS = {
    "spent": [-2.5, 0.0, 0.1, 0.94, 1 / 3, 7e9],
    "items": [0.0, 1.0, 2.5, 4.0],
    "due": [-3.0 * DAY, 19_000.0 * DAY, 19_001.0 * DAY],
    "seen": [1_700_000_000.0, 1_700_000_000.25, 1_700_090_000.0],
}
CODES = {"spent": (-2.5, 0.94), "items": (-1.0, 3.0)}
OUTCOMES = {"two": ("no", "yes"), "four": ("a", "b", "c", "it's d"), "number": ()}


def split(rng, may_have_codes=False):
    """Disjoint conditions on one column. They may leave values, or missing, to nobody."""
    column = rng.choice(COLUMNS)
    name, ways = column.name, rng.choice([2, 2, 2, 3, 6])
    missing = rng.randrange(-1, ways + 1)
    if column.kind is Kind.NOMINAL:
        way = {value: rng.randrange(ways + (rng.random() < 0.2)) for value in CATEGORIES[name]}
        groups = [[value for value in way if way[value] == k] for k in range(ways)]
        tests = [Condition.among(name, some, k == missing) for k, some in enumerate(groups)]
        if rng.random() < 0.5:
            tests[0] = Condition.other_than(name, set(way) - set(groups[0]), missing == 0)
        tests = [test for test in tests if test.values or test.negated or test.missing]
    else:
        cuts = sorted(rng.sample(CUTS[name], min(ways - 1, len(CUTS[name]))))
        ends = zip([-math.inf, *cuts], [*cuts, math.inf], strict=True)
        known = range(6) if name == "items" else ()
        codes = CODES.get(name, ()) if may_have_codes else ()
        tests = [
            Condition.between(name, column.kind, low, high, k == missing, known, special=codes)
            for k, (low, high) in enumerate(ends)
            if k == 0 or rng.random() < 0.9
        ] + [Condition.is_code(name, [code]) for code in codes]
    if missing == ways:
        tests.append(Condition.is_missing(name, column.kind))
    rng.shuffle(tests)
    return tests or split(rng)


def counts(rng, labels, most):
    rows = [rng.choice([1, rng.randrange(1, most), rng.uniform(1, most)]) for _ in labels or "x"]
    if not labels:
        return Counts.of_numbers(rows[0], rng.gauss(50, 9), rng.uniform(1, 5))
    return Counts.of_labels({x: n / len(labels) for x, n in zip(labels, rows, strict=True)})


def random_tree(rng, labels):
    def grown(branch, depth):
        if labels:
            weights = [rng.choice([0, 1, rng.random()]) for _ in labels[1:]] + [0.5]
            rates = {x: w / sum(weights) for x, w in zip(labels, weights, strict=True)}
            node = Node.of_labels(branch, counts(rng, labels, 99), rates, rng.random() < 0.3)
        else:
            node = Node.of_numbers(branch, counts(rng, labels, 99), rng.gauss(50, 9))
        if rng.random() < (0.95, 0.8, 0.5, 0.3, 0)[depth]:
            node.adopt(*(grown(test, depth + 1) for test in split(rng)))
        return node

    return Tree(root=number_nodes(grown(None, 0)), **common(labels))


def random_scorecard(rng, labels):
    """Half have coarse points, so that scores tie. A few have points that would overflow EXP."""
    size, is_coarse = len(labels) if len(labels) > 2 else 1, rng.random() < 0.5
    scale = rng.choice([1, 1, 1, 400])

    def points():
        drawn = [rng.gauss(0, 1) * (rng.random() < 0.8) for _ in range(size)]
        return [scale * (round(x) if is_coarse else x) for x in drawn]

    rules = [[test] for _ in range(rng.randrange(4)) for test in split(rng, is_coarse)]
    rules += [
        [rng.choice(split(rng, is_coarse)) for _ in range(3)] for _ in range(rng.randrange(5))
    ]
    everyone = Counts.of_labels(dict.fromkeys(labels, 60)) if labels else counts(rng, (), 2)
    card = Card.of(
        points(),
        [(tests, points(), counts(rng, labels, 99)) for tests in rules],
        everyone if labels else Counts.of_numbers(120, 0.0, 3),
        rng.choice(labels) if len(labels) == 2 else None,
        rng.choice([None, 0.5, 0.8]) if labels else None,
    )
    return Scorecard(card=card, **common(labels))


def common(labels):
    return {
        "decision": "outcome",
        "decision_type": ValueType.TEXT if labels else ValueType.NUMBER,
        "labels": labels,
        "columns": COLUMNS,
        "method": "auto",
        "options": {},
        "source_columns": tuple(SCHEMA.names),
    }


def random_model(kind, outcome, seed):
    build = {"tree": random_tree, "scorecard": random_scorecard}[kind]
    rng = random.Random(seed)
    model = build(rng, OUTCOMES["two" if outcome == "points" else outcome])
    model = with_unseen(model, rng) if seed % 4 != 2 else model
    if outcome == "points":
        model = model.on_scale(PointScale(*rng.choice([(600, 50, 20), (0, 1, 12.5)])))
    return Fitted(model)


def with_unseen(model, rng):
    """Training had the categories that the model names and most others, and perhaps no gaps."""
    unseen = {}
    for column in model.needed:
        name, tests = column.name, model.tests[column.name]
        no_gaps = not any(test.missing for test in tests) and rng.random() < 0.8
        if column.kind is Kind.NOMINAL:
            seen = model.categories[name] | {x for x in CATEGORIES[name] if rng.random() < 0.8}
            unseen[name] = Condition.other_than(name, seen, no_gaps)
        elif no_gaps:
            unseen[name] = Condition.is_missing(name, column.kind)
    model = replace(model, unseen=unseen)
    if model.kind == "tree":
        return model
    rules = [
        replace(x, shares=tuple(rng.randrange(64) / 64 for _ in x.conditions)) for x in model.rules
    ]
    many = len(model.labels) > 2
    extra = {x: tuple(rng.randrange(-8, 8) / 4 for _ in model.labels) for x in unseen if many}
    return replace(model, card=replace(model.card, rules=tuple(rules), unseen_points=extra))


def with_findings(fitted):
    few = Condition.between("items", Kind.NUMBER, high=2.5, known=[0, 2, 3])
    plans = Condition.other_than("Plan", ["a", "it's"], missing=True)
    findings = Findings(
        "yes",
        0.25,
        Quality(
            90.5,
            Evidence.WEAK,
            (Decile(0.5, 0.4, 0.3), Decile(0.5, 0.1, 0.2)),
            0.7,
            0.5,
            0.8,
            2.0,
            interval=(0.45, 0.9),
        ),
        (Driver("items", 1.0, (Group(few, 40, 0.5), Group(few & few, 9.5, 0.1)), ("spent",)),),
        (Segment((few, plans), 12, 0.9, 3.6, 0.4, None),),
    )
    profile = {name: (Share(tests[0], 7.25),) for name, tests in fitted.model.tests.items()}
    return replace(fitted, model=replace(fitted.model, findings=findings, profile=profile))


def probes(seed, size=150):
    """Rows of missing values, unseen categories, and values at a cut or one step from it."""
    rng, step = random.Random(seed), timedelta(microseconds=1)
    beside = [math.nextafter(x, way) for x in CUTS["spent"] if x for way in (-math.inf, math.inf)]
    values = {
        "Plan": [*CATEGORIES["Plan"], "unseen", "1"],
        "town": [*CATEGORIES["town"], *["a", "zz", None] * 8],
        "gift": [False, True],
        "spent": [*CUTS["spent"], *beside, math.inf, -math.inf, math.nan],
        "items": list(range(-1, 7)),
        "due": [date(1970, 1, 1) + timedelta(x / DAY + k) for x in CUTS["due"] for k in (-1, 0, 1)],
        "seen": [EPOCH + timedelta(0, x) + k * step for x in CUTS["seen"] for k in (-1, 0, 1)],
    }
    cells = {name: rng.choices([*some, None], k=size) for name, some in values.items()}
    return pa.table(cells, SCHEMA).append_column("k", [range(size)])
