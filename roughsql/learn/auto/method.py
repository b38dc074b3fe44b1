"""`--method auto`, and its options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.options import Preparing, Searching
from roughsql.rough.costs import costs_of
from roughsql.rough.method import Method, Task, parse_sample
from roughsql.sql.engines.alongside import alongside
from roughsql.sql.workspace import Workspace
from roughsql.table.survey import sample_rows

if TYPE_CHECKING:
    from roughsql.learn.auto.answer import Answer
    from roughsql.learn.auto.choice import Choice
    from roughsql.learn.auto.frontier import Frontier
    from roughsql.learn.binned import Run
    from roughsql.learn.study import Study
    from roughsql.table.coded import CodedTable

CELLS_TO_CHOOSE_ON = 400_000
"""Rows times columns. 20,000 rows of 20 columns show an effect that moves a rate by two points."""
FAINT = 150.0
"""Nats in the whole sample, which for 20,000 rows is an AUC of 0.57. Below this, a column with a
twentieth of all effects is lost in chance."""
LONGER_CELLS, LONGER_ROWS = 8_000_000, 500_000
"""The most that a second sample has. In 20 columns it tells a rate of 21% from one of 20%."""
BYTES_A_CELL = 64
"""What a study needs at its peak, which a low --memory-limit must allow."""
WORTH_ANOTHER = 3
"""It must have so many times the rows of the label that rates speak of."""


@dataclass(frozen=True)
class Auto(Method):
    """The exact reduct if it holds on new rows, and otherwise the columns that help there."""

    sample: int | Literal["all"] | None = None
    """The rows to search on. By default that depends on the table's width."""
    label: Any = None
    max_columns: int | None = None
    costs: Any = None
    budget: float | None = None

    options = ("sample", "label", "max_columns", "costs", "budget")
    surveys = True
    needs_classes = False
    needs_whole_weights = False

    def given(self, searching: Searching) -> Self:
        if searching.budget is not None and searching.costs is None:
            raise InputError("--budget needs --costs, a table of attribute,cost.")
        own = {name: getattr(searching, name) for name in self.options[1:]}
        return replace(self, sample=parse_sample(searching.sample), **own)

    def check_proof(self) -> None:
        raise InputError(
            "--proof shows that columns are an exact reduct, and --method auto may give up certain"
            " rows on purpose. Leave out --method auto."
        )

    @property
    def may_fetch_rows(self) -> bool:
        return self.sample != "all"

    def sample_size(self, source: Source, cells: int) -> int | None:
        return None if self.sample == "all" else self.sample or sample_rows(source, cells)

    def task(self, source: Source, preparing: Preparing, workspace: Workspace) -> Task:
        return self.surveyed(source, preparing, workspace, CELLS_TO_CHOOSE_ON)

    def on_more_rows(self, study: "Study", runs: "Sequence[Run]", fall: float) -> Self | None:
        """Only where no size was asked for, and not in a warehouse, which gives up few rows."""
        table, sample, outcome = study.table, study.folds.table, study.outcome
        tested = sum(bool(run.test) for run in runs) / len(study.folds.totals)
        if self.sample is not None or not table.engine.is_local or fall >= FAINT * tested:
            return None
        cells = int(min(LONGER_CELLS, table.engine.memory() / BYTES_A_CELL))
        rows = min(cells // len(table.source.fields), LONGER_ROWS)
        there_are = outcome.stands_for[outcome.focus or 0] / table.scale
        would_fit = rows / (sample.rows * sample.evidence_of_weights)
        return replace(self, sample=rows) if min(there_are, would_fit) >= WORTH_ANOTHER else None

    def select(self, task: Task) -> "Answer":
        from roughsql.learn.auto.answer import answer
        from roughsql.learn.study import Study
        from roughsql.learn.validation import runs_of

        study = Study.of(task.survey, self.label, task.binning)
        runs = study.thrifty(runs_of(study.folds))
        with alongside(task.survey.sample.engine, task.doubts) as doubts:
            coded, choice, frontier = self._choose(task, study, runs)
            # Only a report can take over a longer sample's table, whose columns may be others.
            longer = self.on_more_rows(study, runs, choice.best.fall) if task.assess else None
            if longer is None:
                return answer(study, coded, choice, self.max_columns, doubts(), frontier)
        return longer.select(longer.task(task.table.source, task.preparing, task.workspace))

    def columns_of_runs(
        self, task: Task, study: "Study", runs: "Sequence[Run]"
    ) -> "tuple[Sequence[Run], None]":
        """Learners choose columns for themselves, unless those are rationed."""
        if self.max_columns is None and self.costs is None:
            return runs, None
        chosen = self._choose(task, study, runs)[1].kept.runs
        own = {run.test: run.columns for run in chosen}
        return [run.on(own.get(run.test, chosen[0].columns)) for run in runs], None

    def _choose(
        self, task: Task, study: "Study", runs: "Sequence[Run]"
    ) -> "tuple[CodedTable | None, Choice, Frontier | None]":
        from roughsql.learn.auto.choice import choose
        from roughsql.learn.auto.frontier import weigh_costs
        from roughsql.learn.auto.witnesses import Granules

        self._check_room(len(task.table.keep))
        costs = costs_of(self.costs, task.table, task.workspace)
        coded = Granules.coded(study, task.binning)
        choice = choose(study, runs, coded, self.max_columns)
        if costs is None:
            return coded, choice, None
        return coded, *weigh_costs(study, choice, coded, self.max_columns, costs, self.budget)

    def _check_room(self, kept: int) -> None:
        if self.max_columns is not None and kept > self.max_columns:
            raise InputError(
                f"--keep names {kept} columns, and --max-columns allows {self.max_columns}."
            )
