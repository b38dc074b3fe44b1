"""Cross-validation folds of a sample, as the runs of one working table."""

from dataclasses import dataclass, replace

from roughsql.granules.layout import Layout
from roughsql.granules.rows import Rows, packed, weight
from roughsql.queries import syntax as q
from roughsql.table.binning import MEDIUM, bin_columns
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Coding, size
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.sample import deal, held_out


@dataclass(frozen=True)
class Folds:
    both: Rows
    """Training weight in `w`, held-out weight in `t`."""
    training: Rows


def fold_rows(sample: CodedTable, folds: int, runs: int) -> Folds:
    """The first `runs` of `folds` stratified folds, each binned on its training rows alone."""
    dealt = deal(sample)
    alike: dict[tuple[Coding, ...], list[int]] = {}
    for fold in range(runs):
        alike.setdefault(_codings(sample, _split(sample, dealt, [fold], folds)), []).append(fold)
    layout = Layout({c: max(size(codings[c]) for codings in alike) for c in sample.table.columns})
    each = [
        packed(
            CodedTable(_split(sample, dealt, some, folds), codings, sample.binning),
            layout,
            ["r", "t"],
        )
        for codings, some in alike.items()
    ]
    weights = [weight(), q.named(q.total(q.col("t", "t")), "t")]
    merged = q.grouped(q.cols(["r", *layout.words, "y"]), weights, q.union_all(each))
    engine, relation, rows = sample.table.engine.hold(merged)
    sample.table.engine.drop(dealt)
    both = Rows(engine, relation, layout, len(sample.table.labels), rows, runs)
    training = q.subquery(q.select([q.star()], relation, where=q.col("w") > 0))
    return Folds(both, replace(both, relation=training))


def _split(sample: CodedTable, dealt: q.Relation, some: list[int], folds: int) -> DecisionTable:
    """The sample once for each of `some` folds, with its number `r` and both weights."""
    table, tested = sample.table, held_out(q.col("r"), folds)
    items = [*map(value, table.columns), *q.cols("yr"), q.named(tested, "t")]
    items.append(q.named(q.col("w") - tested, "w"))
    each_fold = q.join(table.engine.constants(r=some), "f")
    return replace(table, relation=q.subquery(q.select(items, dealt, each_fold)))


def _codings(sample: CodedTable, fold: DecisionTable) -> tuple[Coding, ...]:
    training = q.select(
        q.cols(fold.relation.this.named_selects), fold.relation, where=q.col("w") > 0
    )
    bins = bin_columns(
        replace(fold, relation=q.subquery(training)), sample.binned(), sample.binning, MEDIUM
    )
    return tuple(bins.get(column, coding) for column, coding in enumerate(sample.codings))
