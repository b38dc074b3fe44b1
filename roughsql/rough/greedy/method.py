"""The forward methods from end to end: sample, search, verify, repair, remove."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, Self

from roughsql.errors import InputError
from roughsql.options import Searching
from roughsql.rough.granules.counts import Counts, count
from roughsql.rough.granules.prefixes import count_prefixes, count_reduct, with_exceptions
from roughsql.rough.granules.rows import Rows
from roughsql.rough.greedy.criteria import Criterion
from roughsql.rough.greedy.forward import MANY_ROWS, forward
from roughsql.rough.greedy.removal import remove_redundant
from roughsql.rough.greedy.search import announcer
from roughsql.rough.greedy.verification import Forward, verify
from roughsql.rough.method import Method, Task, parse_sample
from roughsql.rough.selection import GreedySelection, Holdout, Measures
from roughsql.sql.engines.alongside import alongside
from roughsql.sql.engines.base import Engine
from roughsql.table.coded import CodedTable, code_table
from roughsql.table.sample import DEFAULT_SAMPLE, draw


@dataclass(frozen=True)
class Greedy(Method):
    """Adds the best column by `criterion` until the goal is met, then removes redundant ones."""

    criterion: Criterion
    tolerance: Fraction = Fraction(0)
    sample: int | Literal["all"] = DEFAULT_SAMPLE
    """The rows to search on. A criterion that counts positive rows needs all of them."""

    options = ("tolerance", "sample")

    def given(self, searching: Searching) -> Self:
        sample = parse_sample(searching.sample)
        if isinstance(sample, int) and not self.criterion.by_entropy:
            raise InputError(
                f"--sample doesn't apply to --method {self.name}, which scores every row."
            )
        return replace(
            self, tolerance=_tolerance(searching.tolerance), sample=sample or self.sample
        )

    def check_proof(self) -> None:
        if self.tolerance:
            raise InputError(
                "--proof doesn't apply with --tolerance, which gives up certain rows on purpose."
                " Leave one of them out."
            )

    @property
    def may_fetch_rows(self) -> bool:
        return self.sample != "all"

    def select(self, task: Task, coded: CodedTable | None = None) -> GreedySelection:
        """`coded` is the task's table, if an earlier search has already coded it."""
        table, criterion, share = task.table, self.criterion, self.tolerance
        size = DEFAULT_SAMPLE if self.sample == "all" else self.sample
        coded = coded or code_table(table, task.binning)
        samples = criterion.by_entropy and self.sample != "all" and size < table.rows
        sample = draw(coded, size) if samples or task.assess else coded

        with (
            _held_out(task, sample, criterion) if task.assess else nullcontext(lambda: None) as wait
        ):
            slack = math.floor(share * table.rows) if share else None
            order, rows, full = _search(sample if samples else coded, criterion, share)
            if samples:
                merge = _rows_repeat(rows, order, table.rows)
                order, rows, full = verify(coded, order, criterion, slack, merge)
            self._refuse_empty_goal(coded, full, share)
            table.engine.progress.stage("Removing redundant columns")
            columns = remove_redundant(rows, order, criterion.goal(full, slack), table.keep)
            steps, kept = measure_steps(rows, order, columns)
            if task.assess:
                table.engine.progress.stage("Scoring on held-out rows")
            holdout = wait()
        return GreedySelection(
            columns=columns,
            kept=kept,
            full=Measures(full.positive, full.votes),
            steps=steps,
            coded=coded,
            tolerance=self.tolerance,
            sample=sample.table.rows if samples else None,
            holdout=holdout,
        )

    def _refuse_empty_goal(self, coded: CodedTable, full: Counts, share: Fraction) -> None:
        table, on_bins = coded.table, " on these bins" if coded.binned() else ""
        room = full.votes - max(label.rows for label in table.labels)
        if share and not table.keep and room <= share * table.rows:
            raise InputError(
                f"--tolerance {float(share):g} is met with no columns at all: all of them together"
                f" are only {room / table.rows:.4g} more accurate{on_bins} than the commonest"
                " label. Use a smaller tolerance, or the default method."
            )
        if not share and not self.criterion.by_entropy and not full.positive:
            raise InputError(
                f"No row is positive{on_bins}, even under all columns, so --method {self.name} has"
                " nothing to keep. Use --method gain, which also counts votes."
            )


def measure_steps(
    rows: Rows, order: Sequence[int], columns: Sequence[int]
) -> tuple[list[tuple[int, Measures]], Measures]:
    """What each step of `order` achieves, and what `columns` do."""
    measures = [Measures.of(counts) for counts in count_prefixes(rows, order)]
    same = bool(order) and set(order) == set(columns)
    kept = measures[-1] if same else Measures.of(count_reduct(rows, columns))
    return list(zip(order, measures, strict=True)), kept if columns else replace(kept, granules=0)


def _held_out(
    task: Task, sample: CodedTable, criterion: Criterion
) -> AbstractContextManager[Callable[[], Holdout | None]]:
    from roughsql.rough.greedy.holdout import hold_out

    def job(engine: Engine) -> Holdout | None:
        there = replace(sample, table=replace(sample.table, engine=engine))
        return hold_out(there, [label.rows for label in task.table.labels], criterion)

    task.table.engine.progress.stage("Scoring on held-out rows")
    return alongside(sample.table.engine, job)


def _search(coded: CodedTable, criterion: Criterion, share: Fraction) -> Forward:
    rows = Rows.of(coded, coded.table.columns)
    slack = (lambda count: math.floor(share * count)) if share else None
    review = announcer(coded.table.engine.progress)
    [search] = forward(rows, criterion, coded.table.keep, slack=slack, review=review)
    if rows.size >= MANY_ROWS and rows.layout.capacity(search.order) < rows.size:
        rows = rows.project(search.order)
    return Forward(search.order, with_exceptions(rows, search.order), search.full)


def _rows_repeat(sample: Rows, columns: Sequence[int], rows: int) -> bool:
    """Whether merging equal rows is likely to halve a table of `rows`, going by its sample.

    Among n rows drawn from d equally likely patterns, about n² / 2d repeat an earlier one.
    """
    if rows < MANY_ROWS:
        return True
    [counts] = count(sample, [columns])
    return (counts.rows - counts.cells) * rows > counts.rows**2


def _tolerance(given: float | str | None) -> Fraction:
    try:
        share = Fraction(0 if given is None else str(given))
    except (ValueError, ZeroDivisionError):
        share = Fraction(-1)
    if not 0 <= share < 1:
        raise InputError(
            f"--tolerance takes a share from 0 to below 1 such as 0.02, not {given!r}."
        )
    return share
