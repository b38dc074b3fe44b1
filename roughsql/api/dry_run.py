"""`dry_run=True`. A function comes here once it has checked all that it can without a scan."""

from roughsql.api.job import Request
from roughsql.report.dry_run import DryRun
from roughsql.search.costs import check_costs
from roughsql.sources.fields import Source
from roughsql.table.first_statements import first_statements
from roughsql.table.roles import assign_roles
from roughsql.workspace import Workspace


def plan(request: Request, data: Source, workspace: Workspace) -> DryRun:
    roles = assign_roles(data, request.preparing)
    if request.searching.costs is not None:
        check_costs(request.searching.costs, [field.name for field in data.fields], workspace)
    return DryRun.of(data, roles, first_statements(data, roles))
