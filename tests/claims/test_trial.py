"""A seeded slice of benchmarks/trial.py: claims about random tables, against fresh rows."""

import importlib

import pytest
from tables import ROOT

NEVER = ("false signal", "overclaim", "missed signal")
SELDOM = ("uncovered", "group missed", "false alert")
SLICE = [
    {"truth": "none", "outcome": "even", "kind": "numbers", "dependence": "people, no id"},
    {"truth": "none", "outcome": "many labels", "kind": "mixed", "dependence": "people"},
    {"truth": "none", "outcome": "rare", "kind": "categories", "dependence": "copies"},
    {"truth": "none", "outcome": "skewed", "kind": "flags", "dependence": "weights"},
    {"truth": "one", "outcome": "mostly 0", "kind": "categories", "dependence": "none"},
    {"truth": "small group", "outcome": "normal", "kind": "flags", "dependence": "none"},
    {"truth": "parity", "outcome": "even", "kind": "flags", "dependence": "none"},
]


@pytest.fixture
def trial(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    module = importlib.import_module("trial")
    monkeypatch.setattr(module, "FRESH_ROWS", 15_000)
    return module


@pytest.mark.parametrize("job", ["tree", "scorecard", "reduce"])
def test_claims_hold_on_fresh_rows(trial, job):
    records = [
        record
        for seed, axes in enumerate(SLICE)
        if not (job == "scorecard" and axes["truth"] == "parity")
        for record in trial.try_family(
            trial.Family(seed, rows=700, columns=6, option="none", **axes), [job]
        )
    ]
    assert all("claimed" in record for record in records)
    assert [(x["seed"], fault) for x in records for fault in NEVER if x.get(fault)] == []
    assert sum(bool(x.get(fault)) for x in records for fault in SELDOM) <= 1
