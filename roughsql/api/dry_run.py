"""`dry_run=True`, for each function that prepares a decision table."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from roughsql.api.job import workspace_for
from roughsql.options import Preparing, Reading, Searching
from roughsql.search.methods import method_for
from roughsql.sources.database import open_database
from roughsql.sources.open import open_source
from roughsql.table.binning import Binning
from roughsql.table.roles import assign_roles

if TYPE_CHECKING:
    from roughsql.report.dry_run import DryRun

F = TypeVar("F", bound=Callable[..., Any])


def with_dry_run(function: F) -> F:
    """With `dry_run=True`, the function returns a `DryRun`: it scans and writes nothing."""

    @functools.wraps(function)
    def run(*arguments: Any, dry_run: bool = False, **keywords: Any) -> Any:
        if not dry_run:
            return function(*arguments, **keywords)
        given = inspect.signature(function).bind(*arguments, **keywords).arguments
        options = {"decision": given.get("decision"), **given.get("options", {})}
        return _dry_run(given["source"], options)

    return cast(F, run)


def _dry_run(source: Any, options: dict[str, Any]) -> "DryRun":
    from roughsql.engines.warehouse import one_statement
    from roughsql.report.dry_run import DryRun
    from roughsql.table.rehearsal import first_statements

    preparing, searching = Preparing.take(options), Searching.take(options)
    reading = Reading.take(options)
    Binning.parse(preparing.bins)
    if "method" in searching.given():
        method_for(searching, preparing, tree=True)
    with workspace_for(options, Preparing, Searching, Reading) as workspace:
        if database := open_database(source, workspace):
            if reading.query and database.engine.is_local:  # it runs a query at once
                query = one_statement(reading.query, database.engine.dialect)
                reading = replace(reading, query=f"SELECT * FROM ({query}\n) LIMIT 0")
            data = database.source(reading)
        else:
            data = open_source(source, reading, workspace)
        roles = assign_roles(data, preparing)
        return DryRun.of(data, roles, first_statements(data, roles))
