"""Cross-validation folds of a sample, as the runs of one working table."""

from dataclasses import dataclass, replace

from roughsql.granules.layout import Layout
from roughsql.granules.rows import Rows, packed, weight
from roughsql.queries import syntax as q
from roughsql.table.binning import bin_columns
from roughsql.table.coded import CodedTable
from roughsql.table.decision_table import value
from roughsql.table.sample import deal, held_out


@dataclass(frozen=True)
class Folds:
    both: Rows
    """Training weight in `w`, held-out weight in `t`."""
    training: Rows


def fold_rows(sample: CodedTable, folds: int, runs: int) -> Folds:
    """The first `runs` of `folds` stratified folds, each binned on its training rows alone."""
    dealt = deal(sample)
    tables = [_fold(sample, dealt, fold, folds) for fold in range(runs)]
    columns = sample.table.columns
    sizes = [table.sizes(columns) for table in tables]
    layout = Layout({column: max(size[column] for size in sizes) for column in columns})
    each = [
        q.select([q.named(run, "r"), q.star()], packed(table, layout, ["t"]))
        for run, table in enumerate(tables)
    ]
    weights = [weight(), q.named(q.total(q.col("t", "t")), "t")]
    merged = q.grouped(q.cols(["r", *layout.words, "y"]), weights, q.union_all(each))
    engine, relation, size = sample.table.engine.hold(merged)
    sample.table.engine.drop(dealt)
    both = Rows(engine, relation, layout, len(sample.table.labels), size, runs)
    return Folds(both, replace(both, relation=_training(relation)))


def _fold(sample: CodedTable, dealt: q.Relation, fold: int, folds: int) -> CodedTable:
    tested = held_out(fold, folds)
    weights = [q.named(q.col("w") - tested, "w"), q.named(tested, "t")]
    rows = q.subquery(q.select([*map(value, sample.table.columns), q.col("y"), *weights], dealt))
    bins = bin_columns(
        replace(sample.table, relation=_training(rows)), sample.binned(), sample.binning
    )
    codings = tuple(bins.get(column, coding) for column, coding in enumerate(sample.codings))
    return CodedTable(replace(sample.table, relation=rows), codings, sample.binning)


def _training(rows: q.Relation) -> q.Relation:
    return q.subquery(q.select([q.star()], rows, where=q.col("w") > 0))
