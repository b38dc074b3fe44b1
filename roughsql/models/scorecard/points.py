"""The SQL of a scorecard's points: one named CASE for each column, and their sum.

roughsql_points_tenure = CASE WHEN tenure <= 5 THEN 0.75 WHEN tenure > 40 THEN -1 ELSE 0 END
roughsql_score_0       = -1.25 + roughsql_points_tenure + … + each rule on several columns

An unseen value meets a condition in part, by its share, and a rule gives its points times the
product of its conditions' parts. For the rules on one column that comes to one more bin.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from sqlglot import exp

from roughsql.models.model import working_names
from roughsql.models.scorecard.card import Card, ScoreRule
from roughsql.sql import syntax as q
from roughsql.sql.lookup import constant
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell

LONGEST_CHAIN = 100
"""Engines limit the depth of an expression, so a longer sum is written as a sum of sums."""


class PointsSQL:
    """Collects the steps of one scorecard's SQL. An *output* is a place in a score's vector."""

    def __init__(self, card: Card, cells: Mapping[str, Cell]) -> None:
        self.card, self.cells = card, cells
        self.steps: list[dict[str, Expr]] = []
        self.outputs = range(len(card.base))
        self.unseen = {name: cell.unseen for name, cell in cells.items() if cell.unseen}
        self.several = [rule for rule in card.rules if len(rule.conditions) != 1]
        tests = {x.id: q.all_of(y.test(cells[y.column]) for y in x.conditions) for x in card.rules}
        parts = {x.id: self._part_met(x) for x in self.several if any(x.shares) and self.unseen}
        self._in_part = {id_: q.col(f"roughsql_rule_{id_}") for id_ in parts}
        if len(self.outputs) > 1:  # Each label has a sum, so test each rule only once.
            parts = {id_: q.case((test, 1), default=0) for id_, test in tests.items()} | parts
        self.step({f"roughsql_rule_{id_}": part for id_, part in parts.items()})
        self.met = tests | {id_: q.col(f"roughsql_rule_{id_}").eq(1) for id_ in parts}
        self.of_column = {x: [self._column(x, k) for k in self.outputs] for x in card.columns}
        if len(self.outputs) == 1:  # A name for each label as well would be too many columns.
            names = working_names("points", card.columns)
            self.step({name: self.of_column[x][0] for x, name in names.items()})
            self.of_column = {x: [q.col(name)] for x, name in names.items()}

    def step(self, values: Mapping[str, Expr]) -> list[Expr]:
        """Compute `values` once, and return the working columns that hold them."""
        self.steps += [dict(values)] * bool(values)
        return q.cols(values)

    def score(self, output: int) -> Expr:
        terms = [points[output] for points in self.of_column.values()]
        terms += [self.of_rule(x, x.points[output]) for x in self.several if x.points[output]]
        return chain([self.literal(self.card.base[output]), *terms])

    def of_rule(self, rule: ScoreRule, points: float) -> Expr:
        """`points`, as far as a row meets the rule."""
        if rule.id in self._in_part:
            return q.product([self.literal(points), self._in_part[rule.id]])
        return q.case((self.met[rule.id], self.literal(points)), default=0)

    def literal(self, points: float) -> Expr:
        """It has all the digits of `points`, for the engines that add it as a decimal."""
        if not points or (self.card.scale and points.is_integer()):
            return constant(int(points))
        literal = exp.Literal(this=f"{Decimal(abs(points)):f}e0", is_string=False)
        return exp.Neg(this=literal) if points < 0 else literal

    def _column(self, column: str, output: int) -> Expr:
        """The points of the bin that holds the value. Bins that overlap are added up."""
        bins = [rule for rule in self.card.bins[column] if rule.points[output]]
        whens = [(self.met[rule.id], self.literal(rule.points[output])) for rule in bins]
        if column in self.unseen and (points := self.card.if_unseen(column)[output]):
            whens.append((self.unseen[column].eq(1), self.literal(points)))
        if self.card.overlaps(column):
            return exp.Paren(this=chain([q.lit(0), *(q.case(x, default=0) for x in whens)]))
        return q.case(*whens, default=0) if whens else q.lit(0)

    def _part_met(self, rule: ScoreRule) -> Expr:
        """1 or 0, unless the row has an unseen value and fails no other condition."""
        parts = []
        for test, share in zip(rule.conditions, rule.shares, strict=True):
            cell = self.cells[test.column]
            unseen = [(cell.unseen.eq(1), self.literal(share))] if cell.unseen else []
            parts.append(q.case(*unseen, (test.test(cell), 1), default=0))
        return q.product(parts)


def greatest(values: Sequence[Expr]) -> Expr:
    return exp.Greatest(this=values[0], expressions=list(values[1:]), ignore_nulls=True)


def chain(terms: Sequence[Expr]) -> Expr:
    """a + b + c, with no brackets to read past."""
    if len(terms) > LONGEST_CHAIN:
        starts = range(0, len(terms), LONGEST_CHAIN)
        return chain([exp.Paren(this=chain(terms[k : k + LONGEST_CHAIN])) for k in starts])
    total = terms[0]
    for term in terms[1:]:
        total = exp.Add(this=total, expression=term)
    return total
