"""What every method is, and what it is asked."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from roughsql.errors import InputError
from roughsql.io.sources.fields import Source
from roughsql.options import Preparing, Searching
from roughsql.rough.selection import Selection
from roughsql.sql.workspace import Workspace
from roughsql.table.binning import Binning
from roughsql.table.decision_table import DecisionTable
from roughsql.table.prepare import prepare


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

    def on(self, table: DecisionTable) -> "Task":
        """The task for some of its rows, and for no report."""
        return replace(self, table=table, assess=False)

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
