"""Both kinds of model are stored, scored and exported alike on every engine."""

import pytest
from engines.backends import new_name
from models.random_models import probes, random_model
from models.routes import check_every_route


def selecting(backend):
    def select(sql):
        if backend.dialect == "spark":
            return [row.asDict() for row in backend.session.sql(sql).collect()]
        with backend.connect() as connection:
            cursor = connection.execute(sql)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    return select


@pytest.mark.parametrize("backend", ["postgres", "spark"], indirect=True)
@pytest.mark.parametrize(
    ("kind", "outcome", "seeds"),
    [
        ("tree", "four", [11, 1, 2]),
        ("tree", "number", [3, 4]),
        ("scorecard", "two", [11, 5, 6, 7]),
        ("scorecard", "four", [8, 9, 10]),
        ("scorecard", "number", [12, 13]),
    ],
)
def test_every_route_agrees(backend, kind, outcome, seeds, monkeypatch):
    """Spark takes seconds for each table, so it gets only the first seed."""
    if outcome == "four":
        monkeypatch.setattr("roughsql.models.scoring.MOST_KEYS_IN_A_CASE", 20)
    rows = probes(seeds[0])
    table = backend.load(rows)
    for seed in seeds[:1] if backend.dialect == "spark" else seeds:
        fitted = random_model(kind, outcome, seed)
        check_every_route(fitted, rows, backend.address, table, new_name("m"), selecting(backend))
