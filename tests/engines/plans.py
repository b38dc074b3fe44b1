"""Writes sql/plans/: `python tests/engines/plans.py`. It needs no server.

The planner runs on DuckDB, and each statement is written down as another engine would be sent it.
"""

import random
import re
from pathlib import Path

import pyarrow as pa

from roughsql.constants import CELLS_TO_CHOOSE_ON
from roughsql.io.sources.fields import Source, describe
from roughsql.learn.auto.reduce import reduce
from roughsql.learn.design import Design
from roughsql.learn.methods import AUTO, method_for
from roughsql.options import Preparing, Searching
from roughsql.progress import Progress
from roughsql.rough.method import Task
from roughsql.sql import syntax as q
from roughsql.sql.engines.duckdb import DuckDB
from roughsql.sql.engines.registry import dialect_named
from roughsql.sql.engines.warehouse import Warehouse, typed_values
from roughsql.sql.workspace import Workspace
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare

FOLDER = Path(__file__).parents[2] / "sql" / "plans"
HEADER = """\
-- Every statement of `roughsql reduce --table loans --method gain --sample 60`, in the {dialect}
-- dialect, for 200 rows of loans(owner BOOLEAN, purpose TEXT, income DOUBLE, repaid TEXT),
-- without the held-out run.
-- Written by `python tests/engines/plans.py`; a test fails when the planner's SQL differs.
"""
DEFAULT_HEADER = """\
-- Every statement of the default `roughsql reduce --table loans`, in DuckDB, for the table of the
-- other plans. Lists of constants are left out, so a statement that differs from an earlier one
-- only in its data is not written again.
-- Written by `python tests/engines/plans.py`; a test fails when the planner's SQL differs.
"""
NOTES = {
    "duckdb": "",
    "postgres": "-- In a read-only transaction, each temporary table is a WITH clause.\n",
    "spark": "-- Each table, and each WITH clause, is a temporary view over a local checkpoint.\n",
}
DIALECTS = tuple(NOTES)
LOCAL = f"-- Working tables of up to {Warehouse.most_held_rows:,} rows are searched in DuckDB.\n"


class Recorder(DuckDB, Progress):
    """Its own progress, so that stages and statements are written down in turn."""

    def __init__(self, dialect):
        super().__init__(self)
        self.dialect, self.script, self._run = dialect_named(dialect), [], "run"

    def sql(self, tree):
        return DuckDB.dialect.render(tree)

    def stage(self, text):
        self.script.append(f"-- {text}")

    def constants(self, **columns):
        return (
            super().constants(**columns) if self.dialect.name == "duckdb" else typed_values(columns)
        )

    def fetch(self, query):
        self._write("", query)
        return super().fetch(query)

    def materialize(self, query):
        table = super().materialize(query)
        kind = "VIEW" if self.dialect.name == "spark" else "TABLE"
        self._write(f"CREATE TEMPORARY {kind} {table.name} AS\n", query)
        return table

    def replace(self, relation, query):
        table = super().replace(relation, query)
        self._write(f"CREATE OR REPLACE TEMPORARY TABLE {table.name} AS\n", query)
        return table

    def _write(self, opening, query):
        self.script.append(f"{opening}{self.dialect.render(query, pretty=True)};")


def loans():
    rng = random.Random(0)

    def row():
        owner, purpose = rng.random() < 0.5, ("car", "home", "study")[int(rng.random() * 3)]
        income = 20 + int(rng.random() * 800) / 10
        repaid = (income > 50 or (owner and purpose == "home")) != (rng.random() < 0.02)
        return {"owner": owner, "purpose": purpose, "income": income, "repaid": "ny"[repaid]}

    return pa.Table.from_pylist([row() for _ in range(200)])


def plan(dialect):
    searching, preparing = Searching("gain", sample=60), Preparing()
    with Workspace() as workspace:
        engine = workspace.enter_context(Recorder(dialect))
        engine.connection.from_arrow(loans()).create("loans")
        source = Source(engine, q.table("loans"), describe(engine, q.table("loans")), "loans")
        method = method_for(searching, preparing)
        Task(prepare(source, preparing), Binning(), method, workspace, assess=False).select()
    header = HEADER.format(dialect=dialect) + NOTES[dialect] + LOCAL * (dialect != "duckdb")
    return header + "\n" + "\n\n".join(engine.script) + "\n"


def default_plan():
    with Workspace() as workspace:
        engine = workspace.enter_context(Recorder("duckdb"))
        engine.is_private = False  # So that no statement goes to a second thread.
        engine.connection.from_arrow(loans()).create("loans")
        source = Source(engine, q.table("loans"), describe(engine, q.table("loans")), "loans")
        reduce(Design(source, Preparing(), AUTO, workspace, CELLS_TO_CHOOSE_ON), AUTO)
    first = {}
    for number, text in enumerate(re.sub(r"'\[[^\"].*?\]',", "'[…]',", x) for x in engine.script):
        is_new = first.setdefault(text, number) == number
        engine.script[number] = text if is_new else "-- An earlier statement, with other data."
    return DEFAULT_HEADER + "\n" + "\n\n".join(engine.script) + "\n"


if __name__ == "__main__":
    (FOLDER / "default.sql").write_text(default_plan())
    for name in DIALECTS:
        (FOLDER / f"{name}.sql").write_text(plan(name))
