"""The model on the architecture page works as it is written there."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace

import duckdb
from models.random_models import common, probes
from tables import ROOT
from tree.walker import records

import roughsql
from roughsql.api.fitted import Fitted
from roughsql.models.model import Ask, Model, Rule, Scoring
from roughsql.models.tables.counts import counts_cells, read_counts
from roughsql.models.tables.format_4 import LAYOUTS
from roughsql.sql import syntax as q
from roughsql.sql.lookup import constant
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts, whole

PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
NAMES = {x.__name__: x for x in (Ask, Cell, Condition, Counts, Model, Rule, Scoring, constant)}
NAMES |= {"Iterable": Iterable, "Mapping": Mapping, "dataclass": dataclass, "q": q}


def test_a_third_kind_is_stored_scored_exported_and_monitored(monkeypatch):
    names = NAMES | {"__name__": "builtins"}
    exec(re.search(r"### Adding a model.*?```python\n(.*?)```", PAGE, re.DOTALL)[1], names)

    def write(model, tables, conjunctions, sql):
        conjunctions.add("rules", 1, model.rule.conditions)
        counted = enumerate([model.everyone, model.rule.counts])
        tables["rules"] = [{"rule_id": id_, **counts_cells(x)} for id_, x in counted]

    def read(tables, conjunctions, shared):
        everyone, met = (read_counts(x, []) for x in sorted(tables["rules"], key=str))
        rule = Rule(1, conjunctions.of("rules", 1), met)
        return names["Stump"](**shared, everyone=everyone, rule=rule)

    rules = {"rule_id": int, "support": whole, "mean": float, "deviation": float}
    layout = SimpleNamespace(SCHEMAS={"rules": rules}, write=write, read=read)
    monkeypatch.setitem(LAYOUTS, "stump", layout)
    rule = Rule(1, (Condition.among("Plan", ["it's"]),), Counts.of_numbers(90, 7.5, 1))
    stump = names["Stump"](**common(()), everyone=Counts.of_numbers(100, 2.0, 3), rule=rule)
    rows = probes(0)
    expected = [7.5 if plan == "it's" else 2.0 for plan in rows["Plan"].to_pylist()]
    with duckdb.connect() as con:
        con.from_arrow(rows).create("new_rows")
        Fitted(stump).save(con)
        assert roughsql.predict(con, rows)["prediction"].to_pylist() == expected
        assert [row["prediction"] for row in records(con, roughsql.export(con))] == expected
        assert [alert["rule_id"] for alert in roughsql.monitor(con, rows).alerts] == [1]
