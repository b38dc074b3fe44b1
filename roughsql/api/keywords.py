"""The keywords of each public function, which are also the options of its command.

Type checkers, `inspect.signature`, the checks of values and the command line all read these
classes. A keyword that is also a field of a group in `roughsql.options` reaches that group.
Nothing heavy is imported here, so that `--help` and a mistyped option are answered at once.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Annotated, Any, Literal, TypedDict

from roughsql.api.signatures import Option
from roughsql.progress import Progress

MOST_LISTED_REDUCTS = 100_000
CLOSE_ROWS = (
    "A row is settled if all close rows share its outcome (nrs), if the share --beta of them do"
    " (vpnrs), if no outcome is commoner among them (maxnrs), or if a largest group of them that"
    " are all close to each other does (nmcbrs)."
)
METHOD_HELP = (
    "How to choose columns. auto (default) keeps those that help on new rows. The others tell this"
    " table's outcomes apart as well as all columns do. entropy adds the most informative column"
    " at each step, and quickreduct the one that settles most rows' outcomes; gain and rslrs do"
    " the same, but distrust columns of many values. shortest proves which columns are fewest,"
    " cheapest which cost least, and astar which need the fewest rules, at one rule for each"
    " combination of values. The rest compare close rows, without bins. "
    f"{CLOSE_ROWS} test-cost is nrs with prices, and fuzzy counts closeness by degrees."
)
STORES = "a DuckDB or SQLite file, or a database's address"

HELP_GROUPS = {
    "Validation": "group time weight folds seed sample",
    "Columns": "columns exclude keep nominal numeric cuts bins related as_of tables",
    "Files and tables": "table query sheet header separator encoding missing decimal date_format",
    "Results": "output output_table html sql as_json verbose replace",
    "More options": "",
    "Other methods": "method full tolerance proof delta beta rho time_limit",
    "Telling rows apart": "relation label_order consistency possible regions accept reject",
    "Running": "dry_run show_sql memory_limit help",
}
"""The sections of a command's help, after the few options that most people need, and the keywords
in each. A keyword that is in none goes under "More options"."""

Off = Literal[False]
On = Literal[True]
"""The values of `dry_run`, which decide what a function returns."""
Text = str | None
Column = str | None
Names = str | Sequence[str] | None
File = str | PathLike[str] | None

Replace = Annotated[bool, Option(help="Allow replacing what exists.")]
Html = Annotated[File, Option("FILE", "Also write the result as one offline page.")]
Name = Annotated[str, Option("NAME", "The model's name, which starts its tables' names.", "rct")]
RatedLabel = Annotated[
    Any, Option("LABEL", "The outcome's value whose rate is shown. Default: the rarest.")
]
Seed = Annotated[int, Option("N", "Another seed draws and holds out other rows.", 0, least=0)]
SampleRows = Annotated[
    int | str | None, Option("ROWS", "Rows to search on, or all. Default: up to 90,000.")
]
Prefix = Annotated[str, Option("TEXT", "Start the added columns' names with this.", "")]
ScoredLabel = Annotated[Any, Option("LABEL", "Add the probability of this value of the outcome.")]
ReasonText = Annotated[
    bool, Option(help="Reasons name the bin and its points, not only the column.")
]
Reasons = Annotated[
    int,
    Option("N", "For a scorecard: add the N columns that pushed a row's score most.", 0, least=0),
]
Bins = Annotated[
    Text,
    Option("RULE", "How to bin numbers: mdlp (by entropy; default), quantile:K, width:K or none."),
]
Keep = Annotated[Names, Option("A,B", "Start from these columns, and keep them.")]
Costs = Annotated[
    Any, Option("FILE", "Each column's price, as a table with the header attribute,cost.")
]
Delta = Annotated[
    float | str | None,
    Option("RADIUS", "Rows this close count as alike, on columns scaled to 0..1. Or auto."),
]
Beta = Annotated[
    float | None,
    Option("SHARE", "For --method vpnrs: the share of close rows that must agree. Default: 0.9."),
]
TimeLimit = Annotated[
    float | None, Option("SECONDS", "When an exhaustive search stops. Default: 60.")
]
AsOf = Annotated[
    str | date | None, Option("COLUMN|DATE", "Only the related events before this time count.")
]
Tables = Annotated[
    str | Sequence[str] | Mapping[str, Any] | None,
    Option("NAME=TABLE", "Where a related table is, such as orders=new.csv. May be repeated."),
]


class ForRunning(TypedDict, total=False):
    memory_limit: Annotated[
        Text, Option("SIZE", "Memory for DuckDB, such as 2GB. The rest spills to disk.")
    ]
    show_sql: Annotated[bool, Option(help="Print each statement and its time on standard error.")]
    progress: Progress | None
    dialect: Text


class ForReading(ForRunning, total=False):
    table: Annotated[Text, Option("NAME", "The table or view to read from a database.")]
    query: Annotated[Text, Option("SQL", "A SELECT to read from a database.")]
    sheet: Annotated[str | int | None, Option("NAME", "The sheet to read from a workbook.")]
    header: Annotated[
        bool | int | None,
        Option(
            "[LINE]",
            "The first row, or this line, holds names. With --no-header, columns are c1, c2…",
            least=1,
        ),
    ]
    separator: Annotated[Text, Option("CHAR", "What separates the cells of a text file.")]
    encoding: Annotated[Text, Option("NAME", "A text file's encoding, such as cp1252.")]
    missing: Annotated[Names, Option("A,B", "Cells that mean a missing value.")]
    decimal: Annotated[
        Text, Option("MARK", "The decimal mark, . or , where a file's numbers don't show it.")
    ]
    date_format: Annotated[Text, Option("FORMAT", "How a file writes its dates, such as %d/%m/%Y.")]


class ForJoining(ForReading, total=False):
    as_of: AsOf
    tables: Tables


class ForPreparing(ForJoining, total=False):
    related: Annotated[
        Names,
        Option(
            "TEXT",
            'Add columns from a table or file, as in "orders on customer_id at ordered_at" or'
            ' "regions on region_id=id". May be repeated.',
        ),
    ]
    columns: Annotated[
        Names, Option("A,B", "Use only these columns (names or globs), even if they look like ids.")
    ]
    exclude: Annotated[Names, Option("A,B", "Leave these columns out.")]
    nominal: Annotated[Names, Option("A,B", "Treat these columns as categories.")]
    numeric: Annotated[Names, Option("A,B", "Treat these columns as numbers.")]
    cuts: Annotated[
        str | Sequence[str] | Mapping[str, Any] | None,
        Option("A=1,2", "Your own bins for a column, such as age=18,40,65. May be repeated."),
    ]
    weight: Annotated[Column, Option("COLUMN", "How many rows each row stands for.")]


class ForComparing(TypedDict, total=False):
    relation: Annotated[
        Text,
        Option(
            "NAME",
            "Which rows count as alike. Under equal (default), those with the same values. Under"
            " tolerance, a missing value matches anything. Under characteristic, a row skips the"
            " columns that it lacks, but its known values match no missing one; a cell of * matches"
            " anything. Under dominance, a row that is no worse in any column should have no worse"
            " an outcome.",
        ),
    ]
    monotone: Annotated[
        str | Sequence[str] | Mapping[str, Any] | None,
        Option(
            "A=up,B=down",
            "Columns that move the outcome one way: for a scorecard, or --relation dominance.",
        ),
    ]
    label_order: Annotated[
        str | Sequence[Any] | None, Option("A,B", "For dominance: the outcomes, worst first.")
    ]
    consistency: Annotated[
        float | None,
        Option(
            "SHARE", "For dominance: the share of rows of other outcomes allowed against a row."
        ),
    ]


class ForHoldingOut(ForPreparing, total=False):
    group: Annotated[Column, Option("COLUMN", "Hold out rows with the same value together.")]
    time: Annotated[Column, Option("COLUMN", "Hold out rows later than the training rows.")]


class ForSearching(ForHoldingOut, ForComparing, total=False):
    keep: Keep
    bins: Bins
    method: Annotated[Text, Option("NAME", METHOD_HELP)]
    label: RatedLabel
    max_columns: Annotated[int | None, Option("N", "Keep the best N columns, or fewer.", least=1)]
    tolerance: Annotated[
        float | str | None,
        Option("SHARE", "Accuracy on this table to give up for fewer columns, such as 0.02."),
    ]
    sample: Annotated[
        int | str | None,
        Option("ROWS", "Rows to search on, or all. Default: 20,000 to 90,000."),
    ]
    costs: Costs
    budget: Annotated[
        float | None, Option("COST", "With --costs: the most that the columns may cost.", least=0)
    ]
    delta: Delta
    beta: Beta
    rho: Annotated[
        float | None,
        Option("WEIGHT", "For --method test-cost: how much price counts. Default: 0.01."),
    ]
    time_limit: TimeLimit


class ForReduce(ForSearching, total=False):
    output: Annotated[File, Option("FILE", "Write the kept columns and the outcome.")]
    output_table: Annotated[Text, Option("NAME", "Or make that table in SOURCE, a database.")]
    proof: Annotated[
        File, Option("FILE", "Write plain SQL that proves the result on your own table.")
    ]
    sql: Annotated[File, Option("FILE", "Write one SELECT of the kept columns.")]
    html: Html
    verbose: Annotated[bool, Option(help="Show every group of values, and the search's steps.")]
    replace: Replace


class ForReducts(ForPreparing, ForComparing, total=False):
    sort: Annotated[
        Text,
        Option(
            "KEY",
            "size, granules (groups of equal rows) or cost. Default: cost if given, else size.",
        ),
    ]
    limit: Annotated[
        int | None,
        Option("N", "Find only the first N in that order.", least=1, most=MOST_LISTED_REDUCTS),
    ]
    keep: Keep
    bins: Bins
    costs: Costs
    time_limit: TimeLimit


class ForRank(ForHoldingOut, total=False):
    reducts: Annotated[
        int,
        Option("N", "Choose at least N times, on new folds.", 2, least=2, most=1000),
    ]
    seed: Seed
    bins: Bins
    method: Annotated[
        Text, Option("NAME", "As in reduce: auto (default), gain, rslrs, quickreduct or entropy.")
    ]
    tolerance: Annotated[
        float | str | None,
        Option("SHARE", "Accuracy on this table that each choice of columns may give up."),
    ]
    sample: SampleRows
    html: Html
    replace: Replace


class ForSegments(ForHoldingOut, total=False):
    label: RatedLabel
    lowest: Annotated[bool, Option(help="Find where the rate or the mean is lowest.")]
    limit: Annotated[int, Option("N", "At most N segments.", 5, least=1, most=100)]
    max_conditions: Annotated[int, Option("N", "At most N columns in a rule.", 3, least=1, most=10)]
    min_rows: Annotated[int, Option("N", "At least N rows in a segment.", 0, least=0)]
    bins: Annotated[Text, Option("RULE", "Cut numbers only at these bins: quantile:K or width:K.")]
    sample: SampleRows
    seed: Seed
    output: Annotated[File, Option("FILE", "Also write them as CSV, xlsx or Parquet.")]
    html: Html
    replace: Replace


class ForCompare(ForPreparing, total=False):
    by: Annotated[
        Column,
        Option("COLUMN", "Required. Its two values, or the last two whole months of a date."),
    ]
    before: Annotated[
        Any, Option("PERIOD", "A value, or a year, quarter, month or day, or a range A..B.")
    ]
    after: Annotated[Any, Option("PERIOD", "The period to compare with it.")]
    total: Annotated[
        bool, Option(help="Explain a sum, not a mean. Without --decision, the number of rows.")
    ]
    label: Annotated[
        Any,
        Option("LABEL", "The outcome's value whose rate is compared. Default: yes, or the rarest."),
    ]
    limit: Annotated[int, Option("N", "At most N segments.", 6, least=2, most=30)]
    group: Annotated[Column, Option("COLUMN", "Rows with the same value aren't independent.")]
    sample: SampleRows
    seed: Annotated[int, Option("N", "Another seed draws other rows.", 0, least=0)]
    html: Html
    replace: Replace


class ForCheck(ForPreparing, ForComparing, total=False):
    regions: Annotated[
        File, Option("FILE", "Write every row, and whether all rows like it share its outcome.")
    ]
    label: Annotated[
        Any,
        Option(
            "LABEL", "Accept, defer or reject each row, by this outcome's rate in rows like it."
        ),
    ]
    accept: Annotated[
        float | None, Option("SHARE", "Accept from this rate. Default: 1.", least=0, most=1)
    ]
    reject: Annotated[
        float | None, Option("SHARE", "Reject up to this rate. Default: 0.", least=0, most=1)
    ]
    output: Annotated[File, Option("FILE", "Write the conflicting rows.")]
    html: Html
    replace: Replace
    bins: Annotated[
        Text,
        Option("RULE", "Compare bins, not raw numbers: mdlp (by entropy), quantile:K or width:K."),
    ]
    method: Annotated[Text, Option("MODEL", f"Count close rows as alike. {CLOSE_ROWS}")]
    delta: Delta
    beta: Beta
    time_limit: TimeLimit


class ForModelling(ForSearching, total=False):
    model: Annotated[
        str,
        Option(
            "KIND",
            "tree, scorecard (points that add up) or rules (if-then rules with no exception in"
            " this table).",
            "tree",
        ),
    ]
    possible: Annotated[
        bool,
        Option(help="For --model rules: also make rules for equal rows whose outcomes differ."),
    ]
    full: Annotated[bool, Option(help="Grow an unpruned tree, with one column a level.")]
    max_rules: Annotated[int | None, Option("N", "At most N rules.", least=1)]
    max_conditions: Annotated[int | None, Option("N", "At most N columns in a rule.", least=1)]
    min_rows: Annotated[int | None, Option("N", "At least N training rows in a rule.", least=1)]
    special: Annotated[
        str | Sequence[str] | Mapping[str, Any] | None,
        Option(
            "A=-9,999",
            "For a scorecard: numbers that are codes and not amounts, such as -9 for no record."
            " Each gets points of its own.",
        ),
    ]
    points: Annotated[
        str | tuple[float, float, float] | None,
        Option("600,50,20", "For a scorecard: a score, its odds, and the points that double them."),
    ]


class ForFit(ForModelling, total=False):
    into: Annotated[Any, Option("STORE", f"Required. Where to store the model: {STORES}")]
    name: Name
    key: Annotated[Column, Option("COLUMN", "Also store each row's leaf, under this id.")]
    replace: Replace


class ForEvaluate(ForModelling, total=False):
    folds: Annotated[int, Option("N", "The number of stratified folds.", 10, least=2)]
    seed: Annotated[int, Option("N", "Another seed deals other folds.", 0, least=0)]
    html: Html
    replace: Replace


class ForListing(ForRunning, total=False):
    """`rules` as a method of a model, which takes the label first."""

    min_support: Annotated[int, Option("ROWS", "The fewest rows of a rule.", 0, least=0)]
    min_confidence: Annotated[
        float, Option("SHARE", "The least share of rows that it gets right.", 0, least=0, most=1)
    ]
    limit: Annotated[int | None, Option("N", "Only the strongest N.", least=0)]
    output: Annotated[File, Option("FILE", "Also write them as CSV, xlsx or Parquet.")]
    replace: Replace


class ForRules(ForListing, total=False):
    label: Annotated[Any, Option("LABEL", "Only the rules for this value of the outcome.")]


class ForScoring(ForJoining, total=False):
    """`predict`, when it returns the rows."""

    name: Name
    label: ScoredLabel
    reasons: Reasons
    reason_text: ReasonText
    prefix: Prefix


class ForPredict(ForScoring, total=False):
    output: Annotated[File, Option("FILE", "Write the scored rows here.")]
    output_table: Annotated[
        Text, Option("NAME", "Or make this table: in SOURCE if a database, else in STORE.")
    ]
    replace: Replace


class ForMonitor(ForJoining, total=False):
    name: Name
    by: Annotated[Column, Option("COLUMN", "Check each of its values, or each month of a date.")]
    label: Annotated[
        Any, Option("LABEL", "The outcome's value whose rate is checked. Default: the model's.")
    ]
    weight: Annotated[
        Column, Option("COLUMN", "How many rows each row stands for. Default: as in fit.")
    ]
    fail: Annotated[bool, Option(help="Exit with status 3 if there is an alert.")]
    html: Html
    replace: Replace


class ForExporting(ForRunning, total=False):
    """`export` as a method of a model, which takes the format first."""

    dialect: Annotated[
        Text,
        Option(
            "NAME",
            "duckdb, postgres, spark, trino, clickhouse, mysql, sqlite, athena, databricks,"
            " snowflake, bigquery or redshift. Default: the store's.",
        ),
    ]
    table: Annotated[
        Text,
        Option(
            "TABLE",
            "The table, dbt model or {{ template }} to score. Default: new_rows.",
            flag="--from",
        ),
    ]
    dbt_name: Annotated[
        Text, Option("NAME", "The new dbt model. Default: TABLE_scored.", flag="--as")
    ]
    as_of: AsOf
    tables: Tables
    label: ScoredLabel
    reasons: Reasons
    reason_text: ReasonText
    prefix: Prefix
    output: Annotated[File, Option("FILE", "Write it here, not the screen. For dbt, a folder.")]
    replace: Replace


class ForExport(ForExporting, total=False):
    format: Annotated[Text, Option("sql|dbt|html", "Default: sql, or html for --output X.html.")]


class ForNeighbors(ForPreparing, total=False):
    delta: Delta
    key: Column


class ForBlocks(ForNeighbors, total=False):
    time_limit: TimeLimit
