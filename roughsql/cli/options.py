"""How the shared options look on the command line."""

from typing import Annotated, Any

from typer import Argument, Option

from roughsql.search.methods import METHODS
from roughsql.table.sample import DEFAULT_SAMPLE

SourceArgument = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="A file or glob (CSV, TSV, Parquet, JSON Lines, xlsx, ARFF), - for standard input,"
        " or a database: a DuckDB file, postgresql://… or sc://…",
    ),
]
Replace = Annotated[bool, Option("--replace", help="Allow replacing what exists.")]


def text(metavar: str, help: str, *flags: str) -> Any:
    return Annotated[str | None, Option(*flags, metavar=metavar, help=help, show_default=False)]


def names(help: str) -> Any:
    return Annotated[list[str] | None, Option(metavar="A,B", help=help, show_default=False)]


def number(metavar: str, help: str) -> Any:
    return Annotated[float | None, Option(metavar=metavar, help=help, show_default=False)]


SHARED = {
    "decision": text("COLUMN", "The column to explain. Default: the last.", "--decision", "-d"),
    "columns": names("Use only these columns (names or globs), even if they look like ids."),
    "exclude": names("Leave these columns out."),
    "keep": names("Start from these columns, and keep them."),
    "nominal": names("Treat these columns as categories."),
    "numeric": names("Treat these columns as numbers."),
    "bins": text("RULE", "How to bin numbers: mdlp (default), quantile:K, width:K or none."),
    "method": text("NAME", f"One of {', '.join(METHODS)}. Default: gain."),
    "tolerance": text("SHARE", "Accuracy to give up for fewer columns, such as 0.02, or auto."),
    "sample": text("ROWS", f"Rows to search on, or all. Default: {DEFAULT_SAMPLE}."),
    "costs": text("FILE", "A table of attribute,cost, with optional group and discount_cost."),
    "delta": text("RADIUS", "The neighborhood's radius, on columns scaled to 0..1, or auto."),
    "beta": number("SHARE", "For vpnrs: the share of neighbours that must agree. Default: 0.9."),
    "rho": number("WEIGHT", "For test-cost: the weight of a low cost. Default: 0.01."),
    "time_limit": number("SECONDS", "When an exact or clique search stops. Default: 60."),
    "table": text("NAME", "The table or view to read from a database."),
    "query": text("SQL", "A SELECT to read from a database."),
    "sheet": text("NAME", "The sheet to read from a workbook."),
    "header": Annotated[
        bool | None,
        Option(
            "--header/--no-header",
            help="Whether the first row holds names. Without them, columns are c1, c2…",
            show_default=False,
        ),
    ],
    "separator": text("CHAR", "What separates the cells of a text file."),
    "encoding": text("NAME", "A text file's encoding, such as cp1252."),
    "missing": names("Cells that mean a missing value."),
    "decimal": text("MARK", "The decimal mark, . or , where a file's numbers don't show it."),
    "date_format": text("FORMAT", "How a file writes its dates, such as %d/%m/%Y."),
    "memory_limit": text("SIZE", "Memory for DuckDB, such as 2GB. The rest spills to disk."),
}
"""By the name of the option's field in `roughsql.options`."""
