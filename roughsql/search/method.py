"""What every method is, and what it is asked."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from roughsql.options import Searching
from roughsql.search.selection import Selection
from roughsql.table.binning import Binning
from roughsql.table.decision_table import DecisionTable
from roughsql.workspace import Workspace


@dataclass(frozen=True)
class Method(ABC):
    """A way to choose columns. Its fields are its options, already checked.

    Code outside `search` asks a method what it can do, and never what it is called.
    """

    name: str

    on_neighborhoods: ClassVar[bool] = False
    """Whether it compares raw numbers by their distance. It then has no bins and no granules."""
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
