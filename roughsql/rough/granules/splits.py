"""What each candidate column would do to the boundary, from counts, in one statement.

Only mixed granules are read (Theorem 1 of the RSLRS paper), and of those only the ones on which
the column varies, its active region (Theorem 4). A column with no active region gets no answer,
and can be forgotten (Theorem 3).

A *chunk* is some neighbouring candidates of one word. Rows are repeated for each chunk first, and
for its active candidates second, so that no step picks among all words for each candidate.
"""

from collections.abc import Collection, Sequence

from sqlglot import exp

from roughsql.rough.granules.counts import granule_totals, pure_rows
from roughsql.rough.granules.layout import WORD_BITS, Layout
from roughsql.rough.granules.rows import Rows, Sets, weight
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query

FEWEST_ROWS_FOR_SCANS = 50_000
"""Speed only: from here DuckDB is three times faster with a scan a chunk than with a cross join."""


def splits_query(rows: Rows, sets: Sets, candidates: Collection[int], chunk_bits: int) -> Query:
    """(k0…, y, w) → (run, candidate, granules, positive, votes, fall).

    The counts of the parts into which a candidate splits its active granules, less the counts of
    those granules. With `chunk_bits`, chunks are that short, and rows that agree in one are merged.
    """
    plan = _Plan(rows, sets, _chunks(rows.layout, candidates, chunk_bits or WORD_BITS))
    granules, positive, votes, entropy = q.cols(["sign", "positive", "votes", "entropy"])
    change = q.grouped(
        q.cols(["run", "candidate"]),
        [q.total(granules), q.total(positive), q.total(votes), -exp.Sum(this=entropy)],
        q.union_all([plan.after(merge=chunk_bits > 0), plan.before()]),
    )
    return q.with_tables(change, mixed=plan.mixed())


class _Plan:
    def __init__(self, rows: Rows, sets: Sets, chunks: Sequence[Sequence[int]]) -> None:
        self.rows, self.sets, self.keys = rows, sets, rows.named_keys(sets)
        self.masks = [rows.layout.masks(chunk).popitem() for chunk in chunks]
        words, masks = zip(*self.masks, strict=True)
        self.words = sorted(set(words))
        table = rows.engine.constants(chunk=range(len(chunks)), word=words, chunk_mask=masks)
        self.each_chunk = q.join(table, "c")

        table = rows.engine.constants(
            in_chunk=[number for number, chunk in enumerate(chunks) for _ in chunk],
            candidate=[column for chunk in chunks for column in chunk],
            mask=[rows.layout.places[column].mask for chunk in chunks for column in chunk],
        )
        varies = q.bit_and(q.col("varying_bits"), q.col("mask")).neq(0)
        on = q.all_of([q.col("chunk").eq(q.col("in_chunk")), varies])
        self.each_active = q.join(table, "a", on)

        # A granule's number has its run as the remainder, so one key tells all granules apart.
        self.run = q.named(q.col("granule") % rows.runs if rows.runs > 1 else q.lit(0), "run")
        self.varying = q.named(self._of_word("varying"), "varying_bits")

    def mixed(self) -> Query:
        """(k0…, y, w) → (g0…, n, votes, entropy, varying0…, granule), for each mixed granule.

        `varying0` has the bits of `k0` that are set in some of the granule's rows, but not in all.
        """
        rows, seen, varying = self.rows, [], []
        for word in self.words:
            packed, some, every = q.cols([f"k{word}", f"some{word}", f"every{word}"])
            seen.append(q.named(exp.BitwiseOrAgg(this=packed), some.name))
            seen.append(q.named(exp.BitwiseAndAgg(this=packed), every.name))
            bits = exp.BitwiseOrAgg(this=some) - exp.BitwiseAndAgg(this=every)
            varying.append(q.named(bits, f"varying{word}"))
        where, keys = rows.among(self.sets), q.cols(key.alias for key in self.keys)
        cells = q.grouped(
            [*self.keys, q.col("y")], [weight("n"), *seen], rows.relation, where=where
        )
        mixed = q.grouped(keys, [*granule_totals(), *varying], cells, having=q.count() > 1)
        number = q.row_id() * rows.runs + keys[-1] if rows.runs > 1 else q.row_id()
        return q.select([q.star(), q.named(number, "granule")], mixed)

    def before(self) -> Query:
        """mixed → (run, candidate, sign, positive, votes, entropy): active granules, negated."""
        items = [*q.cols(["granule", "chunk", "votes", "entropy"]), self.varying]
        granules = q.select(items, q.table("mixed"), self.each_chunk)
        counts = [q.lit(-1), q.bigint(0), -q.col("votes"), -q.col("entropy")]
        return q.select([self.run, q.col("candidate"), *counts], granules, self.each_active)

    def after(self, merge: bool) -> Query:
        """(k0…, y, w) → (run, candidate, sign, positive, votes, entropy): each part of those."""
        in_mixed = q.join(q.table("mixed"), "m", q.same(key.alias for key in self.keys))
        items = [*q.cols(["granule", "chunk", "codes", "y", "w"]), self.varying]
        boundary = q.select(items, self._chunked(merge), in_mixed)
        granule, code = q.cols(["granule", "candidate"]), q.bit_and(q.col("codes"), q.col("mask"))
        keys = [*granule, q.named(code, "code"), q.col("y")]
        cells = q.grouped(keys, [weight("n")], boundary, self.each_active)
        parts = q.grouped([*granule, q.col("code")], granule_totals(), cells)
        counts = [
            q.named(1, "sign"),
            q.named(pure_rows(), "positive"),
            *q.cols(["votes", "entropy"]),
        ]
        return q.select([self.run, q.col("candidate"), *counts], parts)

    def _chunked(self, merge: bool) -> Query:
        """(k0…, y, w) → (g0…, chunk, word, codes, y, w): each row once for each chunk."""
        rows, y = self.rows, q.col("y")
        if merge and rows.engine.dialect.scans_are_cheap and rows.size >= FEWEST_ROWS_FOR_SCANS:
            scans = []
            for chunk, (word, mask) in enumerate(self.masks):
                codes = q.named(q.bit_and(q.col(f"k{word}"), mask), "codes")
                merged = q.grouped([*self.keys, codes, y], [weight()], rows.relation)
                which = [q.named(chunk, "chunk"), q.named(word, "word")]
                scans.append(q.select([*which, q.star()], merged))
            return q.union_all(scans)
        codes = q.named(q.bit_and(self._of_word("k"), q.col("chunk_mask")), "codes")
        items = [*self.keys, *q.cols(["chunk", "word"]), codes, y]
        if merge:
            return q.grouped(items, [weight()], rows.relation, self.each_chunk)
        return q.select([*items, q.col("w")], rows.relation, self.each_chunk)

    def _of_word(self, prefix: str) -> Expr:
        """The column `k0`, `k1`… or the like that belongs to the chunk's word."""
        columns = [(word, q.col(f"{prefix}{word}")) for word in self.words]
        return q.switch(q.col("word"), columns) if len(columns) > 1 else columns[0][1]


def _chunks(layout: Layout, columns: Collection[int], bits: int) -> list[list[int]]:
    chunks: list[list[int]] = []
    word, used = -1, 0
    for column in sorted(columns, key=layout.places.__getitem__):
        place = layout.places[column]
        if place.word != word or used + place.bits > bits:
            chunks.append([])
            word, used = place.word, 0
        chunks[-1].append(column)
        used += place.bits
    return chunks
