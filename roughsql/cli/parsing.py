"""Where a command departs from Typer: its help has groups, and an option is given only once."""

from collections import Counter
from itertools import zip_longest
from typing import Any

from typer.core import TyperCommand

from roughsql.api.keywords import HELP_GROUPS

MOST_NEEDED, OTHERS = "Options that most people need", "More options"


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep the last of two values, and has no option whose value may be left out.
        So a bare --header is given one."""
        spelled = []
        for argument, following in zip_longest(args, args[1:], fillvalue=""):
            is_bare = argument == "--no-header" or (
                argument == "--header" and not following.isdigit()
            )
            spelled.append(f"{argument}={argument == '--header'}" if is_bare else argument)
        *_, given = self.make_parser(ctx).parse_args(list(spelled))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                ctx.fail(f"{option.opts[0]} is given {times} times, and takes only one value.")
        return super().parse_args(ctx, spelled)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = {x.name: x.get_help_record(ctx) for x in self.get_params(ctx)}
        groups = {
            "Arguments": [x.name for x in self.params if x.param_type_name == "argument"],
            MOST_NEEDED: getattr(self.callback, "first", []),
            **{title: names.split() for title, names in HELP_GROUPS.items()},
        }
        groups[OTHERS] = [x for x in records if not any(x in names for names in groups.values())]
        for title, names in groups.items():
            if lines := [records.pop(name) for name in names if records.get(name)]:
                with formatter.section(title):
                    formatter.write_dl(lines)
