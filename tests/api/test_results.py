"""A result has the keys of its JSON as attributes."""

import dataclasses
import json
import pickle

import pytest
import typer
from tables import DATASETS

import roughsql
from roughsql.cli.app import app

ZOO = DATASETS / "zoo.csv"
COMMANDS = typer.main.get_command(app).commands
FEW = ["milk", "legs", "fins"]
VARIANTS = [
    ("reduce", {"method": "gain"}),
    ("reduce", {"method": "shortest"}),
    ("reduce", {"method": "vpnrs"}),
    ("check", {"method": "nrs"}),
    ("fit", {"dry_run": True}),
]
WITH_JSON = [name for name, x in COMMANDS.items() if any(p.name == "as_json" for p in x.params)]
OTHER_FORM = {("fit", "rules"), ("fit", "statements")}
"""A model's `rules` is the method that lists them, and a dry run's `statements` a mapping."""


def plain(value):
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else str(value)


@pytest.mark.parametrize(
    ("name", "options"), [(name, {}) for name in WITH_JSON] + VARIANTS, ids=str
)
def test_every_key_is_an_attribute(name, options, store, tmp_path):
    needed = {"store": store, "source": ZOO, "columns": FEW, "folds": 2, "reducts": 2}
    needed |= {"by": "milk", "decision": "legs"} if name == "compare" else {}
    if name == "predict":
        needed["output"] = tmp_path / "scored.csv"
    given = {p.name: needed[p.name] for p in COMMANDS[name].params if p.name in needed}
    result = pickle.loads(pickle.dumps(getattr(roughsql, name)(**given | options)))
    keys = json.loads(json.dumps(result.to_dict(), default=str, allow_nan=False))
    assert set(keys) <= set(dir(result))
    for key, value in keys.items():
        attribute = getattr(result, key)
        if (name, key) not in OTHER_FORM:
            assert json.loads(json.dumps(attribute, default=plain)) == value, key
    assert not hasattr(result, "colums")
