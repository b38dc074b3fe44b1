"""The SQL that gives each base row its related columns.

Each table of events is aggregated on its own, over the distinct pairs of key and as-of time, and
the result has one row for each pair. So no join multiplies the base rows, or another's events.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.lookup import among, constant
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.values import DAY
from roughsql.table.related.definitions import Aggregate, Definitions, Feature, Input
from roughsql.table.related.links import Link
from roughsql.table.related.tables import JoinSide, is_written, is_zoned

Rows = Query | Relation
KEY, AS_OF, TIME = "rel_key", "rel_as_of", "rel_time"
MOMENT = [q.col(KEY, "m"), q.col(AS_OF, "m")]
HAPPENED = q.col(TIME, "t")


@dataclass(frozen=True)
class Joins:
    definitions: Definitions
    base: JoinSide
    tables: Mapping[str, JoinSide]
    dialect: Dialect
    keep: Callable[[Query], Relation] = q.subquery
    """Computes a step ahead. Not knowing that it is small, DuckDB would hash all the events."""
    keys_are_checked: bool = True
    """Otherwise a key that a lookup repeats matches nothing, since SQL alone can't refuse it."""

    def columns(self) -> tuple[dict[str, Expr], list[exp.Join]]:
        """Each column by its name, and the joins that they need after FROM base AS t."""
        values: dict[str, Expr] = {}
        joins, features = [], self.definitions.features
        for place, link in enumerate(self.definitions.roots):
            alias = f"r{place + 1}"
            own = {name: x for name, x in features.items() if x.table == link.name}
            on = [self.parent_key(link).eq(q.col(KEY, alias))]
            if link.time is None:
                inputs = [x for feature in own.values() for x in feature.inputs]
                rows = self.rows(link, inputs, as_stored=True)
                values |= {name: q.col(self.alias(x.inputs[0]), alias) for name, x in own.items()}
            else:
                rows = self._summary(link, list(own.values()))
                on += [self.as_of.eq(q.col(AS_OF, alias))] * self._has_own_times
                for k, (name, feature) in enumerate(own.items()):
                    values[name] = self._or_none(feature, q.col(f"rel_{k}", alias))
            joins.append(q.join(rows, alias, q.all_of(on), left=True))
        return {name: values[name] for name in features}, joins

    @property
    def as_of(self) -> Expr:
        """A base row's time, in seconds since 1970."""
        as_of = self.definitions.as_of
        if isinstance(as_of, datetime):
            return q.lit(as_of.replace(tzinfo=as_of.tzinfo or UTC).timestamp())
        assert as_of is not None
        return self.base.cell(as_of).value

    def parent_key(self, link: Link) -> Expr:
        parent = self.tables[link.parent] if link.parent else self.base
        return parent.key(replace(link.columns[link.key], name=link.parent_key))

    def alias(self, wanted: Input) -> str:
        links = self.definitions.links
        place = [*links[wanted.table].columns].index(wanted.column)
        return f"rel_{[*links].index(wanted.table)}_{place}"

    def rows(self, link: Link, inputs: Iterable[Input] = (), as_stored: bool = False) -> Query:
        """A table's key, time and `inputs`, after its own lookups."""
        table, inputs = self.tables[link.name], list(dict.fromkeys(inputs))
        cells = {KEY: (key := table.key(link.columns[link.key]))}
        if link.time:
            cells[TIME] = table.cell(link.columns[link.time]).value
        for x in (x for x in inputs if x.table == link.name):
            cell = table.raw(link.columns[x.column]) if as_stored else self._cell(x).value
            cells[self.alias(x)] = cell
        joins = []
        for place, hop in enumerate(self.definitions.hops(link.name)):
            alias, family = f"h{place + 1}", {x.name for x in self.definitions.family(hop)}
            if theirs := [x for x in inputs if x.table in family]:
                on = self.parent_key(hop).eq(q.col(KEY, alias))
                joins.append(q.join(self.rows(hop, theirs, as_stored), alias, on, left=True))
                cells |= {self.alias(x): q.col(self.alias(x), alias) for x in theirs}
        items = [q.named(cell, name) for name, cell in cells.items()]
        if link.time or self.keys_are_checked:
            return self.dialect.computed_once(q.select(items, table.relation, *joins))
        copies = q.named(q.over(q.count(), [key]), "rel_copies")
        counted = q.select([*items, copies], table.relation, *joins)
        unique = q.select(q.cols(cells), counted, where=q.col("rel_copies").eq(1))
        return self.dialect.computed_once(unique)

    def moments(self, link: Link, *aggregates: Expr) -> Query:
        """The distinct pairs of key and as-of time."""
        items = [q.named(self.parent_key(link), KEY), q.named(self.as_of, AS_OF)]
        pairs = q.select(items, self.base.relation)
        if aggregates:
            return q.grouped(q.cols([KEY, AS_OF]), aggregates, pairs)
        return pairs.distinct(copy=False)

    def last_moments(self, link: Link) -> Query:
        """Each key with its latest as-of time. A join to these has each event once."""
        latest = q.named(q.maximum(q.col(AS_OF)), AS_OF)
        return q.grouped([q.col(KEY)], [latest], self.moments(link))

    def _cell(self, wanted: Input) -> Cell:
        features = self.definitions.features.values()
        categories = {x.equals or "" for x in features if x.where == wanted}
        return self.tables[wanted.table].cell(self.definitions.column(wanted), categories)

    def _summary(self, link: Link, features: Sequence[Feature]) -> Query:
        """A last value takes a first pass for its time. That is standard SQL, and needs no sort."""
        moments: Rows = self.moments(link)
        places = list(enumerate(features))
        if lasts := [(k, x) for k, x in places if x.aggregate is Aggregate.LAST]:
            times = [
                q.named(q.maximum(q.case((self._has_value(link, x), HAPPENED))), f"rel_{k}_time")
                for k, x in lasts
            ]
            events = self.rows(link, (x for _, feature in lasts for x in feature.inputs))
            moments = self.keep(by_moment(link, times, events, moments))
        events = self.rows(link, (x for feature in features for x in feature.inputs))
        items = [q.named(self._aggregate(link, x, k), f"rel_{k}") for k, x in places]
        return by_moment(link, items, events, moments)

    def _aggregate(self, link: Link, feature: Feature, place: int) -> Expr:
        tests = self._tests(link, feature)
        value = q.col(self.alias(feature.of), "t") if feature.of else q.lit(1)
        if feature.aggregate is Aggregate.LAST:  # Of values at one time, the greatest is the last.
            tests.append(HAPPENED.eq(q.col(f"rel_{place}_time", "m")))
        scale = constant(10.0 ** (feature.places or 0))

        def where(cell: Expr) -> Expr:
            return q.case((q.all_of(tests), cell)) if tests else cell

        match feature.aggregate:
            case Aggregate.COUNT:
                return q.count(where(value) if tests else None)
            case Aggregate.LAST:
                return q.maximum(where(value))
            case Aggregate.SINCE_FIRST | Aggregate.SINCE_LAST:
                end = q.minimum if feature.aggregate is Aggregate.SINCE_FIRST else q.maximum
                return exp.Paren(this=MOMENT[1] - end(HAPPENED)) / DAY
        units: Expr = exp.Sum(this=where(exp.Floor(this=value * scale + constant(0.5))))
        if feature.aggregate is Aggregate.MEAN:
            units = q.double(units) / exp.Nullif(this=q.count(where(value)), expression=q.lit(0))
        return units / scale

    def _tests(self, link: Link, feature: Feature) -> list[Expr]:
        tests: list[Expr] = []
        if feature.where:
            key = self._cell(feature.where).key(feature.equals or "")
            tests.append(among(q.col(self.alias(feature.where), "t"), [] if key is None else [key]))
        if feature.days:
            tests.append(exp.GTE(this=HAPPENED, expression=cut_off(link) - feature.days * DAY))
        return tests

    def _has_value(self, link: Link, feature: Feature) -> Expr:
        value = q.col(self.alias(feature.inputs[0]), "t")
        return q.all_of([*self._tests(link, feature), q.not_null(value)])

    def _or_none(self, feature: Feature, value: Expr) -> Expr:
        """With no events, counts and totals are 0. With no as-of time, nothing is known."""
        cast = q.bigint if feature.aggregate is Aggregate.COUNT else q.double
        if feature.aggregate not in (Aggregate.COUNT, Aggregate.TOTAL):
            return cast(value)
        value, as_of = exp.Coalesce(this=value, expressions=[q.lit(0)]), self.definitions.as_of
        if not isinstance(as_of, Column):
            return cast(value)
        is_text = is_written(as_of) and as_of.form.missing
        return cast(q.case((q.not_null(self.as_of if is_text else self.base.raw(as_of)), value)))

    @property
    def _has_own_times(self) -> bool:
        return isinstance(self.definitions.as_of, Column)


def cut_off(link: Link) -> Expr:
    """Only the events before this count, for the moment m.

    A date with a zone may start at any time in UTC, so it counts from 24 hours after its start.
    """
    if not link.by_day:
        return MOMENT[1]
    if has_zone(link):
        return exp.Floor(this=MOMENT[1]) - (DAY - 1)
    return exp.Floor(this=MOMENT[1] / DAY) * DAY


def has_zone(link: Link) -> bool:
    return link.time is not None and is_zoned(link.columns[link.time])


def history(link: Link, items: Iterable[Expr], events: Rows, moments: Rows) -> exp.Select:
    """SELECT `items` from each moment, m, with each of its events, t."""
    joined = q.join(moments, "m", q.col(KEY, "t").eq(MOMENT[0]))
    return q.select(items, events, joined, where=exp.LT(this=HAPPENED, expression=cut_off(link)))


def by_moment(link: Link, items: Iterable[Expr], events: Rows, moments: Rows) -> exp.Select:
    """`history`, with the aggregates `items` for each moment that has any."""
    keys = [q.named(column, column.name) for column in MOMENT]
    query = history(link, [*keys, *items], events, moments)
    query.set("group", exp.Group(expressions=list(MOMENT)))
    return query
