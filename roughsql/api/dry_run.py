"""`dry_run=True`. A function comes here once it has checked all that it can without a scan."""

from collections.abc import Sequence
from dataclasses import replace

from roughsql.api.job import Request
from roughsql.io.sources.fields import Source
from roughsql.report.dry_run import DryRun
from roughsql.rough.costs import check_costs
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.first_statements import expected_scans, first_statements
from roughsql.table.roles import assign_roles

JOINED = "joined_rows"


def plan(
    request: Request, data: Source, workspace: Workspace, then: Sequence[str] | None = None
) -> DryRun:
    """For a run that works on a sample, `then` has the purpose of each scan after the draw."""
    roles = assign_roles(data, request.preparing)
    if request.searching.costs is not None:
        check_costs(request.searching.costs, [field.name for field in data.fields], workspace)
    statements = {}
    if data.parts:
        statements[f"Make the related columns, as {JOINED}"] = data.engine.sql(data.relation.this)
        data = replace(data, relation=q.table(JOINED))
    statements |= first_statements(data, roles, surveys=then is not None)
    scans = [] if data.engine.is_local or data.parts else expected_scans(data, roles, then)
    return DryRun.of(data, roles, statements, scans, is_all=then is not None)
