"""`roughsql reducts`."""

from typing import Annotated, Any

from typer import Option

import roughsql
from roughsql.cli.command import command
from roughsql.cli.options import SourceArgument
from roughsql.options import Preparing, Reading, Searching
from roughsql.report.blocks import Report

OTHER_METHODS = set(Searching.names()) - {"costs", "time_limit"}


@command(Preparing, Searching, Reading, without=OTHER_METHODS)
def reducts(
    source: SourceArgument,
    sort: Annotated[
        str | None,
        Option(
            metavar="KEY", help="size, granules or cost. Default: cost with --costs, else size."
        ),
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="Find only the first N reducts in that order.")
    ] = None,
    **options: Any,
) -> Report:
    """List every reduct, and the core.

    \b
    Examples:
      roughsql reducts zoo.csv
      roughsql reducts zoo.csv --sort granules --limit 5
      roughsql reducts patients.csv --costs prices.csv --json
    """
    return roughsql.reducts(source, sort=sort, limit=limit, **options)
