"""The program that holds the commands."""

from typing import Annotated

import typer

from roughsql.cli.commands import COMMANDS
from roughsql.cli.parsing import Command

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in COMMANDS:
    app.command(cls=Command)(command)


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
