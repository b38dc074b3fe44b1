"""The commands. Their options are in `api/keywords.py`."""

from typing import Annotated, Any

from typer import Argument, Option

import roughsql
from roughsql.api import keywords
from roughsql.cli.command import command
from roughsql.errors import InputError

Source = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="A file or glob (CSV, Parquet, xlsx, JSON Lines, Arrow, SPSS, ARFF and more), here or"
        " at s3://, gs:// or https://; a Delta or Iceberg folder; - for standard input;"
        " or a database: a DuckDB or SQLite file, or an address such as trino://…",
    ),
]
Store = Annotated[str, Argument(metavar="STORE", help=f"Where the model is: {keywords.STORES}")]
Decision = Annotated[
    str | None,
    Option("--decision", "-d", metavar="COLUMN", help="The outcome column. Default: the last."),
]
Name = Annotated[str, Option("--name", metavar="NAME", help="The model's name.")]


@command(keywords.ForReduce, "decision exclude max_columns html output")
def reduce(source: Source, decision: Decision = None, **options: Any) -> object:
    """Find the few columns that matter, and how they move the outcome.

    \b
    Examples:
      roughsql reduce churn.parquet --decision churned
      roughsql reduce churn.csv --max-columns 5 --output small.csv
      roughsql reduce shop.duckdb --table orders --exclude 'note*' --json
    """
    return roughsql.reduce(source, decision, **options)


@command(keywords.ForReducts, "decision exclude limit sort costs")
def reducts(source: Source, decision: Decision = None, **options: Any) -> object:
    """List every set of columns that suffices, with none to spare.

    Each tells this table's outcomes apart as well as all columns do.

    \b
    Examples:
      roughsql reducts zoo.csv
      roughsql reducts zoo.csv --sort granules --limit 5
      roughsql reducts patients.csv --costs prices.csv --json
    """
    return roughsql.reducts(source, decision, **options)


@command(keywords.ForCheck, "decision exclude columns bins output")
def check(source: Source, decision: Decision = None, **options: Any) -> object:
    """Find conflicting rows and suspect columns.

    Rows conflict if they agree in every column but the outcome.

    \b
    Examples:
      roughsql check claims.csv --decision fraud
      roughsql check claims.csv --columns age,region --output conflicts.csv
    """
    return roughsql.check(source, decision, **options)


@command(keywords.ForRank, "decision exclude columns html")
def rank(source: Source, decision: Decision = None, **options: Any) -> object:
    """Rank the columns by what each explains, alone and with others.

    \b
    Examples:
      roughsql rank churn.parquet --decision churned
      roughsql rank genes.csv --reducts 30 --json
    """
    return roughsql.rank(source, decision, **options)


@command(keywords.ForSegments, "decision label exclude limit html")
def segments(source: Source, decision: Decision = None, **options: Any) -> object:
    """Find groups of rows where the outcome's rate or mean is highest.

    \b
    Examples:
      roughsql segments claims.csv --decision fraud
      roughsql segments churn.parquet --label yes --max-conditions 2 --output segments.xlsx
      roughsql segments shop.duckdb --table orders --decision margin --lowest --json
    """
    return roughsql.segments(source, decision, **options)


@command(keywords.ForCompare, "decision by before after html")
def compare(source: Source, decision: Decision = None, **options: Any) -> object:
    """Explain a change in a rate, a mean or a total.

    It compares two periods, or two groups.

    \b
    Examples:
      roughsql compare visits.csv --decision converted --by quarter
      roughsql compare orders.parquet -d amount --total --by placed_on --html why.html
      roughsql compare orders.parquet -d margin --by placed_on --before 2024-Q1 --after 2024-Q2
    """
    return roughsql.compare(source, decision, **options)


@command(keywords.ForFit, "decision into model exclude max_rules")
def fit(source: Source, decision: Decision = None, **options: Any) -> object:
    """Fit a decision tree or a scorecard of points, and store it.

    \b
    Examples:
      roughsql fit churn.parquet --decision churned --into models.duckdb
      roughsql fit churn.parquet --model scorecard --max-rules 20 --into models.duckdb
      roughsql fit shop.duckdb --table orders --into shop.duckdb --name returns --key order_id
    """
    if options["into"] is None:
        raise InputError("Say where the model goes, such as --into models.duckdb.")
    return roughsql.fit(source, decision, **options)


@command(keywords.ForRules, "name label limit min_support output")
def rules(store: Store, name: Name = "rct", **options: Any) -> object:
    """List a stored model's rules.

    \b
    Examples:
      roughsql rules models.duckdb
      roughsql rules models.duckdb --label yes --min-support 50 --min-confidence 0.9
    """
    return roughsql.rules(store, name, **options)


@command(keywords.ForPredict, "output output_table label reasons name")
def predict(store: Store, source: Source, **options: Any) -> object:
    """Score rows with a stored model.

    It adds the columns prediction, rule_id, confidence and status.

    \b
    Examples:
      roughsql predict models.duckdb new.csv      (shows the first rows, and writes nothing)
      roughsql predict models.duckdb new.csv --output scored.csv
      roughsql predict models.duckdb new.csv --label yes --reasons 3 --output scored.csv
      roughsql predict shop.duckdb shop.duckdb --table new_orders --output-table scored
    """
    from roughsql.api.predict import preview

    return preview(store, source, **options)


@command(keywords.ForMonitor, "by html fail label name")
def monitor(store: Store, source: Source, **options: Any) -> object:
    """Say whether a stored model still holds, and what has moved.

    \b
    Examples:
      roughsql monitor models.duckdb this_month.csv
      roughsql monitor shop.duckdb shop.duckdb --table orders --by placed_on --fail
    """
    return roughsql.monitor(store, source, **options)


@command(keywords.ForExport, "output format dialect table name", has_json=False)
def export(store: Store, name: Name = "rct", **options: Any) -> object:
    """Write a stored model as SQL that scores rows, or as a web page.

    The SQL is one SELECT, or the files of a step in dbt, a tool for SQL pipelines.

    \b
    Examples:
      roughsql export models.duckdb --format sql --dialect postgres --from sales.customers
      roughsql export models.duckdb --format dbt --from customers --output models/churn
      roughsql export models.duckdb --format html --output tree.html
    """
    text = roughsql.export(store, name, **options)
    return text if options["output"] is None else None


@command(keywords.ForEvaluate, "decision model exclude max_rules html")
def evaluate(source: Source, decision: Decision = None, **options: Any) -> object:
    """Estimate how a model does on new rows, by cross-validation.

    \b
    Examples:
      roughsql evaluate churn.parquet --decision churned
      roughsql evaluate orders.csv --model scorecard --time placed_on
      roughsql evaluate wine.csv --method nrs --folds 5
    """
    return roughsql.evaluate(source, decision, **options)


COMMANDS = [
    reduce,
    reducts,
    check,
    rank,
    segments,
    compare,
    fit,
    rules,
    predict,
    monitor,
    export,
    evaluate,
]
"""In the order that `--help` lists them."""
