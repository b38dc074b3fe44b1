"""A model as one SELECT that needs nothing but the table to score."""

from collections.abc import Iterator, Mapping, Sequence

import sqlglot
from sqlglot import exp

from roughsql.errors import InputError
from roughsql.models.model import MOST_READ, Ask, Model
from roughsql.models.scoring import added_names, typed
from roughsql.options import Relating
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect, Hiding
from roughsql.sql.lookup import constant
from roughsql.sql.syntax import Constant, Expr, Relation
from roughsql.table.related.export import with_related
from roughsql.table.related.links import is_path

KEY = "roughsql_key"
Step = dict[str, Expr]


def scoring_sql(
    model: Model, table: str, dialect: Dialect, ask: Ask, prefix: str, relating: Relating
) -> str:
    """Every column of `table`, any related ones that the model needs, and then the added ones."""
    names = added_names(ask, prefix, model.source_columns, "The training table")
    cells, reading = model.table_cells(dialect), Step()
    is_read = len(model.rules) <= MOST_READ
    # A short tree with no test for unseen values is one CASE, which needs no working column.
    if model.kind != "tree" or model.guarded or not is_read:
        reading, cells = model.read_once(cells)
    flags, cells = model.flagged(cells)
    steps = [step for step in (reading, flags) if step]
    scoring = model.scoring(cells, ask)
    values = typed(model, scoring.added, ask)
    added = {added_column(x, prefix, dialect): values[x] for x in names}
    rows: Relation = _table(table, dialect.name)
    tables = {name: _table(x, dialect.name) for name, x in related_tables(model, relating).items()}
    if model.related:
        rows = with_related(model.related, rows, tables, relating.as_of, model.spelling(dialect))
    if scoring.key is None:
        query = _after_steps(rows, [*steps, *map(dict, scoring.steps)], added, dialect)
        return dialect.script(query, is_read)
    query, key = q.select([_all_of("t")], rows), scoring.key
    if steps:
        query, key = _with_key(rows, steps, key, dialect)
    on = exp.EQ(this=q.col(next(iter(scoring.lookup))), expression=key)
    query.append("joins", q.join(_lookup(scoring.lookup, dialect), "r", on, left=True))
    return dialect.script(query.select(*_items(added), copy=False), is_read)


def related_tables(model: Model, relating: Relating) -> dict[str, str]:
    """The table for each one that the model joins. A file or a frame stands for its own name."""
    tables, links = {}, model.related.links if model.related else {}
    for name, place in model.places(relating).items():
        is_as_trained = isinstance(place, str | None) and place == links[name].location
        if is_as_trained and (place is None or is_path(place)):
            place = name
        if not isinstance(place, str) or "://" in place:
            raise InputError(f"To export, --tables takes the name of the table for {name}.")
        tables[name] = place
    return tables


def added_column(name: str, prefix: str, dialect: Dialect) -> exp.Identifier:
    """A column that scoring adds. Where it can be, it is found by a name without quotes."""
    return exp.Identifier(
        this=dialect.folded(prefix + name) if prefix else name, quoted=bool(prefix)
    )


def _lookup(columns: Mapping[str, Sequence[Constant]], dialect: Dialect) -> Relation | exp.Values:
    """What a row gets at each node of a tree."""
    cells = list(zip(*columns.values(), strict=True))
    if dialect.long_table and len(cells) > MOST_READ:
        return dialect.long_table(columns)
    listed = q.values(list(columns), [])
    listed.set("expressions", [exp.Tuple(expressions=[*map(constant, row)]) for row in cells])
    return listed


def _with_key(
    rows: Relation, before: Sequence[Step], key: Expr, dialect: Dialect
) -> tuple[exp.Select, Expr]:
    """A SELECT of the table's own columns, and after some steps a `key` that a join can use."""
    own, steps = [_all_of("t")], [*before, {KEY: key}]
    if dialect.hiding is Hiding.STAR_EXCEPT:
        working = q.cols(name for step in steps for name in step)
        own = [exp.Column(this=exp.Star(except_=working), table=own[0].args["table"])]
        return q.select(own, _nested(rows, steps, dialect)), q.col(KEY)
    if dialect.hiding is Hiding.UNNEST:
        return q.select(own, rows, *_unnested(steps)), q.col(KEY)
    alone = _beside(before, [q.named(key, KEY)], dialect)
    if dialect.hiding is Hiding.SUBQUERY:
        return q.select(own, rows), q.subquery(alone)
    return q.select(own, rows, _lateral(dialect.computed_once(alone))), q.col(KEY)


