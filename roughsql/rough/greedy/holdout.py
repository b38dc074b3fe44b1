"""A forward method's steps, repeated on training rows alone and scored on the others."""

from collections.abc import Sequence
from dataclasses import replace

from roughsql.constants import FOLDS
from roughsql.io.sources.fields import Kind
from roughsql.models.metrics.selection import evidence_of
from roughsql.rough.greedy.criteria import Criterion
from roughsql.rough.greedy.folded import FoldedSearch
from roughsql.rough.selection import Holdout
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Range
from roughsql.table.decision_table import Attribute
from roughsql.table.folds import deal
from roughsql.table.runs import runs_of


def hold_out(sample: CodedTable, population: Sequence[int], criterion: Criterion) -> Holdout | None:
    """`sample` is from `draw`, so its unbinned columns hold their codes. None on too few rows."""
    if not sample.table.rows:  # A sample of about one row may have none.
        return None
    attributes = tuple(
        Attribute(a.name, Kind.NUMBER, high=coding.count - 1, whole=True, integer=True)
        if isinstance(coding, Range)
        else a
        for a, coding in zip(sample.table.attributes, sample.codings, strict=True)
    )
    folds = deal(replace(sample.table, attributes=attributes), FOLDS)
    if not (runs := runs_of(folds)[:-1]):
        return None
    folded = FoldedSearch.of(replace(sample, table=folds.table), folds, runs, population, criterion)
    order = folded.searches[-1].order
    return Holdout(
        order=order,
        accuracy=[score.accuracy for score in folded.curve[1 : len(order) + 1]],
        useful=folded.useful(folded.steps_that_help()),
        evidence=evidence_of(max(folded.gains), len(attributes)),
        rows=folds.part([fold for run in runs for fold in run.test]).rows,
        folds=len(runs),
    )
