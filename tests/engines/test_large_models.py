"""Models near the engines' limits on the size and nesting of a statement."""

import random

import pyarrow as pa
import pytest
from models import by_hand
from models.random_models import OUTCOMES, SCHEMA, common, counts

import roughsql
from roughsql.api.fitted import Fitted
from roughsql.io.sources.fields import Kind
from roughsql.models.scorecard.card import Card
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.tree.model import Tree
from roughsql.models.tree.node import Node, number_nodes
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")
LABELS = OUTCOMES["two"]
SIDE = 10_000
TOWNS = [f"town {number}" for number in range(2400)]


def node(rng, branch):
    rate = rng.randrange(1001) / 1000
    rates = dict(zip(LABELS, (1 - rate, rate), strict=True))
    return Node.of_labels(branch, counts(rng, LABELS, 99), rates, rng.random() < 0.3)


def tree_of_cuts(rules):
    """Each split halves a box, so that every leaf can be reached."""
    rng = random.Random(0)
    root = node(rng, None)
    leaves = [(root, {"spent": (0, SIDE), "items": (0, SIDE)})]
    while len(leaves) < rules:
        leaf, box = leaves.pop(rng.randrange(min(len(leaves), 300)))
        name = max(box, key=lambda name: box[name][1] - box[name][0])
        (low, high), gaps = box[name], rng.choice([(True, False), (False, True)])
        cut = round(rng.triangular(low, high), 2)
        below = node(rng, Condition.between(name, Kind.NUMBER, high=cut, missing=gaps[0]))
        above = node(rng, Condition.between(name, Kind.NUMBER, low=cut, missing=gaps[1]))
        leaf.adopt(below, above)
        leaves += (below, box | {name: (low, cut)}), (above, box | {name: (cut, high)})
    return Tree(root=number_nodes(root), **common(LABELS))


def tree_of_towns():
    rng = random.Random(0)
    root = node(rng, None)
    root.adopt(*(node(rng, Condition.among("town", [town])) for town in TOWNS))
    return Tree(root=number_nodes(root), **common(LABELS))


def scorecard(rules):
    rng, everyone = random.Random(0), Counts.of_labels(dict.fromkeys(LABELS, 60))

    def rule():
        cuts = {name: float(rng.randrange(SIDE)) for name in ("spent", "items")}
        tests = [Condition.between(name, Kind.NUMBER, low=cut) for name, cut in cuts.items()]
        return tests, [rng.randrange(-20, 21) / 64], counts(rng, LABELS, 99)

    card = Card.of([0.0], [rule() for _ in range(rules)], everyone, "yes", None)
    return Scorecard(card=card, **common(LABELS))


MODELS = {
    "2,500 rules": lambda: tree_of_cuts(2500),
    "2,400 categories": tree_of_towns,
    "scorecard": lambda: scorecard(150),
}


@pytest.fixture(scope="module")
def rows():
    rng, size = random.Random(1), 200
    cells = {name: [None] * size for name in SCHEMA.names}
    cells["town"] = rng.choices([*TOWNS, *[None, "unseen"] * 50], k=size)
    for name in ("spent", "items"):
        cells[name] = rng.choices([*range(SIDE), *[None] * 500], k=size)
    return pa.table(cells, SCHEMA).append_column("k", [range(size)])


@pytest.mark.parametrize("name", MODELS)
def test_the_export_scores_as_predict_does(backend, rows, name):
    fitted, table = Fitted(MODELS[name]()), backend.load(rows)
    described = by_hand.from_model(fitted.model)
    expected = [by_hand.score(described, LABELS, row) for row in rows.to_pylist()]
    routes = [backend.select(fitted.export(dialect=backend.dialect, table=table))]
    if backend.dialect in ("spark", "trino", "snowflake"):  # Each statement takes many seconds.
        routes.append(fitted.predict(rows).to_pylist())
    else:
        routes.append(fitted.predict(backend.reader, table=table).to_pylist())
    for scored in routes:
        by_hand.check(sorted(scored, key=lambda row: row["k"]), expected)


@pytest.mark.parametrize("dialect", ["clickhouse", "athena"])
def test_an_export_past_the_limit_is_refused_with_the_way_out(dialect):
    assert dialect_named(dialect).most_bytes == 262_144
    with pytest.raises(roughsql.InputError, match=r"takes 262,144\. Fit a smaller model"):
        Fitted(tree_of_cuts(6000)).export(dialect=dialect, table="orders")
