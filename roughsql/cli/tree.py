"""`roughsql fit`, `rules`, `predict`, `export` and `evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import roughsql
from roughsql.cli.command import command
from roughsql.cli.options import Replace, SourceArgument
from roughsql.errors import InputError
from roughsql.options import Preparing, Reading, Searching
from roughsql.report.blocks import Report

STORES = "a DuckDB file, postgresql://… or sc://…"
StoreArgument = Annotated[str, Argument(metavar="STORE", help=f"Where the model is: {STORES}")]
Name = Annotated[
    str, Option("--name", metavar="NAME", help="The model's name, which starts its tables' names.")
]
Full = Annotated[bool, Option("--full", help="Keep the whole tree: no pruning, no merged rules.")]
Prefix = Annotated[
    str, Option(metavar="TEXT", help="Start the four added names with this.", show_default=False)
]


@command(Preparing, Searching, Reading)
def fit(
    source: SourceArgument,
    into: Annotated[str, Option(metavar="STORE", help=f"Where to store the tree: {STORES}")],
    name: Name = "rct",
    full: Full = False,
    key: Annotated[
        str | None, Option(metavar="COLUMN", help="Also store each row's leaf, under this id.")
    ] = None,
    replace: Replace = False,
    **options: Any,
) -> Report:
    """Grow a rough concept tree, and store it and its rules as tables.

    \b
    Examples:
      roughsql fit churn.parquet --decision churned --into models.duckdb
      roughsql fit shop.duckdb --table orders --into shop.duckdb --name returns --key order_id
    """
    return roughsql.fit(
        source, into=into, name=name, full=full, key=key, replace=replace, **options
    )


@command()
def rules(
    store: StoreArgument,
    name: Name = "rct",
    label: Annotated[
        str | None, Option("--label", metavar="LABEL", help="Only the rules for this label.")
    ] = None,
    min_support: Annotated[int, Option(metavar="ROWS", help="The fewest rows of a rule.")] = 0,
    min_confidence: Annotated[
        float, Option(metavar="SHARE", help="The least share of its rows that it gets right.")
    ] = 0,
    limit: Annotated[int | None, Option(metavar="N", help="Only the strongest N.")] = None,
    **options: Any,
) -> Report:
    """List a stored tree's rules, the strongest first.

    \b
    Examples:
      roughsql rules models.duckdb
      roughsql rules models.duckdb --label yes --min-support 50 --min-confidence 0.9
    """
    options |= {"min_support": min_support, "min_confidence": min_confidence, "limit": limit}
    return roughsql.rules(store, name, label=label, **options)


@command(Reading)
def predict(
    store: StoreArgument,
    source: SourceArgument,
    name: Name = "rct",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the scored rows here.")
    ] = None,
    output_table: Annotated[
        str | None,
        Option(metavar="NAME", help="Or make this table: in SOURCE if a database, else in STORE."),
    ] = None,
    prefix: Prefix = "",
    replace: Replace = False,
    **options: Any,
) -> Report:
    """Score rows with a stored tree: add prediction, rule_id, confidence and status.

    \b
    Examples:
      roughsql predict models.duckdb new.csv --output scored.csv
      roughsql predict shop.duckdb shop.duckdb --table new_orders --output-table scored
    """
    if output is None and output_table is None:
        raise InputError("Say where the scored rows go, with --output FILE or --output-table NAME.")
    options |= {"output": output, "output_table": output_table, "prefix": prefix}
    done: Report = roughsql.predict(store, source, name=name, replace=replace, **options)
    return done


@command(has_json=False)
def export(
    store: StoreArgument,
    name: Name = "rct",
    format: Annotated[
        str | None,
        Option("--format", metavar="sql|html", help="Default: sql, or html for --output X.html."),
    ] = None,
    dialect: Annotated[
        str | None,
        Option(metavar="NAME", help="duckdb, postgres, spark or another. Default: the store's."),
    ] = None,
    table: Annotated[
        str | None, Option("--from", metavar="TABLE", help="The table to score. Default: new_rows.")
    ] = None,
    prefix: Prefix = "",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write it here, not the screen.")
    ] = None,
    replace: Replace = False,
    **options: Any,
) -> str | None:
    """Write a stored tree as one SELECT that scores a table, or as one offline HTML page.

    \b
    Examples:
      roughsql export models.duckdb --format sql --dialect postgres --from sales.customers
      roughsql export models.duckdb --format html --output tree.html
    """
    options |= {"format": format, "dialect": dialect, "table": table, "prefix": prefix}
    text = roughsql.export(store, name, output=output, replace=replace, **options)
    return text if output is None else None


@command(Preparing, Searching, Reading)
def evaluate(
    source: SourceArgument,
    folds: Annotated[int, Option(metavar="N", help="The number of stratified folds.")] = 10,
    full: Full = False,
    seed: Annotated[int, Option(metavar="N", help="Another seed deals other folds.")] = 0,
    **options: Any,
) -> Report:
    """Estimate a tree's accuracy on new rows, with bins and columns chosen inside each fold.

    \b
    Examples:
      roughsql evaluate churn.parquet --decision churned
      roughsql evaluate wine.csv --method nrs --folds 5
    """
    return roughsql.evaluate(source, folds=folds, full=full, seed=seed, **options)
