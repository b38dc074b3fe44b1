"""Shows a column's cells to its judge, without fetching them all.

The first rows give a verdict, and the verdict a test for cells that can't change it. One scan puts
that test to all rows of the columns that aren't plainly words. The cells that fail it are fetched,
and the column is judged again.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from roughsql.io.sources.fields import Kind, Source
from roughsql.io.sources.style import BLANKS, Form
from roughsql.io.sources.text.field import TextField, like
from roughsql.io.sources.text.judgement import Judgement
from roughsql.io.sources.text.kinds import MOST_WORDS
from roughsql.io.sources.text.numbers import PLAIN, PLAIN_WHOLE
from roughsql.io.sources.text.shapes import MONTH, NOT_AVAILABLE, ORDERED, whole_cell
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr, Query, Relation

FIRST_ROWS = 2048
"""For speed only: one of DuckDB's vectors. The other rows are tested against what these show."""
MOST_NEWS = 500
"""Different cells fetched from a column in one round. Far more than `MOST_WORDS`."""
MOST_ROUNDS = 8
"""Each round but the last finds a new way to write a value, and real columns have two or three."""
BATCH = 100
"""Columns in one statement. Planning time grows faster than a statement's width."""
BYTES_A_COLUMN = 10_000
"""More than the patterns for one column take, for an engine that limits a statement's length."""
LONGEST_CELL = 100
"""No longer cell is a number or a date, so only this much of it is fetched."""
JOINT = "\x1f"

Judge = Callable[[TextField, set[str]], Judgement]

_ALL_WHOLE = re.compile(f"(?:(?:{PLAIN_WHOLE}){JOINT})++")
_ALL_PLAIN = re.compile(
    rf"(?:-?+(?:[0-9]++\.[0-9]++(?:e-?[0-9]++)?+|[1-9][0-9]{{0,14}}+|0){JOINT})++"
)
_ALL_MONTHS = re.compile(f"(?:{MONTH}{JOINT})++")
_SHOWS_POINT = re.compile(rf"\.(?![0-9]{{3}}{JOINT})|(?<![0-9])0\.")


@dataclass(frozen=True)
class Head:
    """A column's cells in the first rows."""

    text: str
    """Each cell that isn't NULL, with `JOINT` after it."""
    has_null: bool
    is_whole_column: bool

    @property
    def cells(self) -> set[str]:
        return set(self.text.split(JOINT)[:-1])

    def plain_numbers(self) -> Judgement | None:
        """A short cut for the commonest columns, which spares looking at each cell."""
        if _ALL_WHOLE.fullmatch(self.text):
            return Judgement(Kind.NUMBER, Form(whole=True), settled=PLAIN_WHOLE)
        if _ALL_MONTHS.fullmatch(self.text):  # such as 10.2024
            return None
        if _ALL_PLAIN.fullmatch(self.text) and _SHOWS_POINT.search(self.text):
            return Judgement(Kind.NUMBER, Form(decimal="."), settled=PLAIN)
        return None


def heads(engine: Engine, rows: Relation, fields: Sequence[TextField]) -> list[Head]:
    """From a warehouse, a column of words is not fetched: a few of its cells stand for it."""
    if engine.is_local:
        return [
            head
            for batch in _batches(engine, fields)
            for head in _joined_heads(engine, rows, batch)
        ]
    found = _words(engine, rows, fields)
    wanted = [place for place, head in enumerate(found) if head is None]
    fetched = iter(_fetched_heads(engine, rows, [fields[place] for place in wanted]))
    return [head or next(fetched) for head in found]


def settle(
    source: Source, columns: Mapping[TextField, tuple[Head, Judgement]], judge: Judge
) -> dict[TextField, Judgement]:
    """Each column's verdict on all rows, given that on its head."""
    verdicts = {field: verdict for field, (_, verdict) in columns.items()}
    open_ = [f for f, (head, v) in columns.items() if v.settled and not head.is_whole_column]
    tests = [[q.maximum(q.case((_is_new(f, verdicts[f]), 1)))] for f in open_]
    for field, (has_news,) in zip(
        open_, aggregated(source.engine, source.relation, tests), strict=True
    ):
        cells = columns[field][0].cells if has_news else set()
        for _ in range(MOST_ROUNDS if has_news else 0):
            new = _is_new(field, verdicts[field])
            query = q.grouped([field.text], [], source.relation, where=new).limit(MOST_NEWS)
            news = {cell for (cell,) in source.engine.fetch(query)}
            cells |= news
            before, verdicts[field] = verdicts[field], judge(field, cells)
            after = verdicts[field]
            if len(news) < MOST_NEWS or after == before or not after.settled:
                break
    return verdicts


