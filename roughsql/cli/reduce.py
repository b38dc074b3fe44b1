"""`roughsql reduce`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import roughsql
from roughsql.cli.command import command
from roughsql.cli.options import Replace, SourceArgument
from roughsql.options import Preparing, Reading, Searching
from roughsql.report.blocks import Report


@command(Preparing, Searching, Reading)
def reduce(
    source: SourceArgument,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the kept columns and the decision."),
    ] = None,
    proof: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write plain SQL that proves the result on your own table."),
    ] = None,
    replace: Replace = False,
    **options: Any,
) -> Report:
    """Find a few columns that decide the outcome as well as all columns do.

    \b
    Examples:
      roughsql reduce churn.parquet --decision churned
      roughsql reduce noisy.csv --tolerance auto --output small.csv
      roughsql reduce shop.duckdb --table orders --exclude 'note*' --json
    """
    return roughsql.reduce(source, output=output, proof=proof, replace=replace, **options)
