"""Puts finished tables in the place of old ones. Spark has no transaction over several tables."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from sqlglot import exp

from roughsql.errors import RoughSQLError
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.spark.session import SCRIPTING, Session

Renames = Mapping[exp.Table, exp.Table]


def switch(engine: Engine, session: Session, drafts: Renames, retired: Renames) -> None:
    """Move the tables in `retired` aside, if they exist, then give each draft its table's name.

    Where scripts are allowed the renames are one statement, which the server finishes even if the
    client dies. The table that readers open first is the first to go and the last to appear, so
    they never find half a model.
    """
    # Ctrl-C reaches only the main thread, which then waits here until the switch is over.
    with ThreadPoolExecutor(1) as worker:
        worker.submit(_switch, engine, session, drafts, retired).result()


def _switch(engine: Engine, session: Session, drafts: Renames, retired: Renames) -> None:
    spark, name = session.spark, engine.sql

    def exists(table: exp.Table) -> bool:
        return bool(spark.catalog.tableExists(name(table)))

    def rename(old: exp.Table, new: exp.Table) -> str:
        return f"ALTER TABLE {name(old)} RENAME TO {name(new)}"

    def undo() -> None:
        for old, new in reversed(steps):
            if exists(new) and not exists(old):
                spark.sql(rename(new, old))

    def discard(table: exp.Table) -> None:
        is_view = spark.catalog.getTable(name(table)).tableType in ("VIEW", "TEMPORARY")
        spark.sql(f"DROP {'VIEW' if is_view else 'TABLE'} {name(table)}")

    with session.working():
        leaving = [(table, aside) for table, aside in retired.items() if exists(table)]
    steps = [*leaving, *((draft, table) for table, draft in drafts.items())]
    statements = [rename(*step) for step in steps]
    if SCRIPTING in session.settings:
        statements = [f"BEGIN {'; '.join(statements)}; END"]
    try:
        for statement in statements:
            with engine.running(statement), session.working():
                spark.sql(statement).collect()
    except RoughSQLError:
        session.attempt(undo)
        raise
    for _, aside in leaving:
        session.attempt(discard, aside)
