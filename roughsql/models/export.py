"""A model as one SELECT that needs nothing but the table to score."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp

from roughsql.concepts.cell import constant
from roughsql.engines.dialect import Dialect, Hiding
from roughsql.models.model import Ask, Model, Scoring
from roughsql.models.scoring import added_names, typed
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation

MOST_LISTED = 200
"""So many nodes are written a row each, for people to read."""


def scoring_sql(model: Model, table: str, dialect: Dialect, ask: Ask, prefix: str = "") -> str:
    """Every column of `table`, and then the added ones."""
    names = added_names(ask, prefix, model.source_columns, "The training table")
    scoring = model.scoring(model.table_cells(dialect, "t"), ask, has_lists=False)
    values = typed(model, scoring.added, ask)
    added = {exp.to_identifier(names[x], quoted=bool(prefix)): values[x] for x in names}
    rows = _table(table, dialect.name)
    return dialect.script((_joined if scoring.key else _summed)(rows, scoring, added, dialect))


def _joined(
    rows: Relation, scoring: Scoring, added: Mapping[exp.Identifier, Expr], dialect: Dialect
) -> exp.Select:
    """SELECT t.*, added FROM rows AS t LEFT JOIN (VALUES …) AS r ON r.id = key."""
    cells = list(zip(*scoring.lookup.values(), strict=True))
    lookup: Relation | exp.Values
    if dialect.long_table and len(cells) > MOST_LISTED:
        lookup = dialect.long_table(scoring.lookup)
    else:
        lookup = q.values(list(scoring.lookup), [])
        lookup.set("expressions", [exp.Tuple(expressions=[*map(constant, row)]) for row in cells])
    on = exp.EQ(this=q.col(next(iter(scoring.lookup))), expression=scoring.key)
    return q.select([_all_of("t"), *_items(added)], rows, q.join(lookup, "r", on, left=True))


def _summed(
    rows: Relation, scoring: Scoring, added: Mapping[exp.Identifier, Expr], dialect: Dialect
) -> exp.Select:
    """Nests the steps, and hides their working columns in the way that the engine has:

    SELECT * EXCEPT (working), added FROM (SELECT *, step FROM rows AS t) AS t
    SELECT t.*, s.* FROM rows AS t CROSS JOIN LATERAL (SELECT added FROM (SELECT step) AS s) AS s
    SELECT t.*, added FROM rows AS t CROSS JOIN UNNEST(ARRAY[step]) AS s (working)
    SELECT t.*, (SELECT one added FROM (SELECT step) AS s), … FROM rows AS t
    """
    if dialect.hiding is Hiding.UNNEST:
        joins = (_unnested(step, f"s{place}") for place, step in enumerate(scoring.steps))
        return q.select([_all_of("t"), *_items(added)], rows, *joins)
    first, *later = ([q.named(x, name) for name, x in step.items()] for step in scoring.steps)
    if dialect.hiding is Hiding.STAR_EXCEPT:
        for step in (first, *later):
            rows = q.subquery(q.select([q.star(), *step], rows))
        own = exp.Star(except_=q.cols(name for step in scoring.steps for name in step))
        return q.select([own, *_items(added)], rows)

    def over(steps: exp.Select, items: list[Expr]) -> exp.Select:
        source = q.aliased(dialect.computed_once(steps), "s")
        return exp.Select(expressions=items, from_=exp.From(this=source))

    steps = exp.Select(expressions=first)
    for step in later:
        steps = over(steps, [q.star(), *step])
    if dialect.hiding is Hiding.SUBQUERY:
        each = {name: q.subquery(over(steps, [value])) for name, value in added.items()}
        return q.select([_all_of("t"), *_items(each)], rows)
    lateral = exp.Lateral(this=q.aliased(over(steps, _items(added)), "s"))
    return q.select([_all_of("t"), _all_of("s")], rows, exp.Join(this=lateral, kind="CROSS"))


def _unnested(step: Mapping[str, Expr], alias: str) -> exp.Join:
    names = exp.TableAlias(this=exp.to_identifier(alias), columns=[*map(exp.to_identifier, step)])
    arrays = [exp.Array(expressions=[value]) for value in step.values()]
    return exp.Join(this=exp.Unnest(expressions=arrays, alias=names), kind="CROSS")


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
