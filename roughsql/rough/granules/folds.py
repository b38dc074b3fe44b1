"""Cross-validation folds of a sample, as the runs of one working table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from roughsql.rough.granules.layout import Layout
from roughsql.rough.granules.rows import Rows, packed, weight
from roughsql.sql import syntax as q
from roughsql.table.binning import MEDIUM, bin_columns
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Coding, size
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.deck import FOLD
from roughsql.table.folds import Folds, FoldSplit


@dataclass(frozen=True)
class FoldRows:
    both: Rows
    """Training weight in `w`, held-out weight in `t`."""
    training: Rows

    def of_run(self, run: int) -> Rows:
        """One run's training rows."""
        own = q.select([q.star()], self.training.relation, where=q.col("r").eq(run))
        return replace(self.training, relation=q.subquery(own), runs=1)


def fold_rows(
    coded: CodedTable,
    folds: Folds,
    splits: Sequence[FoldSplit],
    columns: Sequence[int],
    rebin: bool,
) -> FoldRows:
    """A run for each split, with `rebin` on its own bins. `coded` is the folds' table."""
    binned = [column for column in coded.binned() if rebin and column in columns]
    alike: dict[tuple[Coding, ...], dict[int, FoldSplit]] = {}
    for run, split in enumerate(splits):
        own = (
            bin_columns(folds.part(split.train), binned, coded.binning, MEDIUM)
            if split.test
            else {}
        )
        codings = tuple(own.get(column, coding) for column, coding in enumerate(coded.codings))
        alike.setdefault(codings, {})[run] = split
    layout = Layout({c: max(size(codings[c]) for codings in alike) for c in columns})
    each = [
        packed(
            CodedTable(_runs(folds.table, some, columns), codings, coded.binning),
            layout,
            ["r", "t"],
        )
        for codings, some in alike.items()
    ]
    weights = [weight(), q.named(q.total(q.col("t", "t")), "t")]
    merged = q.grouped(q.cols(["r", *layout.words, "y"]), weights, q.union_all(each))
    engine, relation, rows = folds.table.engine.hold(merged)
    both = Rows(engine, relation, layout, len(folds.table.labels), rows, len(splits))
    training = q.subquery(q.select([q.star()], relation, where=q.col("w") > 0))
    return FoldRows(both, replace(both, relation=training))


def _runs(
    table: DecisionTable, splits: dict[int, FoldSplit], columns: Sequence[int]
) -> DecisionTable:
    """The rows once for each of these runs, with its number `r` and both weights."""
    uses = [
        (run, fold, int(fold in split.test))
        for run, split in splits.items()
        for fold in sorted(split.train | split.test)
    ]
    r, used, held = zip(*uses, strict=True)
    parts = table.engine.constants(r=r, used=used, held=held)
    tested = q.col("w") * q.col("held")
    items = [*map(value, columns), *q.cols(["y", "r"]), q.named(tested, "t")]
    items.append(q.named(q.col("w") - tested, "w"))
    in_run = q.join(parts, "p", q.col(FOLD).eq(q.col("used")))
    return replace(table, relation=q.subquery(q.select(items, table.relation, in_run)))
