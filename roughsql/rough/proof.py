"""A reduct's claims as plain SQL over the user's own table."""

import textwrap
from bisect import bisect_left
from collections.abc import Sequence

from sqlglot import exp

from roughsql.inert import inert
from roughsql.io.sources.fields import Field, Kind
from roughsql.io.sources.standalone import STAND_IN, Names, Standalone
from roughsql.rough.granules.counts import count
from roughsql.rough.granules.rows import Rows
from roughsql.rough.relations.base import RowRelation
from roughsql.rough.relations.dominance import Dominance
from roughsql.rough.relations.matching import Characteristic, do_not_care
from roughsql.rough.selection import GranuleSelection, RelationSelection
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Bins
from roughsql.table.cuts import Classes
from roughsql.table.profile import cell


def proof_text(selection: GranuleSelection, source: Standalone) -> str:
    """One query that must return no rows, then one for each column that must return two."""
    coded = selection.coded
    table, kept = coded.table, list(selection.columns)
    proof, dialect = _Proof(coded, source), table.source.engine.dialect
    if isinstance(selection, RelationSelection):
        proof = _PairProof(selection.relation, source)
    on_bins = " on these bins" if coded.binned() else ""
    header = [
        f"A proof, in {dialect.title}, that these columns of {table.source.name} decide"
        f" {table.decision} as well as all {len(table.columns)} do{on_bins}:"
        f" {', '.join(table.names(kept)) or '(none)'}.",
        "Each query stands alone and changes nothing. Rows with no decision are left out, and"
        f" {proof.comparison}.",
    ]
    if table.weight:
        header.append(f"Each row counts {table.weight} times, so one of weight 0 is left out.")
    if binned := table.names(coded.binned()):
        header.append(
            f"These columns are compared by their bins: {', '.join(binned)}."
            " On their raw values, other columns may suffice or be needed."
        )
    if source.needs_loading:
        header.append(
            f"{dialect.title} cannot read this source as roughsql did. First load its rows as a"
            f" table or view named {STAND_IN}, with the same column names."
        )
    claims = [
        (
            f"The kept columns suffice{on_bins}. This returns the rows whose label is certain"
            " under all columns but not under the kept ones. Expect no rows.",
            proof.lost_rows(kept),
        )
    ]
    for column, for_votes in _needs(coded, selection).items():
        name, others = table.attributes[column].name, [c for c in kept if c != column]
        why = (
            "each has the commonest label among the rows that agree with it in all kept columns,"
            " so without this column a vote gets fewer rows right"
            if for_votes
            else "the label of the first is certain only with this column"
        )
        query = proof.lost_votes if for_votes else proof.lost_certainty
        claim = (
            f"{name} is needed{on_bins}. Expect two rows that {proof.alike} the other kept columns"
            f" and have different labels: {why}."
        )
        claims.append((claim, query(others, column)))
    parts = ["\n--\n".join(map(_comment, header))]
    for number, (claim, tree) in enumerate(claims, 1):
        parts.append(f"{_comment(f'{number}. {claim}')}\n{dialect.render(tree, pretty=True)};")
    return "\n\n".join(parts) + "\n"


def _needs(coded: CodedTable, selection: GranuleSelection) -> dict[int, bool]:
    """The columns that weren't forced, and whether each is needed only for votes."""
    table, kept = coded.table, selection.columns
    chosen = [column for column in kept if column not in table.keep]
    if not chosen or selection.full.positive == table.rows or selection.full.votes is None:
        return dict.fromkeys(chosen, False)
    without = count(Rows.of(coded, kept), [set(kept) - {column} for column in chosen])
    lost = (counts.positive == selection.kept.positive for counts in without)
    return dict(zip(chosen, lost, strict=True))


def _comment(text: str) -> str:
    """Names can't end the comment, split the file at a semicolon, or open a dbt template."""
    plain = inert(text).translate(str.maketrans("{};", "(),"))
    return textwrap.fill(
        plain, 100, initial_indent="-- ", subsequent_indent="-- ", break_on_hyphens=False
    )


