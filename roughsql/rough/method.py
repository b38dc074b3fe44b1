"""What every method is, and what it is asked."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.options import Preparing, Searching
from roughsql.rough.selection import Selection
from roughsql.sql.engines.base import Engine
from roughsql.sql.workspace import Workspace
from roughsql.table.binning import Binning
from roughsql.table.decision_table import DecisionTable
from roughsql.table.doubts import Doubts, find_doubts
from roughsql.table.prepare import prepare
from roughsql.table.survey import Survey, sample_rows, survey, thinned

if TYPE_CHECKING:
    from roughsql.learn.binned import Run
    from roughsql.learn.study import Study


@dataclass(frozen=True)
class Method(ABC):
    """A way to choose columns. Its fields are its options, already checked.

    Code outside `search` asks a method what it can do, and never what it is called.
    """

    name: str

    on_neighborhoods: ClassVar[bool] = False
    """Whether it compares raw numbers by their distance. It then has no bins and no granules."""
    surveys: ClassVar[bool] = False
    """Whether it searches only a sample, so that its scans of the source are known in advance."""
    needs_classes: ClassVar[bool] = True
    """Whether a decision that is a number is refused."""
    needs_whole_weights: ClassVar[bool] = True

    @property
    @abstractmethod
    def options(self) -> tuple[str, ...]:
        """The fields of `Searching` that apply. Any other is refused."""

    @abstractmethod
    def given(self, searching: Searching) -> "Method":
        """This method with the user's options. Refuses bad values, and reads nothing."""

    @abstractmethod
    def select(self, task: "Task") -> Selection:
        """Choose columns. Import here whatever is slow to import, so that start-up stays quick."""

    def task(self, source: Source, preparing: Preparing, workspace: Workspace) -> "Task":
        """Read of the source what this method needs."""
        return Task(prepare(source, preparing), Binning.parse(preparing.bins), self, workspace)

    def surveyed(
        self, source: Source, preparing: Preparing, workspace: Workspace, cells: int, seed: int = 0
    ) -> "Task":
        """A task whose columns are judged on a sample, which usually has so many cells."""
        if not self.may_fetch_rows:
            source.engine.keep_rows_in_place()
        binning = Binning.parse(preparing.bins)
        found = survey(source, preparing, self.sample_size(source, cells), seed)
        return Task(found.table, binning, self, workspace, sample=found.sample, preparing=preparing)

    def sample_size(self, source: Source, cells: int) -> int | None:
        """The rows that a learner works on, where so many cells are usual. None is all."""
        return sample_rows(source, cells) if self.may_fetch_rows else None

    def on_more_rows(self, study: "Study", runs: "Sequence[Run]", fall: float) -> Self | None:
        """This method with a longer sample, if the held-out `fall` of these runs calls for one."""
        return None

    def columns_of_runs(
        self, task: "Task", study: "Study", runs: "Sequence[Run]"
    ) -> "tuple[Sequence[Run], Selection | None]":
        """The runs of a learner, each on the columns that this method finds in its training rows.

        `task` has all rows, which serve the run that tests none. The selection is the last run's.
        """
        chosen, selection = [], None
        for run in runs:
            table = study.folds.part(run.train) if run.test else task.table
            selection = task.on(table).select()
            chosen.append(run.on(selection.columns))
        return chosen, selection

    def check_proof(self) -> None:  # noqa: B027
        """Refuse `--proof`, unless the result is a `GranuleSelection` that is a reduct."""

    @property
    def may_fetch_rows(self) -> bool:
        """Whether a small working table may be moved out of a warehouse."""
        return True


@dataclass(frozen=True)
class Task:
    table: DecisionTable
    binning: Binning
    method: Method
    workspace: Workspace
    assess: bool = True
    """Whether to work out figures that only a report shows, such as held-out accuracy."""
    sample: DecisionTable | None = None
    """Of `table`, if it was surveyed."""
    preparing: Preparing = field(default_factory=Preparing)

    @property
    def survey(self) -> Survey:
        return Survey(self.table, self.sample or self.table)

    def on(self, table: DecisionTable) -> "Task":
        """The task for some of its rows, and for no report. No other row gets into its sample."""
        sample = thinned(table, self.sample.rows) if self.sample and self.method.surveys else None
        return replace(self, table=table, sample=sample, assess=False)

    def doubts(self, engine: Engine | None = None) -> Doubts:
        """`engine` is another that can read the sample."""
        sample = self.survey.sample
        there = replace(sample, engine=engine or sample.engine)
        return find_doubts(Survey(self.table, there), self.preparing)

    def __post_init__(self) -> None:
        subject = f"--method {self.method.name}, unlike the default method,"
        if self.method.needs_classes:
            self.table.require_classes(subject)
        if self.method.needs_whole_weights:
            self.table.require_whole_weights(subject)

    def select(self) -> Selection:
        if not self.method.may_fetch_rows:
            self.table.engine.keep_rows_in_place()
        return self.method.select(self)


def parse_sample(given: int | str | None) -> int | Literal["all"] | None:
    if given is None:
        return None
    if given == "all":
        return "all"
    if not str(given).isdecimal() or int(given) < 1:
        raise InputError(f"--sample takes all, or a number of rows above 0, not {given!r}.")
    return int(given)