def _is_new(field: TextField, verdict: Judgement) -> Expr:
    """Whether a cell might change the verdict. The quickest tests come first."""
    text, form = field.text, verdict.form
    known = [q.is_null(text)]
    takes_plain = verdict.kind is Kind.NUMBER and re.fullmatch(verdict.settled or "", "1")
    if field.number and takes_plain and form.decimal != ",":
        # It casts, and starts with no sign or zero. Comparing is far quicker than matching.
        plain: list[Expr] = [text >= q.lit("1"), text < q.lit(":"), field.number < 10**15]
        if form.whole or not form.decimal or verdict.by_custom:
            plain += ~like(text, "%.%"), ~like(text, "%-%")
        known += q.all_of(plain), text.eq(q.lit("0"))
    fits = [q.matches(text, whole_cell(verdict.settled or ""))]
    if verdict.kind not in (Kind.NUMBER, Kind.NOMINAL):
        for one in filter(None, (form, verdict.rival)):
            fits.append(q.not_null(replace(field, form=one).read(verdict.kind)))
    known.append(q.all_of(fits))
    if marks := [*field.marks, *form.missing, *form.words]:
        known.append(text.isin(*map(q.lit, marks)))
    return q.case(*((test, 0) for test in known), default=1).eq(1)


def _first_rows(rows: Relation, fields: Sequence[TextField]) -> tuple[Query, list[Expr]]:
    """The head of the table, and its columns."""
    names = [f"c{place}" for place in range(len(fields))]
    starts = (
        exp.Substring(this=f.text, start=q.lit(1), length=q.lit(LONGEST_CELL)) for f in fields
    )
    cells = map(q.named, starts, names)
    return q.select(cells, rows, limit=FIRST_ROWS), q.cols(names)


def _joined_heads(engine: Engine, rows: Relation, fields: Sequence[TextField]) -> list[Head]:
    """One string for each column, which is many times quicker to fetch and match than its cells."""
    first = q.select([field.raw for field in fields], rows, limit=FIRST_ROWS)
    cells = q.call("left", q.text(exp.Columns(this=q.star())), LONGEST_CELL)
    joined = q.call("string_agg", cells, q.lit(JOINT))
    [(count, *texts)] = engine.fetch(q.select([q.count(), joined], first))
    texts = ["" if text is None else text + JOINT for text in texts]
    return [Head(text, text.count(JOINT) < count, count < FIRST_ROWS) for text in texts]


def _fetched_heads(engine: Engine, rows: Relation, fields: Sequence[TextField]) -> list[Head]:
    if not fields:
        return []
    first = engine.fetch(_first_rows(rows, fields)[0])
    columns = ([row[place] for row in first] for place in range(len(fields)))
    return [_head(cells, None in cells, len(first) < FIRST_ROWS) for cells in columns]


def _words(engine: Engine, rows: Relation, fields: Sequence[TextField]) -> list[Head | None]:
    """A head for each column that can only be nominal, found without moving its cells."""
    found: list[Head | None] = []
    for batch in _batches(engine, fields):
        first, columns = _first_rows(rows, batch)
        for nulls, ordered, words, *cells in aggregated(engine, first, list(map(_sums, columns))):
            is_words = not ordered or words > MOST_WORDS + len(NOT_AVAILABLE)
            # Its least and greatest word are all of a column of yes and no. Others get two more.
            cells += ["other", "words"] if words > 2 else []
            found.append(_head(cells, bool(nulls), words > 1) if is_words else None)
    return found


def _sums(cell: Expr) -> list[Expr]:
    is_ordered = q.matches(cell, whole_cell(ORDERED))
    marks = [q.lit(mark) for mark in (*BLANKS, "?")]
    word = q.case((~q.any_of([is_ordered, cell.isin(*marks)]), cell))
    return [
        q.count() - q.count(cell),
        q.count(q.case((is_ordered, 1))),
        q.count(exp.Distinct(expressions=[word])),
        q.minimum(word),
        q.maximum(word),
        *(q.maximum(q.case((cell.eq(mark), mark))) for mark in marks),
    ]


def _head(cells: Sequence[str | None], has_null: bool, is_whole_column: bool) -> Head:
    return Head("".join(c + JOINT for c in cells if c is not None), has_null, is_whole_column)


def aggregated(
    engine: Engine, rows: Relation | Query, columns: Sequence[Sequence[Expr]]
) -> Iterator[Any]:
    """The values of each column's aggregates."""
    for batch in _batches(engine, columns):
        [found] = engine.fetch(q.select([one for some in batch for one in some], rows))
        size = len(batch[0])
        yield from (found[start : start + size] for start in range(0, len(found), size))


def _batches(engine: Engine, items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    most = engine.dialect.most_bytes
    size = min(BATCH, most // BYTES_A_COLUMN) if most else BATCH
    return (items[start : start + size] for start in range(0, len(items), size))