class _Proof:
    """Builds the queries. Each first adds a key column wherever cells aren't compared as stored."""

    comparison, alike = "a missing value counts as a value of its own", "agree in"

    def __init__(self, coded: CodedTable, source: Standalone) -> None:
        table = coded.table
        self.source, self.columns = source, table.columns
        self.shown = [field.raw for field in source.fields.values()]
        self.names = Names([cell.name for cell in self.shown])
        self.values: dict[str, Expr] = {}
        self.keys = [
            self._key(source.fields[a.name], a.kind, coding if isinstance(coding, Bins) else None)
            for a, coding in zip(table.attributes, coded.codings, strict=True)
        ]
        decision, cut = source.fields[table.decision], table.source.field(table.decision)
        if isinstance(cut, Classes):
            decision = Classes.cut(decision, cut.ordered, cut.cuts)
        self.label = self._key(decision, table.decision_kind, None)
        self.weight = source.fields[table.weight].read(Kind.NUMBER) if table.weight else None
        helpers = ("certain", "certain_without", "votes", "votes_without", "place", "needed")
        self.certain, self.without, self.votes, self.votes_without, self.place, self.needed = (
            q.quoted(self.names.fresh(name)) for name in helpers
        )
        self.lost = q.quoted(self.names.fresh("still_certain"))

    def lost_rows(self, kept: Sequence[int]) -> Query:
        marks = [
            _as(self._is_pure(self.columns), self.certain),
            _as(self._is_pure(kept), self.lost),
        ]
        query = q.select(
            self.shown, q.table("marked"), where=q.all_of([self.certain.eq(1), self.lost.eq(0)])
        )
        return q.with_tables(query, keyed=self._keyed(self.columns), marked=_adding(marks, "keyed"))

    def lost_certainty(self, others: Sequence[int], column: int) -> Query:
        """A certain row, and a row of another label that only `column` tells from it."""
        marks = [
            _as(self._is_pure([*others, column]), self.certain),
            _as(self._is_pure(others), self.without),
        ]
        needed = q.case((q.over(q.maximum(self.certain), self._keys(others)).eq(1), 1), default=0)
        return self._two_rows(
            others,
            column,
            needed,
            self.certain,
            self.without.eq(0),
            marked=_adding(marks, "keyed"),
        )

    def lost_votes(self, others: Sequence[int], column: int) -> Query:
        """Two rows that win their votes, in granules that only `column` keeps apart."""
        coarse, fine = self._keys(others), self._keys([*others, column])
        rows = q.count() if self.weight is None else exp.Sum(this=self.weight)
        counts = [
            _as(q.over(rows, [*fine, self.label]), self.votes),
            _as(q.over(rows, [*coarse, self.label]), self.without),
        ]
        wins = q.over(exp.RowNumber(), fine, [-self.votes, self.label]).eq(1)
        marks = [
            _as(q.case((wins, 1), default=0), self.certain),
            _as(q.over(q.maximum(self.without), coarse), self.votes_without),
        ]
        gains = q.over(exp.Sum(this=self.votes), coarse) > self.votes_without
        return self._two_rows(
            others,
            column,
            q.case((gains, 1), default=0),
            self.votes,
            self.certain.eq(1),
            counted=_adding(counts, "keyed"),
            marked=_adding(marks, "counted"),
        )

    def _two_rows(
        self,
        others: Sequence[int],
        column: int,
        needed: Expr,
        merit: Expr,
        among: Expr,
        **steps: Query,
    ) -> Query:
        """The best rows of two labels, from the first granule of `others` that needs `column`."""
        coarse, own = self._keys(others), self.keys[column]
        place = q.over(exp.RowNumber(), [*coarse, self.label], [-merit, own])
        ranked = _adding([_as(needed, self.needed), _as(place, self.place)], "marked", among)
        query = q.select(
            self.shown,
            q.table("ranked"),
            where=q.all_of([self.needed.eq(1), self.place.eq(1)]),
            order=[*coarse, -merit, self.label],
            limit=2,
        )
        return q.with_tables(query, keyed=self._keyed([*others, column]), **steps, ranked=ranked)

    def _key(self, field: Field, kind: Kind, bins: Bins | None) -> Expr:
        value = cell(field, kind)
        if bins:
            uppers = (exp.LTE(this=value, expression=q.lit(cut)) for cut in bins.cuts)
            branches = [(below, number) for number, below in enumerate(uppers, 1)]
            value = q.case(*branches, (q.not_null(value), bins.count))
        if value == field.raw:
            return value
        name = self.names.derived(field.raw.name, "bin" if bins else "value")
        self.values[name] = value
        return q.quoted(name)

    def _keys(self, columns: Sequence[int]) -> list[Expr]:
        return [self.keys[column] for column in columns]

    def _keyed(self, columns: Sequence[int]) -> Query:
        names = [key.name for key in (*self._keys(columns), self.label)]
        added = [q.named(self.values[n], n, quote=True) for n in names if n in self.values]
        has_label = q.not_null(self.values.get(self.label.name, self.label))
        counted = has_label if self.weight is None else q.all_of([has_label, self.weight > 0])
        return q.select([*self.shown, *added], self.source.relation, where=counted)

    def _is_pure(self, columns: Sequence[int]) -> Expr:
        first, last = (
            q.over(end(self.label), self._keys(columns)) for end in (q.minimum, q.maximum)
        )
        return q.case((first.eq(last), 1), default=0)


