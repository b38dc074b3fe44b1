"""Cross-validates the tree. Each fold chooses its bins and columns on its training rows alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.concepts.cell import Cell
from roughsql.fitting.fit import fit_model
from roughsql.granules.rows import weight
from roughsql.models.tree.model import Tree
from roughsql.models.tree.routing import end_node
from roughsql.progress import Progress
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Relation
from roughsql.search.method import Task
from roughsql.table.binning import Binning
from roughsql.table.coded import code, code_table
from roughsql.table.decision_table import DecisionTable, value, value_name
from roughsql.table.hashing import scramble
from roughsql.table.sample import content_hash, held_out

ROWS_A_DECK = 1_000_000
"""A larger table is dealt from several decks, so that no one sort has to take all of it."""


@dataclass(frozen=True)
class Fold:
    columns: list[str]
    confusion: Counter[tuple[int, int]]
    """The held-out rows of each actual and predicted label."""
    rules: int | None = None


@dataclass
class _InFold(Progress):
    """Says which fold each stage and warning belongs to."""

    outer: Progress
    fold: str

    def stage(self, text: str) -> None:
        self.outer.stage(f"{self.fold}. {text}")

    def statement(self, sql: str, seconds: float) -> None:
        self.outer.statement(sql, seconds)

    def warn(self, text: str) -> None:
        self.outer.warn(f"{self.fold}. {text}")


def cross_validate(task: Task, folds: int, seed: int, full: bool) -> list[Fold]:
    if not task.method.may_fetch_rows:
        task.table.engine.keep_rows_in_place()
    results: list[Fold] = []
    for training, tested in split(task.table, folds, seed):
        engine = training.engine
        with engine.reporting_to(_InFold(engine.progress, f"Fold {len(results) + 1} of {folds}")):
            model, _ = fit_model(replace(task, table=training), full, {})
        columns = [column.name for column in model.needed]
        results.append(Fold(columns, _confusion(model, training, tested), len(model.leaves)))
    return results


def split(table: DecisionTable, folds: int, seed: int) -> Iterator[tuple[DecisionTable, Relation]]:
    """Stratified training and held-out rows. Equal rows are shared out among the folds."""
    engine, dealt, _ = table.engine.hold(_dealt(table, seed))
    content = [*map(value, table.columns), q.col("y")]
    for fold in range(folds):
        held = held_out(fold, folds)
        training, tested = (
            q.subquery(q.select([*content, q.named(q.bigint(rows), "w")], dealt, where=rows > 0))
            for rows in (q.col("w") - held, held)
        )
        counts: dict[int, int] = dict(engine.fetch(q.grouped([q.col("y")], [weight()], training)))
        labels = tuple(replace(x, rows=counts.get(y, 0)) for y, x in enumerate(table.labels))
        yield replace(table, engine=engine, relation=training, labels=labels), tested
    engine.drop(dealt)


def _dealt(table: DecisionTable, seed: int) -> q.Query:
    """The distinct rows with `p`, their last place in a deck that is shuffled within each label.

    The shuffle is by a hash of the content, so it is the same for any row order, engine or method.
    """
    coded = code_table(table, Binning("width", 2))
    binned = set(coded.binned())
    plain = [column for column in table.columns if column not in binned]
    originals = [f"o{column}" for column in table.columns]
    hashable = [q.named(value(c) if c in binned else code(c), value_name(c)) for c in table.columns]
    kept = [q.named(value(column), originals[column]) for column in table.columns]
    rows = coded.select(plain, [value(column) for column in table.columns])
    distinct = q.grouped([*hashable, *kept, q.col("y")], [weight()], rows)

    chance = scramble(content_hash(coded, seed + 1), seed)
    hashed = q.select([q.star(), q.named(chance, "h")], distinct)
    deck = q.col("h") % (1 + table.rows // ROWS_A_DECK)
    order = [*q.cols("yh"), *map(value, table.columns)]
    place = q.bigint(q.over(exp.Sum(this=q.col("w")), [deck], order)) + deck
    values = [q.named(q.col(name), value_name(column)) for column, name in enumerate(originals)]
    return q.select([*values, *q.cols("yw"), q.named(place, "p")], hashed)


def _confusion(model: Tree, table: DecisionTable, tested: Relation) -> Counter[tuple[int, int]]:
    cells = {a.name: Cell(value(column)) for column, a in enumerate(table.attributes)}
    ends = q.select([q.named(end_node(model.root, cells), "n"), *q.cols("yw")], tested)
    index = {label: y for y, label in enumerate(model.labels)}
    predicted = {node.id: index[node.label or ""] for node in model.nodes}
    confusion: Counter[tuple[int, int]] = Counter()
    for node, actual, rows in table.engine.fetch(q.grouped(q.cols("ny"), [weight()], ends)):
        confusion[actual, predicted[node]] += rows
    return confusion
