"""What all commands have in common: options, progress, errors and exit codes."""

import functools
import inspect
import json
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from roughsql import signals
from roughsql.api.signatures import Keyword, Option, Switch, keywords_of
from roughsql.cli.progress import TerminalProgress, say
from roughsql.errors import AlertError, EngineError, InputError, RoughSQLError
from roughsql.inert import inert
from roughsql.report.base import Report
from roughsql.report.draw.terminal import as_text

Command = Callable[..., object]

DRY_RUN = Keyword(
    "dry_run", bool, Option(help="Show the columns' treatment and the first statements only.")
)
JSON = Keyword("as_json", bool, Option(help="Print JSON in place of the report.", flag="--json"))
READER_LEFT = 141
"""The status of a program that SIGPIPE ends, as in `roughsql rules … | head`."""
SHORT_FLAGS = {"output": ["-o"]}
PARSED_AS = {bool: bool, int: int, float: float, list: list[str]}
"""By a keyword's kind. Any other reaches the function as text."""


def command(declared: type, first: str, *, has_json: bool = True) -> Callable[[Command], Command]:
    """Make a command, whose `**options` are the keywords `declared`. Its result is printed.

    `first` names the options that most people need. One that takes a decision has `--dry-run`.
    """

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def run(as_json: bool = False, **options: Any) -> None:
            try:
                if has_json:  # It has a report, so find out now whether that can be printed.
                    _show("")
                with TerminalProgress(options["show_sql"]) as progress:
                    result, status = _outcome(function, **options, progress=progress)
                    text = None if result is None else _rendered(result, as_json)
                if text is not None:
                    _show(f"{text}\n")
            except (RoughSQLError, OSError, MemoryError) as error:
                say(f"Error: {inert(str(error)) or 'There is no memory left.'}\n")
                raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
            except KeyboardInterrupt:
                say("Interrupted.\n")
                raise typer.Exit(130) from None
            if status:
                raise typer.Exit(status)

        *own, _ = inspect.signature(function).parameters.values()
        keywords = [keyword for keyword in keywords_of(declared).values() if keyword.option.help]
        keywords += [DRY_RUN] * any(p.name == "decision" for p in own) + [JSON] * has_json
        parameters = own + [_parameter(keyword) for keyword in keywords]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.first = first.split()  # type: ignore[attr-defined]
        return run

    return decorate


def _outcome(function: Command, /, **options: Any) -> tuple[object, int]:
    """What to print, and the exit status."""
    try:
        return function(**options), 0
    except AlertError as alerted:
        return alerted.result, 3


def _parameter(keyword: Keyword) -> inspect.Parameter:
    flag, parsed_as = keyword.flag, PARSED_AS.get(keyword.kind, str)
    is_switch = keyword.kind is Switch
    option = typer.Option(
        flag,
        *SHORT_FLAGS.get(keyword.name, ()),
        *[f"--no-{flag[2:]}"] * is_switch,
        parser=_switched if is_switch else None,
        metavar=keyword.option.metavar,
        help=keyword.option.help,
        show_default=keyword.option.default not in (None, ""),
    )
    annotation: Any = Annotated[parsed_as | None, option]
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(keyword.name, kind, default=keyword.default, annotation=annotation)


def _switched(text: str) -> object:
    return int(text) if text.isdecimal() else {"True": True, "False": False}.get(text, text)


def _show(text: str) -> None:
    if sys.stdout is None:
        raise EngineError("Can't write to standard output: it is closed.")
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        raise typer.Exit(READER_LEFT) from None
    except OSError as error:
        rest = " The run's other results were written." * signals.state.held
        raise EngineError(f"Can't write to standard output: {error.strerror}.{rest}") from error


def _rendered(result: object, as_json: bool) -> str:
    if not isinstance(result, Report):
        return str(result)
    if as_json:
        return json.dumps(result.to_dict(), indent=2, default=str)
    return as_text(result.document(), styled=sys.stdout.isatty())
