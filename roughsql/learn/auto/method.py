"""`--method auto`, and its options."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from roughsql.constants import CELLS_TO_CHOOSE_ON
from roughsql.errors import InputError
from roughsql.options import Searching
from roughsql.rough.method import Method, Task, parse_sample
from roughsql.rough.selection import Measures, Selection
from roughsql.table.runs import runs_of
from roughsql.table.survey import Survey, sample_rows, thinned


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

    def select(self, task: Task) -> Selection:
        """Only the columns, for the paper's tree. `learn.auto.reduce` gives the whole answer."""
        from roughsql.learn.auto.reduce import choose_columns
        from roughsql.learn.sample import Sample

        table = task.table
        rows = table.rows if self.sample == "all" else self.sample
        drawn = thinned(table, rows or sample_rows(table.source, CELLS_TO_CHOOSE_ON))
        sample = Sample.of(Survey(table, drawn), self.label, task.binning)
        choice, _ = choose_columns(task, self, sample, runs_of(sample.folds))
        return Selection(choice.kept.ranked, Measures(0), Measures(0), ())
