"""The list of commands."""

from typing import Annotated

import typer

from roughsql.cli.check import check
from roughsql.cli.rank import rank
from roughsql.cli.reduce import reduce
from roughsql.cli.reducts import reducts
from roughsql.cli.tree import evaluate, export, fit, predict, rules

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(reduce)
app.command()(reducts)
app.command()(check)
app.command()(rank)
app.command()(fit)
app.command()(rules)
app.command()(predict)
app.command()(export)
app.command()(evaluate)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"roughsql {version('roughsql')}")
        raise typer.Exit


@app.callback()
def roughsql(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the few columns that decide an outcome, read the rules, and score rows in SQL.

    \b
    Start with:
      roughsql reduce churn.parquet --decision churned
    """
