"""From --related and --as-of to the definitions of all columns that the related tables offer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, Self

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind, Source
from roughsql.options import Preparing, Relating
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.identifiers import HANDFUL, is_category
from roughsql.table.related import checks
from roughsql.table.related.definitions import Aggregate, Definitions, Feature, Input, named
from roughsql.table.related.joins import Joins
from roughsql.table.related.links import Link, located, locations, parse_links
from roughsql.table.related.opening import open_related
from roughsql.table.related.source import Joined, joined, made
from roughsql.table.related.tables import JoinSide, described, described_key
from roughsql.table.related.vocabulary import Vocabulary, has_only_dates


class Key(NamedTuple):
    """A column by which the base table joins another."""

    values: int
    rows: int
    """Those that have a value."""
    name: str
    has_events: bool


@dataclass(frozen=True)
class Plan:
    joins: Joins
    sources: Mapping[str, Source]
    matches: Sequence[checks.Match]
    rows: int
    """Of the base table."""
    keys: Sequence[Key]

    @classmethod
    def of(
        cls,
        base: Source,
        given: Sequence[Link],
        places: Mapping[str, Any],
        as_of: object,
        workspace: Workspace,
    ) -> Self:
        engine, (base, moment) = base.engine, checks.with_as_of(base, as_of)
        sources = {x.name: open_related(x.name, places[x.name], base, workspace) for x in given}
        links = {
            x.name: located(_described(x, base, sources, moment), places[x.name]) for x in given
        }
        tables = {name: JoinSide.of(source) for name, source in sources.items()}
        joins = Joins(Definitions(links, {}, moment), JoinSide.of(base), tables, engine.dialect)
        rows, keys = _count_keys(joins, base)
        checks.check_unique(joins, engine)

        features: list[Feature] = []
        matches = []
        for link, key in zip(joins.definitions.roots, keys, strict=True):
            workspace.progress.stage(f"Choosing columns from {link.name}")
            if link.time is None:
                features += _lookups(joins.definitions, link)
                matches += checks.match_lookup(joins, engine, link, rows)
            else:
                by_day = link.by_day or has_only_dates(joins, engine, link)
                link = links[link.name] = replace(link, by_day=by_day)
                matches += (found := checks.match_events(joins, engine, link, rows))
                vocabulary = Vocabulary.of(joins, engine, link, key.values, found[0].events or 0)
                features += vocabulary.features()
                engine.drop(vocabulary.events)
        definitions = Definitions(links, named(features, (x.name for x in base.fields)), moment)
        return cls(replace(joins, definitions=definitions), sources, matches, rows, keys)

    def made(self, base: Source, preparing: Preparing, unread: Collection[str]) -> Joined:
        """`source`, computed."""
        joins = replace(self.joins, keep=base.engine.materialize)
        return made(replace(self, joins=joins).source(base, preparing, unread), self.rows)

    def source(self, base: Source, preparing: Preparing, unread: Collection[str] = ()) -> Joined:
        """`base` is the plan's own, perhaps with more of its text judged.

        An *entity* is what the rows are about, such as a customer. Its key explains nothing, and
        its rows share a history, so they stay in one fold. A key of few values is a category.
        """
        finest = max(key.values for key in self.keys)
        entities = [
            key
            for key in self.keys
            if not is_category(key.values, key.rows)
            or (key.has_events and key.values == finest > HANDFUL)
        ]
        repeated = max((key for key in entities if key.values < key.rows), default=None)
        reasons, as_of = {key.name: "key" for key in entities}, self.joins.definitions.as_of
        reasons |= {as_of.name: "--as-of"} if isinstance(as_of, Column) else {}
        special = (preparing.weight, preparing.group, preparing.time)
        taken = {
            *reasons,
            *(key.name for key in self.keys),
            *map(base.spelled, filter(None, special)),
        }
        last = [field for field in base.fields if field.name not in taken] or base.fields
        return replace(
            joined(base, self.sources, self.joins, unread),
            decision=base.decision or last[-1].name,
            set_aside=reasons,
            group=repeated.name if repeated else None,
            matches=self.matches,
        )


def links_of(options: Relating) -> tuple[list[Link], dict[str, Any]]:
    """The links and their tables' places, after the checks that need no table."""
    links = parse_links(options.related)
    if not links:
        raise InputError("--as-of and --tables apply only with --related. Leave them out.")
    timed = [link.name for link in links if link.time]
    if timed and options.as_of is None:
        raise InputError(
            f"{timed[0]} holds events, so say which of them count: pass --as-of, with the column"
            " or the date at which each row's prediction is made."
        )
    if options.as_of is not None and not timed:
        raise InputError(
            '--as-of cuts off events, but no related table has a time. Add "at COLUMN" to one.'
        )
    return links, locations(links, options.tables)


def _described(
    link: Link, base: Source, sources: Mapping[str, Source], as_of: Column | datetime | None
) -> Link:
    """The link with its tables' own spellings, and with how each of its columns is read."""
    source, parent = sources[link.name], sources[link.parent] if link.parent else base
    if not link.parent and "." in link.parent_key and not base.has(link.parent_key):
        raise InputError(
            f"There is no column {link.parent_key!r} in {base.name}. For a second hop, relate the"
            " table that it starts from first."
        )
    key, parents = map(described_key, (source.field(link.key), parent.field(link.parent_key)))
    checks.check_keys((parents, link.parent or base.name), (key, link.name))
    columns = {field.name: described(field) for field in source.fields if field.kind}
    columns[key.name] = replace(key, type=parents.type) if key.type is ValueType.INTEGER else key
    link = replace(link, key=key.name, parent_key=parents.name, columns=columns)
    if link.time is None:
        return link
    assert as_of is not None
    time = checks.time_column(source, link.time, '"at" in --related')[1]
    checks.check_zones(link, time, as_of)
    columns[time.name] = time
    return replace(link, time=time.name, by_day=time.kind is Kind.DATE)


def _count_keys(joins: Joins, base: Source) -> tuple[int, list[Key]]:
    roots, as_of = joins.definitions.roots, joins.definitions.as_of
    cells = [joins.parent_key(link) for link in roots]
    counts = [q.count(x) for cell in cells for x in (exp.Distinct(expressions=[cell]), cell)]
    timed = q.count(joins.as_of if isinstance(as_of, Column) else None)
    rows, with_time, *found = base.engine.fetch(
        q.select([q.count(), timed, *counts], base.relation)
    )[0]
    if isinstance(as_of, Column) and with_time < rows:
        raise InputError(
            f"{rows - with_time:,} of the {rows:,} rows of {base.name} have no {as_of.name!r}."
            " --as-of takes the time at which each row's prediction is made, whatever its outcome."
        )
    pairs = zip(roots, found[::2], found[1::2], strict=True)
    return rows, [Key(values, n, x.parent_key, bool(x.time)) for x, values, n in pairs]


def _lookups(definitions: Definitions, root: Link) -> list[Feature]:
    return [
        Feature(root.name, Aggregate.LOOKUP, Input(link.name, column))
        for link in definitions.family(root)
        for column in link.columns
        if column != link.key
    ]
