"""`roughsql rank`."""

from typing import Annotated, Any

from typer import Option

import roughsql
from roughsql.cli.command import command
from roughsql.cli.options import SourceArgument
from roughsql.options import Preparing, Reading
from roughsql.report.blocks import Report


@command(Preparing, Reading, without=["keep"])
def rank(
    source: SourceArgument,
    reducts: Annotated[int, Option(metavar="N", help="How many reducts to find.")] = 40,
    seed: Annotated[int, Option(metavar="N", help="Chooses the random parts.")] = 0,
    method: Annotated[
        str, Option(metavar="NAME", help="One of gain, rslrs, quickreduct, entropy.")
    ] = "gain",
    tolerance: Annotated[
        str | None,
        Option(
            metavar="SHARE",
            help="Accuracy that each reduct may give up. Default: a tenth of the share of rows"
            " that lack the commonest label.",
        ),
    ] = None,
    **options: Any,
) -> Report:
    """Rank the columns over many reducts, against shuffled columns.

    \b
    Examples:
      roughsql rank churn.parquet --decision churned
      roughsql rank genes.csv --reducts 200 --json
    """
    return roughsql.rank(
        source, reducts=reducts, seed=seed, method=method, tolerance=tolerance, **options
    )
