"""The forward methods from end to end: sample, search, verify, repair, remove."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from roughsql.errors import InputError
from roughsql.granules.counts import Counts, count
from roughsql.granules.layout import Layout
from roughsql.granules.rows import Rows, packed
from roughsql.options import Searching
from roughsql.search.criteria import CRITERIA, Criterion
from roughsql.search.forward import Search, forward
from roughsql.search.holdout import hold_out
from roughsql.search.removal import remove_redundant
from roughsql.search.selection import Reach, Selection, Task
from roughsql.table.coded import CodedTable, code_table
from roughsql.table.sample import DEFAULT_SAMPLE, draw

Slack = Callable[[int], int] | None


def select_forward(task: Task) -> Selection:
    table, criterion = task.table, CRITERIA[task.options.method]
    share, auto = parse_tolerance(task.options.tolerance)
    size = _sample_size(task.options, criterion)
    table.engine.may_fetch_rows = task.options.sample != "all"
    coded = code_table(table, task.binning)
    samples = size is not None and size < table.rows
    sample = draw(coded, size or DEFAULT_SAMPLE) if samples or auto or task.assess else None
    population = [label.rows for label in table.labels]
    holdout = hold_out(sample, population, criterion) if sample and (auto or task.assess) else None

    slack: Slack = (lambda rows: math.floor(share * rows)) if share else None
    if auto and holdout:
        order, rows, full = verify(coded, holdout.useful, criterion, lambda rows: rows)
        columns = order
        stopped = "Further columns don't help on held-out rows."
    else:
        if sample and samples:
            guess = _search(sample, criterion, slack)[0].order
            order, rows, full = verify(coded, guess, criterion, slack)
        else:
            search, rows = _search(coded, criterion, slack)
            order, full = search.order, search.full
        _refuse_empty_goal(task, criterion, full, share)
        table.engine.monitor.stage("Removing redundant columns")
        goal = criterion.goal(full, None if slack is None else slack(table.rows))
        columns = remove_redundant(rows, order, goal, table.keep)
        stopped = _why_stopped(criterion, full, share, columns)

    steps, reach = measure_steps(rows, order, columns)
    return Selection(
        columns=columns,
        reach=reach,
        full=Reach(full.positive, full.votes),
        steps=steps,
        stopped=stopped,
        coded=coded,
        tree_order=None if share or auto else order,
        holdout=holdout,
        details={
            "tolerance": "auto" if auto else float(share),
            "sample": sample.table.rows if sample and samples else None,
        },
    )


def measure_steps(
    rows: Rows, order: Sequence[int], columns: Sequence[int]
) -> tuple[list[tuple[int, Reach]], Reach]:
    """What each step of `order` reaches, and what `columns` do."""
    prefixes = [order[: end + 1] for end in range(len(order))]
    reaches = [Reach.of(counts) for counts in count(rows, prefixes)]
    same = bool(order) and set(order) == set(columns)
    reach = reaches[-1] if same else Reach.of(count(rows, [columns])[0])
    return list(zip(order, reaches, strict=True)), reach if columns else replace(reach, granules=0)


def verify(
    coded: CodedTable, guess: Sequence[int], criterion: Criterion, slack: Slack
) -> tuple[list[int], Rows, Counts]:
    """Check columns on every row, and go on searching in the granules that are still mixed.

    Returns the longer order, the table's rows with those columns, and all columns' positive rows
    and votes.
    """
    table = coded.table
    table.engine.monitor.stage(f"Checking {len(guess)} columns on all {table.rows:,} rows")
    rows = Rows.of(coded, guess)
    mixed = rows.derive(rows.mixed({0: guess}))
    if not mixed.size:
        return list(guess), rows, Counts().with_lone(0, table.rows)
    layout = Layout(coded.sizes([*guess, *(c for c in table.columns if c not in guess)]))
    granules = table.engine.take_over(mixed.engine, mixed.relation)
    boundary = Rows.merged(coded, layout, rows.within(granules, {0: guess}, packed(coded, layout)))
    [search] = forward(
        boundary,
        replace(criterion, looks_at_pairs=False),
        guess,
        slack=None if slack is None else lambda _: slack(table.rows),
        review=_announcer(coded),
    )
    boundary.drop()
    if len(search.order) > len(guess):
        rows.drop()
        rows = Rows.of(coded, search.order)
    return search.order, rows, search.full.with_lone(0, table.rows - search.full.rows)


def _search(coded: CodedTable, criterion: Criterion, slack: Slack) -> tuple[Search, Rows]:
    rows = Rows.of(coded, coded.table.columns)
    [search] = forward(rows, criterion, coded.table.keep, slack=slack, review=_announcer(coded))
    return search, rows


def _announcer(coded: CodedTable) -> Callable[[list[Search]], None]:
    def announce(searches: list[Search]) -> None:
        [search] = searches
        boundary = search.counts.rows - search.counts.positive
        text = f"Choosing column {len(search.order) + 1}, on {boundary:,} boundary rows"
        coded.table.engine.monitor.stage(text)

    return announce


def parse_tolerance(given: float | str | None) -> tuple[Fraction, bool]:
    """The share, and whether it is `auto`."""
    if given is None or given == "auto":
        return Fraction(0), given == "auto"
    try:
        share = Fraction(str(given))
    except (ValueError, ZeroDivisionError):
        share = Fraction(-1)
    if not 0 <= share < 1:
        raise InputError(
            f"--tolerance takes auto, or a share from 0 to below 1 such as 0.02, not {given!r}."
        )
    return share, False


def _sample_size(options: Searching, criterion: Criterion) -> int | None:
    """The rows to score on, or None for all."""
    given = options.sample
    if given is None or given == "all":
        return DEFAULT_SAMPLE if criterion.by_entropy and given is None else None
    if not criterion.by_entropy:
        raise InputError(
            f"--sample doesn't apply to --method {options.method}, which scores every row."
        )
    if not str(given).isdecimal() or int(given) < 1:
        raise InputError(f"--sample takes all, or a number of rows above 0, not {given!r}.")
    return int(given)


def _refuse_empty_goal(task: Task, criterion: Criterion, full: Counts, share: Fraction) -> None:
    table = task.table
    room = full.votes - max(label.rows for label in table.labels)
    if share and not table.keep and room <= share * table.rows:
        raise InputError(
            f"--tolerance {float(share):g} is met with no columns at all: all of them together are"
            f" only {room / table.rows:.4g} more accurate than the commonest label."
            " Use a smaller tolerance, or --tolerance auto."
        )
    if not share and not criterion.by_entropy and not full.positive:
        raise InputError(
            f"No row is positive even under all columns, so --method {task.options.method} has"
            " nothing to keep. Use --method gain, which also counts votes."
        )


def _why_stopped(criterion: Criterion, full: Counts, share: Fraction, columns: list[int]) -> str:
    if share:
        return f"Accuracy is within {float(share):g} of that of all columns."
    if not columns:
        return (
            "No column is needed: all of them together make no row certain, and get no more rows"
            " right than the commonest label does."
        )
    if full.positive == full.rows:
        return "Every row is certain."
    return (
        f"No other column can do better: {full.rows - full.positive:,} rows agree with a row of"
        " another label in every column."
    )
