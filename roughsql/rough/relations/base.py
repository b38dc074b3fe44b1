"""What the relations share: packed rows, and counts and clauses from each one's own query."""

import copy
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

from sqlglot import exp

from roughsql.bitsets import mask_of
from roughsql.rough.granules.clauses import CLAUSES_A_FETCH, fingerprint
from roughsql.rough.granules.layout import Layout
from roughsql.rough.granules.rows import weight
from roughsql.rough.relation import ColumnSets, Counts, Indiscernibility
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.coded import CodedTable, code
from roughsql.table.codings import size
from roughsql.table.scans import batches

GRANULE = 2**30
"""A row counts as 1/n of a granule if n rows are related to it: this many whole units over n."""
# These change only the speed.
WORK_A_STATEMENT, SETS_A_STATEMENT = 2_000_000, 200
"""Rows or pairs that one statement goes through, unless one set takes more: under a second."""
FEWEST_TO_SHARE = 12
"""Sets are dealt into four shares, and a share of fewer than three can't repay one more count."""
WORTH_NARROWING = 0.5
"""A large table's boundary is copied out once it has at most this share of the rows."""


class Target(NamedTuple):
    """A set of rows to approximate: those of one label, or of it and all above or below it."""

    label: int
    direction: str | None
    labels: frozenset[int]
    slack: int = 0
    """How many rows of other labels a certain rule may cover."""


