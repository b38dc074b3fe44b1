"""What all commands have in common: shared options, progress, errors and exit codes."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from roughsql.cli.options import SHARED
from roughsql.cli.progress import TerminalProgress
from roughsql.errors import InputError, RoughSQLError
from roughsql.options import Options, Preparing
from roughsql.report.blocks import Report, as_text, inert

Command = Callable[..., Report | str | None]
ShowSql = Annotated[
    bool, typer.Option("--show-sql", help="Print each statement and its time on standard error.")
]
DryRun = Annotated[
    bool,
    typer.Option("--dry-run", help="Show the columns' treatment and the first statements only."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of the report.")]


def command(
    *groups: type[Options], without: Collection[str] = (), has_json: bool = True
) -> Callable[[Command], Callable[..., None]]:
    """Give a function the options of `groups` in its `**options`, and print what it returns."""
    shared = [name for group in groups for name in group.names() if name not in without]
    added: list[tuple[str, Any, bool | None]] = [
        (name, SHARED[name], None) for name in [*shared, "memory_limit"]
    ]
    added += [("dry_run", DryRun, False)] * (Preparing in groups)
    added += [("as_json", Json, False)] * has_json + [("show_sql", ShowSql, False)]

    def decorate(function: Command) -> Callable[..., None]:
        @functools.wraps(function)
        def run(as_json: bool = False, show_sql: bool = False, **options: Any) -> None:
            try:
                with TerminalProgress(show_sql) as progress:
                    result = function(**options, progress=progress)
            except RoughSQLError as error:
                print(f"Error: {inert(str(error))}", file=sys.stderr)
                raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
            except KeyboardInterrupt:
                print("Interrupted.", file=sys.stderr)
                raise typer.Exit(130) from None
            if result is not None:
                print(_rendered(result, as_json))

        *own, _ = inspect.signature(function).parameters.values()
        parameters = own + [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=form
            )
            for name, form, default in added
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _rendered(result: Report | str, as_json: bool) -> str:
    if isinstance(result, str):
        return result
    if as_json:
        return json.dumps(result.to_dict(), indent=2, default=str)
    return as_text(result.blocks(), styled=sys.stdout.isatty())
