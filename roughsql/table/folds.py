"""The one splitter: deals a table's rows into folds, by chance or with --time into periods.

Chance is a hash of what the rows hold, so no order, thread or engine changes a fold.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query
from roughsql.table.copies import Copies, find_copies
from roughsql.table.decision_table import GROUP, TIME, DecisionTable, Total
from roughsql.table.deck import FOLD, PILE, in_piles, share, shuffled_shares
from roughsql.table.patterns import Patterns, as_table_row

ROWS_A_DECK = 1_000_000
"""A larger table is dealt from several decks, so that no one sort has to take all of it."""


@dataclass(frozen=True)
class FoldSplit:
    """Fold numbers to learn from, and to score on."""

    train: frozenset[int]
    test: frozenset[int]


@dataclass(frozen=True)
class Folds:
    table: DecisionTable
    """All rows, with the columns FOLD and `id`. Its `efficiency` allows for copies and groups."""
    splits: tuple[FoldSplit, ...]
    """Fewer than asked, or none, if there are too few rows, groups or times to fill the folds.
    With --time, the first period is never tested, and a row without a time is in no split."""
    copies: int
    """The rows that are copies, not counting the first of each."""
    totals: Mapping[int, Mapping[int, Total]]
    """For each fold that has rows, as `DecisionTable.totals_by` gives them."""
    groups: int = 0
    """The values of the table's group."""

    @property
    def efficiency(self) -> float:
        return self.table.efficiency

    def part(self, folds: Collection[int]) -> DecisionTable:
        """The rows of these folds. It runs no statement, and may be dealt again."""
        totals: dict[int, Total] = {}
        for fold in sorted(folds):
            for label, more in self.totals.get(fold, {}).items():
                before = totals.get(label, Total())
                totals[label] = Total(before.rows + more.rows, before.sum + more.sum)
        inside = q.col(FOLD).isin(*sorted(folds) or [-1])
        rows = q.subquery(q.select([q.star()], self.table.relation, where=inside))
        return replace(self.table, relation=rows).with_totals(totals)


def deal(sample: DecisionTable, folds: int, seed: int = 0) -> Folds:
    """Deal the rows into `folds` folds, or with --time into `folds` periods after a first one."""
    patterns = Patterns.of(sample)
    decks = 1 + sample.engine.count(patterns.keys) // ROWS_A_DECK
    copies = find_copies(patterns)
    piles = in_piles(sample, patterns.keys, copies, decks, folds)
    if sample.time:
        shares = _by_time(patterns, folds)
    else:
        shares = shuffled_shares(patterns, piles, copies, decks, folds, seed)
    numbered = q.select([q.star(), q.named(q.row_id(), "id")], _with_folds(patterns, shares))
    dealt = sample.engine.materialize(numbered)
    effect = _design_effect(sample, piles, copies) if sample.group or copies.rows else 1.0
    if not sample.group:  # Equal rows also agree because the attributes explain them.
        effect = min(effect, copies.inflation)
    patterns.drop()

    table = replace(sample, relation=dealt, design_effect=effect)
    totals = {fold: found for (fold,), found in table.totals_by([q.col(FOLD)]).items()}
    splits = _forward(totals, folds) if sample.time else _each_against_the_rest(totals)
    values = q.select([q.count(exp.Distinct(expressions=[q.col(GROUP)]))], dealt)
    groups = sample.engine.fetch(values)[0][0] if sample.group else 0
    return Folds(table, splits, copies.rows, totals, groups)


def _with_folds(patterns: Patterns, shares: Query) -> Query:
    """The columns of the table's relation, and FOLD. `shares` has those of `share`."""
    items = [*as_table_row(patterns.table, q.col("share")), q.named(q.col("share_fold"), FOLD)]
    return q.select(items, patterns.rows, q.join(shares, "s", patterns.same_row("share_")))


def _by_time(patterns: Patterns, folds: int) -> Query:
    """A `share` for each row. Its fold is its period, from 0 to `folds`.

    The rows of one time go where their middle row would. A row whose --group began in an earlier
    period may be learnt from but never tested, and gets `folds + 1` more. A row without a time
    gets the number after all these.
    """
    table, rows = patterns.table, patterns.keys
    time, period, periods = q.col(TIME), q.col("period"), folds + 1
    dated = q.case((q.not_null(time), q.col("n")), default=0)
    twice_the_middle = q.total_over(dated, order=[time]) * 2 - q.total_over(dated, [time])
    number = q.whole_division(twice_the_middle * periods, q.total_over(dated) * 2)
    placed = q.select([q.star(), q.named(q.case((q.not_null(time), number)), "period")], rows)

    branches = [(q.is_null(time), q.lit(2 * periods))]
    # That a customer comes again next month is what a model will meet, unless the user objects.
    if table.group and table.group.name not in table.identifiers:
        began = q.over(q.minimum(period), [q.col("member_of")])
        branches.append((q.all_of([q.not_null(q.col(GROUP)), began < period]), period + periods))
    return q.select(share(patterns, q.col("n"), q.case(*branches, default=period)), placed)


def _each_against_the_rest(filled: Collection[int]) -> tuple[FoldSplit, ...]:
    every = frozenset(filled)
    return tuple(
        FoldSplit(every - {fold}, frozenset({fold})) for fold in sorted(every) if len(every) > 1
    )


def _forward(filled: Collection[int], folds: int) -> tuple[FoldSplit, ...]:
    """Forward chaining, over the fold numbers of `_by_time`."""
    periods = folds + 1
    dated = [fold for fold in filled if fold < 2 * periods]
    splits = (
        FoldSplit(frozenset(fold for fold in dated if fold % periods < period), frozenset({period}))
        for period in range(periods)
    )
    return tuple(split for split in splits if split.train and split.test <= set(filled))


def _design_effect(table: DecisionTable, rows: Query, copies: Copies) -> float:
    """Kish's design effect: the variance of the labels' shares when whole units are drawn, over
    that when single rows are. It is k where each row is there k times, and 1 where the rows of a
    unit are no more alike than any others. A number counts as above its mean or not.

    The variances are sums of (n - N·p)² over units and labels, where a unit has N rows, n of them
    with the label, whose share of the table is p.
    """
    n, size, label = q.cols(["n", "unit_rows", "label"])
    high = q.case((q.col("y") > q.lit(table.mean), 1), default=0)
    keys = [*q.cols([*PILE, "whole"]), q.named(high if table.numeric else q.col("y"), "label")]
    counts = q.grouped(keys, [q.named(q.total(n), "n")], rows)
    sized = q.select([q.star(), q.named(q.total_over(n, q.cols(PILE)), "unit_rows")], counts)
    whole = q.col("whole").eq(1)
    products = [q.double(n) * q.case((whole, other), default=copies.times) for other in (n, size)]
    sums = [q.total(n), *(exp.Sum(this=product) for product in products)]
    found = [row[1:] for row in sorted(table.engine.fetch(q.grouped([label], sums, sized)))]

    total, sizes_squared = sum(row[0] for row in found), sum(row[2] for row in found)
    of_units = of_rows = 0.0
    for count, squared, by_size in found:
        p = count / total
        of_units += squared - 2 * p * by_size + p**2 * sizes_squared
        of_rows += count * (1 - p)
    return max(1.0, round(of_units / of_rows, 6)) if of_rows else 1.0