def _after_steps(
    rows: Relation, steps: Sequence[Step], added: Mapping[exp.Identifier, Expr], dialect: Dialect
) -> exp.Select:
    """Takes the steps, and hides their working columns in the way that the engine has:

    SELECT * EXCEPT (working), added FROM (WITH steps SELECT *) AS t
    SELECT t.*, added FROM rows AS t CROSS JOIN UNNEST(ARRAY[step]) AS s (working)
    SELECT t.*, (WITH steps SELECT one added), … FROM rows AS t
    SELECT t.*, s.* FROM rows AS t CROSS JOIN LATERAL (WITH steps SELECT added) AS s
    """
    if dialect.hiding is Hiding.STAR_EXCEPT:
        own = exp.Star(except_=q.cols(name for step in steps for name in step))
        return q.select([own, *_items(added)], _nested(rows, steps, dialect))
    if dialect.hiding is Hiding.UNNEST:
        return q.select([_all_of("t"), *_items(added)], rows, *_unnested(steps))
    if dialect.hiding is Hiding.SUBQUERY:
        each = {name: q.subquery(_beside(steps, [x], dialect)) for name, x in added.items()}
        return q.select([_all_of("t"), *_items(each)], rows)
    lateral = _lateral(_beside(steps, _items(added), dialect))
    return q.select([_all_of("t"), _all_of("s")], rows, lateral)


def _nested(rows: Relation, steps: Sequence[Step], dialect: Dialect) -> Relation:
    """`rows` with the steps' working columns."""
    first = q.select([q.star(), *map(q.named, steps[0].values(), steps[0])], rows)
    return q.subquery(_in_turn(first, steps[1:], [q.star()], dialect))


def _beside(steps: Sequence[Step], items: list[Expr], dialect: Dialect) -> exp.Select:
    """A subquery of one row, that gives `items` after the steps."""
    first = exp.Select(expressions=[*map(q.named, steps[0].values(), steps[0])])
    return _in_turn(first, steps[1:], items, dialect)


def _in_turn(
    query: exp.Select, steps: Sequence[Step], items: list[Expr], dialect: Dialect
) -> exp.Select:
    """The steps as a WITH, which is read from the top, and which SQLite takes at any length."""
    tables: dict[str, exp.Select] = {}
    for own in [*([q.star(), *map(q.named, step.values(), step)] for step in steps), items]:
        name, before = f"roughsql_step_{len(tables) + 1}", dialect.computed_once(query)
        tables[name] = before
        source = q.table(name) if dialect.has_correlated_with else q.aliased(before, "s")
        query = exp.Select(expressions=own, from_=exp.From(this=source))
    if dialect.has_correlated_with:
        q.with_tables(query, **tables)
    return query


def _lateral(query: exp.Select) -> exp.Join:
    return exp.Join(this=exp.Lateral(this=q.aliased(query, "s")), kind="CROSS")


def _unnested(steps: Sequence[Step]) -> Iterator[exp.Join]:
    for place, step in enumerate(steps):
        names = [*map(exp.to_identifier, step)]
        alias = exp.TableAlias(this=exp.to_identifier(f"s{place}"), columns=names)
        arrays = [exp.Array(expressions=[value]) for value in step.values()]
        yield exp.Join(this=exp.Unnest(expressions=arrays, alias=alias), kind="CROSS")


def _items(added: Mapping[exp.Identifier, Expr]) -> list[Expr]:
    return [exp.Alias(this=value, alias=name) for name, value in added.items()]


def _all_of(table: str) -> Expr:
    return exp.Column(this=q.star(), table=exp.to_identifier(table))


def _table(name: str, dialect: str) -> exp.Table:
    """`schema.table` stays as it is written. Anything that isn't such a name is one quoted name."""
    try:
        parsed = sqlglot.parse_one(name, dialect=dialect, into=exp.Table)
    except sqlglot.errors.SqlglotError:
        parsed = None
    if isinstance(parsed, exp.Table) and all(isinstance(p, exp.Identifier) for p in parsed.parts):
        bare = exp.Table(**{key: parsed.args.get(key) for key in ("this", "db", "catalog")})
        if bare.sql(dialect) == name:
            return bare
    return exp.table_(name, quoted=True)