class _PairProof(_Proof):
    """Under tolerance or dominance there are no granules, so these queries compare all pairs."""

    def __init__(self, relation: RowRelation, source: Standalone) -> None:
        super().__init__(relation.coded, source)
        self.relation, self.alike = relation, "match in"
        self.comparison = "a missing value or * matches any value"
        if isinstance(relation, Characteristic):
            self.comparison = "a row's gaps are ignored, but only * in another matches its values"
        if isinstance(relation, Dominance):
            self.alike = "are in the wrong order, or equal, in"
            self.comparison = (
                "a row that is at least as good in every column may have no worse label"
            )

    def lost_rows(self, kept: Sequence[int]) -> Query:
        where = q.all_of([self._in("uncertain_without"), ~self._in("uncertain")])
        return q.with_tables(
            q.select(self.shown, q.table("numbered"), where=where),
            **self._numbered(self.columns),
            uncertain=self._pairs(self.columns),
            uncertain_without=self._pairs(kept),
        )

    def lost_certainty(self, others: Sequence[int], column: int) -> Query:
        own, rival = q.cols(["own", "rival"])
        is_certain = ~own.isin(query=q.select([own], q.table("uncertain")))
        first = q.select(
            [own, rival], self._pairs(others), where=is_certain, order=[own, rival], limit=1
        )
        query = q.select(
            self.shown,
            q.table("numbered"),
            q.join(q.table("pair"), "m"),
            where=_of(self.place, "t").isin(q.col("own", "m"), q.col("rival", "m")),
            order=[q.case((_of(self.place, "t").eq(q.col("own", "m")), 0), default=1)],
        )
        query.set("expressions", [_of(cell, "t") for cell in self.shown])
        kept = [*others, column]
        return q.with_tables(query, **self._numbered(kept), uncertain=self._pairs(kept), pair=first)

    def _in(self, pairs: str) -> Expr:
        return self.place.isin(query=q.select([q.col("own")], q.table(pairs)))

    def _numbered(self, columns: Sequence[int]) -> dict[str, Query]:
        """Rows that tie in this order are alike in all that the queries ask."""
        place = q.over(exp.RowNumber(), order=[*self._keys(columns), self.label])
        return {
            "keyed": self._keyed(columns),
            "numbered": _adding([_as(place, self.place)], "keyed"),
        }

    def _pairs(self, columns: Sequence[int]) -> Query:
        """(own, rival): each row, with each other that contradicts it under these columns."""
        clash: Expr
        if isinstance(self.relation, Dominance):
            clash = self._is_above("t", "m", columns) | self._is_above("m", "t", columns)
        else:
            differ = _of(self.label, "t").neq(_of(self.label, "m"))
            clash = q.all_of([differ, *map(self._matches, columns)])
        items = [q.named(_of(self.place, "t"), "own"), q.named(_of(self.place, "m"), "rival")]
        return q.select(items, q.table("numbered"), q.join(q.table("numbered"), "m"), where=clash)

    def _is_above(self, row: str, other: str, columns: Sequence[int]) -> Expr:
        """Whether `row` dominates `other`, and yet has a worse label."""
        relation = self.relation
        assert isinstance(relation, Dominance)
        ranks = [(q.lit(relation.table.labels[y].value), n) for n, y in enumerate(relation.order)]
        tests: list[Expr] = [
            q.switch(_of(self.label, row), ranks) < q.switch(_of(self.label, other), ranks)
        ]
        for column in columns:
            compared = {1: exp.GTE, -1: exp.LTE, 0: exp.EQ}[relation.directions.get(column, 0)]
            key = self.keys[column]
            tests.append(compared(this=_of(key, row), expression=_of(key, other)))
        return q.all_of(tests)

    def _matches(self, column: int) -> Expr:
        own, other = (_of(self.keys[column], table) for table in "tm")
        coding = self.relation.coded.codings[column]
        tests = [own.eq(other), q.is_null(own)]
        if not isinstance(self.relation, Characteristic):
            tests.append(q.is_null(other))
        if (star := do_not_care(self.relation.table.attributes[column])) is not None:
            if isinstance(coding, Bins):  # A word among numbers has a bin of its own.
                star = 1 + bisect_left(coding.cuts, float(star))
            tests += [own.eq(q.lit(star)), other.eq(q.lit(star))]
        return q.any_of(tests)


def _of(column: Expr, table: str) -> Expr:
    return exp.Column(this=column.this, table=exp.to_identifier(table))


def _adding(columns: Sequence[Expr], table: str, where: Expr | None = None) -> Query:
    return q.select([q.star(), *columns], q.table(table), where=where)


def _as(value: Expr, column: Expr) -> Expr:
    return q.named(value, column.name, quote=True)
