"""The forward methods from end to end: sample, search, verify, repair, remove."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from fractions import Fraction

from roughsql.engines.aside import aside
from roughsql.engines.base import Engine
from roughsql.errors import InputError
from roughsql.granules.counts import Counts, count
from roughsql.granules.rows import Rows
from roughsql.options import Searching
from roughsql.queries.syntax import Relation
from roughsql.search.criteria import CRITERIA, Criterion
from roughsql.search.forward import MANY_ROWS, forward
from roughsql.search.holdout import hold_out
from roughsql.search.removal import remove_redundant
from roughsql.search.selection import Holdout, Reach, Selection, Task
from roughsql.search.verification import Found, announcer, verify
from roughsql.table.coded import CodedTable, code_table
from roughsql.table.sample import DEFAULT_SAMPLE, draw


def select_forward(task: Task, coded: CodedTable | None = None) -> Selection:
    """`coded` is the task's table, if an earlier search has already coded it."""
    table, criterion = task.table, CRITERIA[task.options.method]
    share, auto = parse_tolerance(task.options.tolerance)
    size = _sample_size(task.options, criterion)
    table.engine.may_fetch_rows = task.options.sample != "all"
    coded = coded or code_table(table, task.binning)
    samples = size is not None and size < table.rows
    sample = draw(coded, size or DEFAULT_SAMPLE) if samples or auto or task.assess else coded

    with (
        _held_out(task, sample, criterion)
        if auto or task.assess
        else nullcontext(lambda: None) as wait
    ):
        if auto and (holdout := wait()):
            order, rows, full = verify(coded, holdout.useful, criterion, slack=table.rows)
            columns, stopped = order, "Further columns don't help on held-out rows."
        else:
            slack = math.floor(share * table.rows) if share else None
            order, rows, full = _search(sample if samples else coded, criterion, share)
            if samples:
                order, rows, full = verify(coded, order, criterion, slack)
            _refuse_empty_goal(task, criterion, full, share)
            table.engine.progress.stage("Removing redundant columns")
            columns = remove_redundant(rows, order, criterion.goal(full, slack), table.keep)
            stopped = _why_stopped(criterion, full, share, columns)
        steps, reach = measure_steps(rows, order, columns)
        if task.assess:
            table.engine.progress.stage("Scoring on held-out rows")
        holdout = wait()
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
            "sample": sample.table.rows if samples else None,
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


def _held_out(
    task: Task, sample: CodedTable, criterion: Criterion
) -> AbstractContextManager[Callable[[], Holdout | None]]:
    def job(engine: Engine, relation: Relation) -> Holdout | None:
        there = replace(sample, table=replace(sample.table, engine=engine, relation=relation))
        return hold_out(there, [label.rows for label in task.table.labels], criterion)

    task.table.engine.progress.stage("Scoring on held-out rows")
    return aside(sample.table.engine, sample.table.relation, job)


def _search(coded: CodedTable, criterion: Criterion, share: Fraction) -> Found:
    rows = Rows.of(coded, coded.table.columns)
    slack = (lambda count: math.floor(share * count)) if share else None
    [search] = forward(rows, criterion, coded.table.keep, slack=slack, review=announcer(coded))
    if rows.size >= MANY_ROWS and rows.layout.capacity(search.order) < rows.size:
        rows = rows.project(search.order)
    return Found(search.order, rows, search.full)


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
