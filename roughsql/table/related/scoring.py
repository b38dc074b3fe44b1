"""A model's related columns for new rows. The definitions are frozen, and the checks are not."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind, Source
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.columns import read_as_trained, text_field
from roughsql.io.sources.text.field import TextField
from roughsql.sql.workspace import Workspace
from roughsql.table.concepts.column import Column
from roughsql.table.related import checks
from roughsql.table.related.definitions import Definitions
from roughsql.table.related.joins import Joins, has_zone
from roughsql.table.related.links import Link
from roughsql.table.related.opening import open_related
from roughsql.table.related.source import joined
from roughsql.table.related.tables import JoinSide, described_key, is_zoned


def rejoined(
    base: Source,
    definitions: Definitions,
    places: Mapping[str, Any],
    as_of: object,
    workspace: Workspace,
) -> Source:
    engine, trained, moment = base.engine, definitions.as_of, None
    if taken := [name for name in definitions.features if base.has(name)]:
        raise InputError(
            f"{base.name} already has a column {taken[0]!r}, which the model makes from a related"
            " table. Leave that column out. Only a table with all such columns is scored as it is."
        )
    if definitions.has_events:
        forms = {trained.name: trained.form} if isinstance(trained, Column) else {}
        told = replace(base, trained=replace(base.trained or Style(), forms=forms))
        timed, moment = checks.with_as_of(told, as_of_now(definitions, as_of))
    links = dict(definitions.links)
    sources: dict[str, Source] = {}
    for name, link in definitions.links.items():
        usual = Style(forms={x: column.form for x, column in link.columns.items()})
        source = replace(open_related(name, places[name], base, workspace, usual), trained=usual)
        parent = sources[link.parent] if link.parent else base
        for side, key in ((source, link.key), (parent, link.parent_key)):
            _check_key(link, side, key)
        if link.time and moment:
            source, time = checks.time_column(source, link.time, "The model")
            checks.check_zones(link, time, moment)
            links[name] = replace(link, by_day=link.by_day or time.kind is Kind.DATE)
            if is_zoned(time) and not has_zone(link):  # Its days may no longer be those of UTC.
                links[name] = replace(links[name], columns={**link.columns, link.time: time})
        root = next(x for x in definitions.roots if link in definitions.family(x))
        sources[name] = _with_numbers(source, link, usual) if root.time else source
    definitions = replace(definitions, links=links, as_of=moment)
    tables = {name: JoinSide.of(source) for name, source in sources.items()}
    joins = Joins(definitions, JoinSide.of(timed if moment else base), tables, engine.dialect)
    checks.check_unique(joins, engine)
    for link in links.values():
        if link.time and isinstance(moment, Column):  # With one time, no event is joined twice.
            checks.match_events(joins, engine, link, 0)
    workspace.progress.stage("Making the related columns")
    whole = joined(base, sources, replace(joins, keep=engine.materialize))
    return replace(whole, relation=engine.materialize(whole.relation.this))


def as_of_now(definitions: Definitions, given: object) -> object:
    """The training's column may be reused. Its date may not, or the columns would be stale."""
    if given is not None:
        return given
    if isinstance(definitions.as_of, Column):
        return definitions.as_of.name
    raise InputError(
        "The model counts the events before a time, and was fitted as of one date. Pass --as-of,"
        " with a date or a column."
    )


def _check_key(link: Link, source: Source, name: str) -> None:
    """A file of text has no types, so there the key is read as in training."""
    field = source.field(name)
    if not (isinstance(field, TextField) and field.loaded):
        sides = (described_key(field), source.name), (link.columns[link.key], "training")
        checks.check_keys(*sides)


def _with_numbers(source: Source, link: Link, usual: Style) -> Source:
    """Text is read as numbers were in training, and a cell that is no number is refused."""
    texts = {}
    for name, column in link.columns.items():
        field = source.field(name)
        if column.kind is not Kind.NUMBER or name == link.key:
            continue
        if field.holds_text or isinstance(field, TextField):
            text = replace(text_field(field, source), marks=("", *column.form.missing))
            texts[text] = column.kind, column.form
        elif field.kind not in (Kind.NUMBER, Kind.NOMINAL):
            raise InputError(f"The model needs numbers in {name!r} of {source.name}.")
    read = {field.name: field for field in read_as_trained(source, texts, usual)}
    return replace(source, fields=tuple(read.get(field.name, field) for field in source.fields))
