"""Both kinds of model are stored, scored and exported alike on every engine."""

import pytest
from engines.backends import new_name
from engines.conftest import EMULATED
from models.random_models import OUTCOMES, probes, random_model
from models.routes import check_every_route
from models.test_monitor_alerts import customers, rescaled
from models.test_monitor_figures import check_monitor, with_outcomes

import roughsql

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")


@pytest.mark.parametrize(
    ("kind", "outcome", "seeds"),
    [
        ("tree", "four", [11, 1, 2]),
        ("tree", "number", [3, 4]),
        ("scorecard", "two", [11, 5, 6]),
        ("scorecard", "points", [7, 15]),
        ("scorecard", "four", [8, 9, 10]),
        ("scorecard", "number", [12, 13]),
    ],
)
def test_every_route_agrees(backend, kind, outcome, seeds, monkeypatch):
    """Spark, Trino and the emulators take seconds for each table, so they get only one seed."""
    if outcome == "four":
        monkeypatch.setattr("roughsql.models.scoring.MOST_KEYS_IN_A_CASE", 20)
    rows = backend.storable(probes(seeds[0]))
    table = backend.load(rows)
    for seed in seeds[:1] if backend.dialect in ("spark", "trino", *EMULATED) else seeds:
        fitted = random_model(kind, outcome, seed)
        check_every_route(fitted, rows, backend.address, table, new_name("m"), backend.select)


@pytest.mark.parametrize(("kind", "outcome"), [("tree", "number"), ("scorecard", "four")])
def test_monitor_counts_in_the_engine(backend, kind, outcome):
    rows = with_outcomes(backend.storable(probes(1)), OUTCOMES[outcome], 2)
    check_monitor(random_model(kind, outcome, 24), rows, backend.reader, table=backend.load(rows))


def test_monitor_raises_the_same_alerts_by_month(backend):
    fitted = roughsql.fit(customers(1500, 0), exclude="day")
    rows = customers(600, 1, lambda row: rescaled(row) | {"plan": row["plan"].title()})
    found = fitted.monitor(backend.reader, table=backend.load(rows), by="day").to_dict()
    expected = fitted.monitor(rows, by="day").to_dict()
    assert (
        {x["message"] for x in found["alerts"]}
        == {x["message"] for x in expected["alerts"]}
        != set()
    )
