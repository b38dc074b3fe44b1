"""`roughsql check`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import roughsql
from roughsql.cli.command import command
from roughsql.cli.options import Replace, SourceArgument
from roughsql.options import Preparing, Reading, Searching
from roughsql.report.blocks import Report

WITHOUT = ("keep", "bins", "method", "tolerance", "sample", "costs", "rho")


@command(Preparing, Searching, Reading, without=WITHOUT)
def check(
    source: SourceArgument,
    bins: Annotated[
        str | None,
        Option(metavar="RULE", help="Compare bins, not raw numbers: mdlp, quantile:K or width:K."),
    ] = None,
    method: Annotated[
        str | None,
        Option(metavar="MODEL", help="Compare neighborhoods: nrs, vpnrs, maxnrs or nmcbrs."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the conflicting rows."),
    ] = None,
    replace: Replace = False,
    **options: Any,
) -> Report:
    """Show how far the columns decide the outcome, conflicting rows, and suspect columns.

    \b
    Examples:
      roughsql check claims.csv --decision fraud
      roughsql check claims.csv --columns age,region --output conflicts.csv
    """
    options |= {"bins": bins, "method": method}
    return roughsql.check(source, output=output, replace=replace, **options)
