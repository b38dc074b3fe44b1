"""Approximations as counts, and each row's region and three-way decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, Self

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field
from roughsql.rough.relations.base import RowRelation
from roughsql.rough.relations.dominance import AT_LEAST, AT_MOST, Dominance
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.labels import label_texts
from roughsql.table.source_rows import carried, with_cells

ACTIONS = ("accept", "defer", "reject")


class ApproximationSizes(NamedTuple):
    label: int
    direction: str | None
    """Under dominance, which of the label's two unions this is."""
    rows: int
    lower: int
    upper: int


@dataclass(frozen=True)
class ThreeWay:
    """Yao's three-way decision, by a label's share of the rows that are related to a row."""

    accept: Fraction
    reject: Fraction
    label: int = 0

    @classmethod
    def of(cls, accept: float | None, reject: float | None) -> Self:
        """A share such as 2/3 is taken for the fraction that it is nearest to."""
        shares = 1 if accept is None else accept, reject or 0
        if shares[0] < shares[1]:
            raise InputError(f"--accept {accept} is below --reject {reject}. Swap them.")
        high, low = (Fraction(share).limit_denominator(10**6) for share in shares)
        return cls(high, low)

    def figures(self, relation: RowRelation) -> dict[str, Expr]:
        """Aggregates of the `related` rows. The thresholds are compared in whole numbers."""
        own, size = relation.total(q.col("label").eq(self.label)), q.total(q.col("n"))
        accept, defer, reject = map(q.lit, ACTIONS)
        action = q.case(
            (own * self.accept.denominator >= size * self.accept.numerator, accept),
            (own * self.reject.denominator <= size * self.reject.numerator, reject),
            default=defer,
        )
        return {"related_rows": size, "share": q.double(own) / q.double(size), "action": action}

    def counts(self, relation: RowRelation) -> dict[str, int]:
        action = q.named(self.figures(relation)["action"], "decided")
        judged = relation.judged(relation.around, action)
        by_action = q.grouped([q.col("decided")], [q.total(q.col("w"))], judged)
        return dict.fromkeys(ACTIONS, 0) | dict(relation.engine.fetch(by_action))


def approximate(relation: RowRelation) -> list[ApproximationSizes]:
    """A row is in a label's lower approximation if all its related rows have the label, and in the
    upper if any does. Under dominance it is each union that is approximated."""
    if isinstance(relation, Dominance):
        return _approximate_unions(relation)
    w, fetch = q.total(q.col("w")), relation.engine.fetch
    lower: dict[int, int] = dict(fetch(q.grouped([q.col("y")], [w], relation.positive_rows)))
    upper: dict[int, int] = dict(fetch(q.grouped([q.col("label")], [w], relation.around)))
    return [
        ApproximationSizes(y, None, label.rows, lower.get(y, 0), upper.get(y, 0))
        for y, label in enumerate(relation.table.labels)
    ]


def _approximate_unions(relation: Dominance) -> list[ApproximationSizes]:
    unions, table = relation.unions(), relation.table
    flags = [q.case((relation.in_lower(union), q.col("w")), default=0) for union in unions]
    names = [f"t{place}" for place in range(len(unions))]
    judged = relation.judged(relation.around, *map(q.named, flags, names))
    [lower] = relation.engine.fetch(q.select(map(q.total, q.cols(names)), judged))
    sizes = [sum(table.labels[relation.order[rank]].rows for rank in x.labels) for x in unions]
    return [
        ApproximationSizes(
            relation.order[union.label], union.direction, rows, own, table.rows - other
        )
        for union, rows, own, other in zip(unions, sizes, lower, reversed(lower), strict=True)
    ]


class RegionRows(NamedTuple):
    query: Query
    fields: Sequence[Field]
    added: dict[str, Expr]
    """Both read `query`."""


def region_rows(
    relation: RowRelation, decision: ThreeWay | None, only_boundary: bool
) -> RegionRows:
    """The source's own rows with their regions. A file's or a frame's keep their order."""
    table, source = relation.table, relation.table.source
    region = q.case((relation.is_positive(), q.lit("positive")), default=q.lit("boundary"))
    figures = {"region": region, **(decision.figures(relation) if decision else {})}
    if isinstance(relation, Dominance):
        figures |= {"at_least": _bound(relation, AT_LEAST), "at_most": _bound(relation, AT_MOST)}
    added = [f"x{place}" for place in range(len(figures))]
    judged = relation.judged(relation.around, *map(q.named, figures.values(), added))
    judged_there = source.engine.take_over(relation.engine, relation.engine.materialize(judged))

    cells, fields = carried(source.fields)
    cells["place"] = q.row_id() if source.engine.is_local else q.lit(0)
    coded = replace(relation.coded, table=with_cells(table, cells))
    rows: Query = q.select(
        q.cols([*cells, *added]),
        relation.packed(relation.codes(coded, list(cells)), list(cells)),
        q.join(judged_there, "m", q.same([*relation.words, "y"])),
        where=q.col("positive").eq(0) if only_boundary else None,
    )
    if table.unlabelled and not only_boundary:
        label = q.named(source.field(table.decision).read(table.decision_kind), "d")
        every = q.select([label, *map(q.named, cells.values(), cells)], source.relation)
        items = [*q.cols(cells), *(q.named(exp.Null(), name) for name in added)]
        rows = q.union_all([rows, q.select(items, every, where=q.is_null(q.col("d")))])
    in_order = q.select([q.star()], rows, order=[q.col("place")] * source.engine.is_local)
    return RegionRows(in_order, fields, dict(zip(figures, q.cols(added), strict=True)))


def _bound(relation: Dominance, direction: str) -> Expr:
    """The label of the narrowest union whose lower approximation has the row."""
    texts = [q.lit(label_texts(relation.table)[y]) for y in relation.order]
    unions = (union for union in relation.unions() if union.direction == direction)
    widest = texts[0 if direction == AT_LEAST else -1]
    return q.case(*((relation.in_lower(x), texts[x.label]) for x in unions), default=widest)
