"""`roughsql check`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import roughsql
from roughsql.cli.command import command
from roughsql.cli.options import Replace, SourceArgument
from roughsql.options import Preparing, Reading
from roughsql.report.blocks import Report


@command(Preparing, Reading, without=("keep", "bins"))
def check(
    source: SourceArgument,
    bins: Annotated[
        str | None,
        Option(metavar="RULE", help="Compare bins, not raw numbers: mdlp, quantile:K or width:K."),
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
    return roughsql.check(source, bins=bins, output=output, replace=replace, **options)