class RowRelation(Indiscernibility):
    """A relation on the table's distinct rows, held as (`words`…, y, w).

    A column has one or more *fields* in the words, each with a spare top bit, its *guard*. So one
    subtraction compares all the fields of a word, and a set of columns is just a mask.
    """

    planes: ClassVar[tuple[str, ...]] = ("k",)
    """Each is a further copy of the words, with other contents in the same places."""
    has_granules: ClassVar[bool] = True
    """Whether `related` gives all related rows, so that their number can stand for a granule's."""

    def __init__(self, coded: CodedTable, fields: Sequence[int] | None = None) -> None:
        """`fields` gives the column of each field."""
        self.coded, self.table = coded, coded.table
        self.fields = self.table.columns if fields is None else fields
        self.bits = [max(self.size_of(column) - 1, 1).bit_length() for column in self.fields]
        self.layout = Layout({field: 2 << bits for field, bits in enumerate(self.bits)})
        self.indices = range(len(self.layout.words))
        self.words = [f"{plane}{word}" for plane in self.planes for word in self.indices]
        self.guards = self.in_words({field: 1 << bits for field, bits in enumerate(self.bits)})
        distinct = q.grouped(q.cols([*self.words, "y"]), [weight()], self.packed(self.codes(coded)))
        self.engine, self.rows, self.size = self.table.engine.hold(distinct)
        self.weight, self.settled = self.table.rows, 0
        """The rows that `rows` stand for, and others that are known to be positive."""
        self.scratch: list[Relation] = []
        """What `related` has made, to be dropped with the `projected` rows."""
        self._counts: dict[frozenset[int], Counts] = {}
        self._boundaries: dict[frozenset[int], RowRelation] = {}

    @abstractmethod
    def related(self, rows: Relation, sets: ColumnSets) -> Query:
        """(s, words…, y, w) → the same with (label, n): the related rows of each label."""

    @abstractmethod
    def separating(self, word: int) -> Expr:
        """The guards of the fields in which row `m` is kept from contradicting row `t`."""

    @abstractmethod
    def approximations(self, possible: bool) -> tuple[list[Target], Query]:
        """What rules describe, and (words…, y, t0…): 1 for each approximation that has the row.

        A row that none has may be left out.
        """

    @abstractmethod
    def work(self) -> int:
        """About how many rows or pairs one set of columns makes a statement go through."""

    def codes(self, coded: CodedTable, others: Sequence[str] = ()) -> Query:
        """(v0…, y, w) → (c0…, y, w, *others), row by row."""
        return coded.select(self.table.columns, q.cols(others))

    def size_of(self, column: int) -> int:
        """The codes that a column's field must hold."""
        return size(self.coded.codings[column])

    def content(self, plane: str, field: int) -> Expr:
        """What a field holds, from `codes`."""
        return code(self.fields[field])

    def contradicts(self) -> Expr:
        """Whether a row of `related` speaks against the label `y`."""
        return q.col("label").neq(q.col("y"))

    def is_positive(self) -> Expr:
        """From the `related` rows of one row, as an aggregate."""
        return self.total(self.contradicts()).eq(0)

    @property
    def order(self) -> Sequence[int]:
        """The label that each value of `y` stands for."""
        return range(len(self.table.labels))

    @property
    def columns(self) -> Sequence[int]:
        return self.table.columns

    @property
    def sets_a_batch(self) -> int:
        return max(1, min(SETS_A_STATEMENT, WORK_A_STATEMENT // max(self.work(), 1)))

    def part(self, rows: int) -> Self | None:
        """The relation on about so many of the distinct rows, unless that is most of them."""
        if (one_in := self.size // rows) < 2:
            return None
        chosen = (fingerprint(self.layout) % one_in).eq(0)
        return self._on(q.select([q.star()], self.rows, where=chosen), settle=False)

    def positive(self, sets: ColumnSets, needed: int = 0) -> list[Counts]:
        keys = [frozenset(columns) for columns in sets]
        if self.sets_a_batch == 1:
            # The columns that several sets share may leave them all a small boundary to count on.
            shares = batches(keys, -(-len(keys) // 4)) if len(keys) >= FEWEST_TO_SHARE else ()
            rising = sorted([*keys, *(frozenset.intersection(*some) for some in shares)], key=len)
            found = {key: self._count_large(key, any(key < x for x in keys)) for key in rising}
            return [found[key] for key in keys]
        new = [key for key in dict.fromkeys(keys) if key not in self._counts]
        for batch in batches(new, self.sets_a_batch):
            with self.projected(batch) as rows:
                self._count(batch, self.verdicts(rows, batch))
        return [self._counts[key] for key in keys]

    def clauses(self, sets: ColumnSets) -> set[int]:
        """Compares some of the positive rows that the sets lose with all rows of other labels."""
        with self.projected(sets) as rows:
            lost = q.select([q.star()], self.verdicts(rows, sets), where=q.col("positive").eq(0))
            masks = self.named("m")
            anchors = q.select(
                [*q.cols([*self.words, "y"], "t"), *q.cols(masks)],
                self.positive_rows,
                q.join(self.masks(sets), "e"),
                q.join(lost, "m", q.col("s", "e").eq(q.col("s", "m")) & self._within()),
                order=q.cols([*self.words, "y"], "t"),
                limit=max(1, WORK_A_STATEMENT // self.size),
            )
            anchored = self.engine.materialize(anchors)
        differing = [q.named(self.separating(word), f"d{word}") for word in self.indices]
        rival = q.join(self.rows, "m", q.col("y", "t").neq(q.col("y", "m")))
        pairs = q.select([*differing, *q.cols(masks)], anchored, rival)
        words = q.cols(x.alias for x in differing)
        missed = (q.bit_and(d, q.col(m)).eq(0) for d, m in zip(words, masks, strict=True))
        clauses = q.grouped(words, [], pairs, where=q.all_of(missed))
        length = q.add(exp.BitwiseCount(this=word) for word in words)
        shortest = q.select(words, clauses, order=[length, *words], limit=CLAUSES_A_FETCH)
        found = self.engine.fetch(shortest)
        self.engine.drop(anchored)
        return self.decoded(found)

    def decoded(self, guards: Iterable[Sequence[int]]) -> set[int]:
        """Clauses, from the words that have their columns' guards set."""
        places = [(self.fields[field], x.word, x.mask) for field, x in self.layout.places.items()]
        return {mask_of(c for c, word, mask in places if row[word] & mask) for row in guards}

    def core(self, candidates: Collection[int], parts: int = 2) -> list[int]:
        """A clause of one column shows it at once, and a few rows usually yield most of those."""
        alone = {
            clause.bit_length() - 1 for clause in self.clauses([()]) if clause.bit_count() == 1
        }
        return sorted(alone.intersection(candidates).union(super().core({*candidates} - alone)))

    @cached_property
    def around(self) -> Relation:
        """`related`, under all columns."""
        with self.projected([self.columns]) as rows:
            return self.engine.materialize(self.related(rows, [self.columns]))

    def judged(self, related: Relation | Query, *figures: Expr) -> Query:
        """`related` → (s, words…, y, w, positive, *figures), where the figures are aggregates."""
        positive = q.named(q.case((self.is_positive(), 1), default=0), "positive")
        return q.grouped(q.cols(["s", *self.words, "y", "w"]), [positive, *figures], related)

    def verdicts(self, rows: Relation, sets: ColumnSets) -> Query:
        """(s, words…, y, w) → the same with `positive`, the related rows (`size`), those that
        contradict it (`against`), and whether it is `involved` in any contradiction."""
        against = self.total(self.contradicts())
        figures = {"size": q.total(q.col("n")), "against": against, "involved": against}
        return self.judged(self.related(rows, sets), *map(q.named, figures.values(), figures))

    def kept(self, query: Query) -> Relation:
        """A step that is computed apart, so that no engine reorders its joins into all pairs."""
        self.scratch.append(relation := self.engine.materialize(query))
        return relation

    def named(self, name: str) -> list[str]:
        """A column's name for each word."""
        return [f"{name}{word}" for word in self.indices]

    def total(self, where: Expr) -> Expr:
        """The `related` rows that meet a condition."""
        return q.total(q.case((where, q.col("n")), default=0))

    def packed(self, codes: Query | Relation, others: Sequence[str] = ()) -> Query:
        """`codes` → (words…, y, w, *others), row by row."""
        words = [
            q.named(packed.this, f"{plane}{word}")
            for plane in self.planes
            for word, packed in enumerate(
                self.layout.pack({field: self.content(plane, field) for field in self.layout.sizes})
            )
        ]
        return q.select([*words, *q.cols(["y", "w", *others])], codes)

    def in_words(self, contents: Mapping[int, int]) -> list[int]:
        """The words in which these fields have these constants."""
        words = [0] * len(self.indices)
        for field, content in contents.items():
            place = self.layout.places[field]
            words[place.word] |= content << place.shift
        return words

    def mask(self, columns: Collection[int], guards: bool = False) -> list[int]:
        own = (field for field, column in enumerate(self.fields) if column in columns)
        return self.in_words({field: (1 << self.bits[field] + guards) - 1 for field in own})

    def masks(self, sets: ColumnSets) -> Relation:
        """(s, m0…): for each set, the bits of its fields."""
        by_word = zip(*(self.mask(columns, guards=True) for columns in sets), strict=True)
        words = {f"m{word}": masks for word, masks in enumerate(by_word)}
        return self.engine.constants(s=range(len(sets)), **words)

    @contextmanager
    def projected(self, sets: ColumnSets) -> Iterator[Relation]:
        """(s, words…, y, w): each set's rows, with its columns alone and equal ones merged."""
        keys = [q.col("s"), *map(q.named, self._masked(), self.words), q.col("y")]
        each_set = q.join(self.masks(sets), "e")
        before = len(self.scratch)
        yield self.kept(q.grouped(keys, [weight()], self.rows, each_set))
        while len(self.scratch) > before:
            self.engine.drop(self.scratch.pop())

    def _masked(self) -> list[Expr]:
        masks = [q.col(f"m{word}", "e") for _ in self.planes for word in self.indices]
        return list(map(q.bit_and, q.cols(self.words, "t"), masks))

    def _within(self) -> Expr:
        """Joins whole rows `t`, by the masks `e`, to projected rows `m`."""
        pairs = zip(self._masked(), q.cols(self.words, "m"), strict=True)
        return q.all_of([q.same(["y"]), *(own.eq(projected) for own, projected in pairs)])

    @cached_property
    def positive_rows(self) -> Relation:
        positive = q.select([q.star()], self.judged(self.around), where=q.col("positive").eq(1))
        return self.engine.materialize(positive)

    def _count(self, sets: Sequence[frozenset[int]], verdicts: Query | Relation) -> None:
        """Under equality, these sums are exactly the granules and the conditional entropy."""
        w, size, agreeing = q.col("w"), q.double(q.col("size")), q.col("size") - q.col("against")
        granules = q.total(q.bigint(exp.Floor(this=q.double(w) / size * GRANULE)))
        entropy = exp.Sum(this=w * exp.Ln(this=size / q.double(agreeing)))
        sums = [q.total(w * q.col("positive")), granules, entropy]
        found = {s: x for s, *x in self.engine.fetch(q.grouped([q.col("s")], sums, verdicts))}
        for s, key in enumerate(sets):
            positive, units, nats = found.get(s, (0, 0, 0.0))
            counts = Counts(self.weight, units * self.has_granules, positive=positive, entropy=nats)
            self._counts[key] = counts.with_pure(self.settled)

    def _count_large(self, key: frozenset[int], has_supersets: bool) -> Counts:
        """A row that is in no contradiction is in none under a superset, which can leave it out."""
        known = (boundary for columns, boundary in self._boundaries.items() if columns <= key)
        own = min(known, key=lambda boundary: boundary.size, default=self)
        if key in own._counts:
            return own._counts[key]
        with own.projected([key]) as rows:
            verdicts = own.kept(own.verdicts(rows, [key]))
            own._count([key], verdicts)
            counts = own._counts[key]
            if has_supersets and counts.rows - counts.positive <= WORTH_NARROWING * own.weight:
                involved = q.select([q.star()], verdicts, where=q.col("involved") > 0)
                conflicting = q.join(involved, "m", own._within())
                items = q.cols([*own.words, "y", "w"], "t")
                kept = q.select(items, own.rows, q.join(own.masks([key]), "e"), conflicting)
                self._boundaries[key] = own._on(kept, settle=True)
        # Entropy and granules depend on the rows, so a set is counted where its supersets will be.
        return self._boundaries.get(key, own).positive([key])[0] if has_supersets else counts

    def _on(self, rows: Query, settle: bool) -> Self:
        """The relation on some of the rows. With `settle`, the others count as positive."""
        other = copy.copy(self)
        for name in ("full", "around", "positive_rows"):
            vars(other).pop(name, None)
        other.engine, other.rows, other.size = self.engine.hold(rows)
        other.weight = int(other.engine.fetch(q.select([weight()], other.rows))[0][0] or 0)
        other.settled = (self.settled + self.weight - other.weight) * settle
        other._counts, other._boundaries, other.scratch = {}, {}, []
        return other
