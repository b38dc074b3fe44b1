"""Missing values: Kryszkiewicz's tolerance, and Grzymala-Busse's characteristic relation.

Row x *matches* row y when, in each column where x is known, y has that value or a do-not-care one.
Those y are its characteristic set, K(x). A lost value matches no known one.

A row's *pattern* says which of its values are known, and which are lost. For two patterns, matching
is equality in the columns known to both. So each row is repeated for each pattern, and one GROUP BY
and one join do the rest. The cost is the distinct rows times the patterns.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.rough.granules.rows import weight
from roughsql.rough.relation import ColumnSets
from roughsql.rough.relations.base import Target
from roughsql.rough.relations.equality import Equality
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.coded import CodedTable, code, code_name
from roughsql.table.decision_table import Attribute, value

DO_NOT_CARE = "*"
"""The cell that matches anything, as LERS writes it."""
ANY, LOST = -1, -2
"""The codes of the two kinds of gap."""
MOST_WORK = 50_000_000
"""Distinct rows times patterns. Here one set of columns takes ten seconds or more."""


class Tolerance(Equality):
    """Every gap is do-not-care."""

    planes: ClassVar[tuple[str, ...]] = ("k", "known")
    missing_code = ANY

    def __init__(self, coded: CodedTable) -> None:
        super().__init__(coded)
        if self.work() > MOST_WORK:
            raise InputError(
                f"The table has {self.size:,} distinct rows and {self.patterns:,} patterns of"
                f" missing values, and their product may be {MOST_WORK:,} at most. Leave out the"
                " columns with scattered gaps with --exclude, use a part of the rows, or leave out"
                " --relation, which makes a missing value a value of its own."
            )

    @cached_property
    def patterns(self) -> int:
        kinds = q.cols(self.words[len(self.indices) :])
        return self.engine.count(q.subquery(q.grouped(kinds, [], self.rows)))

    @cached_property
    def empty_rows(self) -> int:
        """The rows with no known value. Each matches every row."""
        empty = q.all_of(known.eq(0) for known in q.cols(self.named("known")))
        return int(self.engine.fetch(q.select([weight()], self.rows, where=empty))[0][0] or 0)

    def size_of(self, column: int) -> int:
        return self.coded.codings[column].count

    def work(self) -> int:
        return self.size * min(self.patterns, self.size)

    def codes(self, coded: CodedTable, others: Sequence[str] = ()) -> Query:
        """A gap has the code ANY or LOST."""
        gaps, codes = [], []
        for column, attribute in enumerate(coded.table.attributes):
            cell, gap = value(column), q.col(f"gap{column}")
            kinds = [(q.is_null(cell), self.missing_code)]
            if (star := do_not_care(attribute)) is not None:
                kinds.append((cell.eq(q.lit(star)), ANY))
            gaps.append(q.named(q.case(*kinds, default=0), gap.name))
            codes.append(q.named(q.case((gap < 0, gap), default=code(column)), code_name(column)))
        rows = coded.select(self.columns, [*gaps, *q.cols(others)])
        return q.select([*codes, *q.cols(["y", "w", *others])], rows)

    def content(self, plane: str, field: int) -> Expr:
        own, ones = code(field), q.bigint((1 << self.bits[field]) - 1)
        if plane == "lost":
            return q.case((own.eq(LOST), ones), default=0)
        return q.case((own >= 0, own if plane == "k" else ones), default=0)

    def related(self, rows: Relation, sets: ColumnSets) -> Query:
        links = self._links(rows)
        return self._meet(
            self._linked(rows, links, "matches"), self._linked(rows, links, "matched")
        )

    def verdicts(self, rows: Relation, sets: ColumnSets) -> Query:
        """On many rows, semi-joins only ask whether a link leads to another label, which is several
        times as quick. Then `against` counts those links, not the rows.

        Two labels differ in some bit, so there is one join for each bit and each of its values.
        """
        if self.sets_a_batch > 1:
            return super().verdicts(rows, sets)
        links, own = self._links(rows), q.cols(["s", *self.words, "y", "w"])
        parts = [q.select([*own, q.named(0, "matches"), q.named(0, "clashes")], rows)]
        for bit in (1 << place for place in range((len(self.table.labels) - 1).bit_length())):
            halves = [
                self._linked(
                    q.select([q.star()], rows, where=q.bit_and(q.col("y"), bit).eq(x)), links
                )
                for x in (0, bit)
            ]
            for one, other in (halves, halves[::-1]):
                across = q.col("side", "t").eq(-q.col("side", "m"))
                rivals = q.join(other, "m", q.same(["link", *self.named("g")]) & across)
                rivals.set("kind", "SEMI")
                parts.append(q.select([*own, q.col("matches"), q.lit(1)], one, rivals))
        against = q.total(q.col("matches"))
        figures = {
            "positive": q.case((against.eq(0), 1), default=0),
            "size": against + 1,
            "against": against,
            "involved": q.maximum(q.col("clashes")),
        }
        return q.grouped(own, map(q.named, figures.values(), figures), q.union_all(parts))

    def separating(self, word: int) -> Expr:
        x, known = q.col(f"k{word}", "t"), q.col(f"known{word}", "t")
        differing = q.bit_and(q.bit_xor(x, q.col(f"k{word}", "m")), q.col(f"known{word}", "m"))
        lost = [q.col(f"lost{word}", "m")] * ("lost" in self.planes)
        return self.nonzero(q.bit_and(q.bit_or([differing, *lost]), known), word)

    def approximations(self, possible: bool) -> tuple[list[Target], Query]:
        """Concept approximations: the union of K(x) over a label's rows, or its positive ones."""
        own = [q.named(0, "s"), *q.cols([*self.words, "y", "w"])]
        rows, seeds = (
            q.subquery(q.select(own, x))
            for x in (self.rows, self.rows if possible else self.positive_rows)
        )
        links = self._links(rows)
        met = self._meet(
            self._linked(rows, links, "matched"), self._linked(seeds, links, "matches")
        )
        return self.by_label(met, q.maximum)

    def _links(self, rows: Relation) -> Relation:
        """A pattern once for each other that it `matches` or is `matched` by, itself included.

        The two have the same number, `link`, and opposite signs, `side`. Both know the columns `c`.
        """
        pattern = ["s", *self.words[len(self.indices) :]]
        numbered = [
            q.star(),
            q.named(q.bigint(q.over(exp.RowNumber(), order=q.cols(pattern))), "number"),
        ]
        patterns = self.kept(q.select(numbered, q.grouped(q.cols(pattern), [], rows)))
        own, other = q.col("number", "t"), q.col("number", "m")

        def may_match(x: str, y: str) -> Expr:
            lost = self.named("lost") if "lost" in self.planes else ()
            clashes = map(q.bit_and, q.cols(self.named("known"), x), q.cols(lost, y))
            return q.all_of(clash.eq(0) for clash in clashes)

        both = map(q.bit_and, *(q.cols(self.named("known"), table) for table in "tm"))
        items = {
            "link": q.case((own < other, own * 2**31 + other), default=other * 2**31 + own),
            "side": q.case((own < other, -1), (own > other, 1), default=0),
            "matches": q.case((may_match("t", "m"), 1), default=0),
            "matched": q.case((may_match("m", "t"), 1), default=0),
            **dict(zip(self.named("c"), both, strict=True)),
        }
        selected = [*q.cols(pattern, "t"), *map(q.named, items.values(), items)]
        either = may_match("t", "m") | may_match("m", "t")
        return self.kept(
            q.select(selected, patterns, q.join(patterns, "m", q.same(["s"])), where=either)
        )

    def _linked(self, rows: Relation | Query, links: Relation, only: str | None = None) -> Query:
        """Each row once for each link of its pattern, with its key `g`: what both know."""
        keys = map(q.bit_and, q.cols(self.named("k")), q.cols(self.named("c")))
        items = [*q.cols(["s", *self.words, "y", "w"], "t"), *q.cols(["link", "side", "matches"])]
        joined = q.small(q.join(links, "m", q.same(["s", *self.words[len(self.indices) :]])))
        where = q.col(only).eq(1) if only else None
        return q.select([*items, *map(q.named, keys, self.named("g"))], rows, joined, where=where)

    def _meet(self, asking: Query, answering: Query) -> Query:
        """For each of the first rows, those of the second that are across a link, with its key."""
        key, label = ["link", *self.named("g")], q.named(q.col("y"), "label")
        across = q.named(-q.col("side"), "across")
        sent = self.kept(q.grouped([*q.cols(key), across, label], [weight("n")], answering))
        keys = [*q.cols(["s", *self.words, "y", "w"], "t"), q.col("label")]
        on = q.same(key) & q.col("side").eq(q.col("across"))
        return q.grouped(keys, [q.named(q.total(q.col("n")), "n")], asking, q.join(sent, "m", on))


class Characteristic(Tolerance):
    """A missing value is lost, and only `*` is do-not-care. Matching is then not symmetric."""

    planes = ("k", "known", "lost")
    missing_code = LOST


def do_not_care(attribute: Attribute) -> str | float | None:
    """The value that stands for `*` in a column, if it can have one."""
    return DO_NOT_CARE if attribute.kind is Kind.NOMINAL else attribute.words.get(DO_NOT_CARE)
