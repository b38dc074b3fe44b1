"""The SQL that scores a row with a scorecard. For two labels it comes to:

roughsql_score_0 = -1.25 + CASE WHEN tenure <= 5 THEN 0.75 ELSE 0 END + …
roughsql_side    = CASE WHEN roughsql_score_0 <= 0 THEN 0 ELSE 1 END
prediction       = CASE roughsql_side WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END
confidence       = 1 / (1 + EXP(-ABS(roughsql_score_0)))

A *side* is what a score can lean to: a label, or for a number below or above the training mean.
A rule's *push* to a side is its points for that side × (1 if it is met, less its share of the
training rows): how far it moves this row from the average row.

An unseen value meets a condition in part, by its share, and a rule gives its points times the
product of its conditions' parts. For the rules on one column that comes to one more bin.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from sqlglot import exp

from roughsql.models.model import Ask, Model, Scoring
from roughsql.models.scorecard.card import Card, ScoreRule
from roughsql.sql import syntax as q
from roughsql.sql.lookup import constant
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell

LARGEST_EXPONENT = 600
"""EXP of more overflows a double, and of less than minus this is an error on PostgreSQL."""
LARGEST_PUSH = 2**29
"""Pushes are scaled to whole numbers whose sums fit the 32 bits of an integer literal."""
LONGEST_CHAIN = 100
"""Engines limit the depth of an expression, so a longer sum is written as a sum of sums."""


def summed(model: Model, card: Card, cells: Mapping[str, Cell], ask: Ask) -> Scoring:
    sums = _Sums(model, card, cells)
    scores = sums.step("score", [sums.score(k) for k in range(len(card.base))])
    if model.is_numeric:
        [side] = sums.step("side", [_side(scores[0] < constant(card.counts.mean or 0.0), 0, 1)])
        added = {"prediction": scores[0], "confidence": q.lit(None), "status": q.lit("vote")}
    else:
        side, confidence, probability = sums.odds(scores) if card.label else sums.softmax(scores)
        spelled = str if ask.as_text else model.label_value
        labels = [(k, constant(spelled(label))) for k, label in enumerate(model.labels)]
        status = q.lit("vote")
        if card.certain_from is not None:
            is_certain = confidence >= constant(float(card.certain_from))
            status = q.case((is_certain, q.lit("certain")), default=status)
        added = {"prediction": q.switch(side, labels), "confidence": confidence, "status": status}
        for name, label in ask.probabilities(model.labels).items():
            added[name] = probability(model.labels.index(label))
    if sums.unseen:
        is_unseen = _chain(list(sums.unseen.values())) > 0
        added["status"] = q.case((is_unseen, q.lit("fallback")), default=added["status"])
    added["rule_id"] = sums.by_side(side, sums.strongest_rule)
    if ask.reasons:
        added |= sums.reasons(side if ask.label is None else model.labels.index(ask.label), ask)
    return Scoring(added, sums.steps)


class _Sums:
    """Collects the steps of one scorecard's SQL."""

    def __init__(self, model: Model, card: Card, cells: Mapping[str, Cell]) -> None:
        self.model, self.card = model, card
        self.steps: list[dict[str, Expr]] = []
        self.sides = range(len(model.labels) or 2)
        self.unseen = {name: cell.unseen for name, cell in cells.items() if cell.unseen}
        tests = {x.id: q.all_of(y.test(cells[y.column]) for y in x.conditions) for x in card.rules}
        parts = {
            rule.id: _part_met(rule, cells)
            for rule in card.rules
            if len(rule.conditions) > 1 and any(x.column in self.unseen for x in rule.conditions)
        }
        self.in_part = {id_: q.col(f"roughsql_rule_{id_}") for id_ in parts}
        if len(card.base) > 1:  # Each label has a sum, so test each rule only once.
            parts = {id_: _side(test, 1, 0) for id_, test in tests.items()} | parts
        self.steps += [{f"roughsql_rule_{id_}": part for id_, part in parts.items()}] * bool(parts)
        self.met = tests | {id_: q.col(f"roughsql_rule_{id_}").eq(1) for id_ in parts}

    def step(self, name: str, values: Sequence[Expr]) -> list[Expr]:
        """Compute `values` once, and return the working columns that hold them."""
        self.steps.append({f"roughsql_{name}_{k}": value for k, value in enumerate(values)})
        return q.cols(self.steps[-1])

    def score(self, output: int) -> Expr:
        """The base, each rule's points where it is met, and each column's where it is unseen."""
        terms, of_unseen = [_exact(self.card.base[output])], dict.fromkeys(self.unseen, 0.0)
        of_unseen |= {column: x[output] for column, x in self.card.unseen_points.items()}
        for rule in (rule for rule in self.card.rules if rule.points[output]):
            points = rule.points[output]
            if rule.id in self.in_part:
                terms.append(q.product([_exact(points), self.in_part[rule.id]]))
                continue
            terms.append(q.case((self.met[rule.id], _exact(points)), default=0))
            for test, share in zip(rule.conditions, rule.shares, strict=False):
                if test.column in of_unseen:
                    of_unseen[test.column] += points * share
        terms += [q.product([_exact(y), self.unseen[x]]) for x, y in of_unseen.items() if y]
        return _chain(terms)

    def by_side(self, side: Expr | int, value: Callable[[int], Expr]) -> Expr:
        if isinstance(side, int):
            return value(side)
        return q.switch(side, ((k, value(k)) for k in self.sides))

    def odds(self, scores: Sequence[Expr]) -> tuple[Expr, Expr, Callable[[int], Expr]]:
        """The side, the confidence and each side's probability. A tie goes to the first label."""
        [score], is_second = scores, self.card.label == self.model.labels[1]
        [side] = self.step("side", [_side(score > 0 if is_second else score < 0, 1, 0)])

        def logistic(against: Expr) -> Expr:
            return q.lit(1) / exp.Paren(this=q.add([1, self._exp(against)]))

        confidence = logistic(exp.Neg(this=exp.Abs(this=score)))
        return side, confidence, lambda k: logistic(-score if k == is_second else score)

    def softmax(self, scores: Sequence[Expr]) -> tuple[Expr, Expr, Callable[[int], Expr]]:
        """As `odds`, for more than two labels."""
        [top] = self.step("top", [_greatest(scores)])
        weights = [self._exp(score - top) for score in scores]
        first_at_the_top = q.switch(top, ((score, k) for k, score in enumerate(scores)))
        side, total = self.step("side", [first_at_the_top, _chain(weights)])
        return side, q.lit(1) / total, lambda k: weights[k] / total

    def _exp(self, power: Expr) -> Expr:
        vectors = [self.card.base, *(rule.points for rule in self.card.rules)]
        if 2 * sum(max(map(abs, points)) for points in vectors) > LARGEST_EXPONENT:
            most = LARGEST_EXPONENT
            power = q.case((power > most, most), (power < -most, -most), default=power)
        return exp.Exp(this=q.double(power))

    def points(self, rule: ScoreRule, side: int) -> float:
        """The rule's points for one side, against the mean of the others."""
        if len(rule.points) > 1:
            own = rule.points[side]
            return own - (sum(rule.points) - own) / (len(rule.points) - 1)
        is_favoured = self.model.labels[side] == self.card.label if self.card.label else side == 1
        return rule.points[0] if is_favoured else -rule.points[0]

    def strongest_rule(self, side: int) -> Expr:
        """Of the rules that a row meets, the one with the greatest push.

        Every row meets the base, which is rule 0 and whose push is 0. So no rule that pushes the
        other way is ever named.
        """
        pushes = {x.id: self.points(x, side) * (1 - self.card.share(x)) for x in self.card.rules}
        by_push = sorted((id_ for id_ in pushes if pushes[id_] > 0), key=lambda id_: -pushes[id_])
        return (
            q.case(*((self.met[id_], id_) for id_ in by_push), default=0) if by_push else q.lit(0)
        )

    def reasons(self, side: Expr | int, ask: Ask) -> dict[str, Expr]:
        """The columns that push most to `side`, and NULL once no other pushes that way.

        A column's key is its push as a whole number × the number of columns, less its place. So no
        two keys are equal, a tie goes to the earlier column, and a key has the sign of its push.
        Each reason is then the column with the greatest key below that of the reason before.
        """
        found = {f"reason_{n}": q.text(q.lit(None)) for n in range(1, ask.reasons + 1)}
        names = sorted(self.model.tests)
        if not names:
            return found
        by_side = [self._keys(names, k) for k in self.sides]
        keys = self.step(
            "push",
            [self.by_side(side, lambda k, c=c: by_side[k][c]) for c in range(len(names))],  # type: ignore[misc]
        )
        left = keys
        for name in list(found)[: len(names)]:
            [best] = self.step(name, [_greatest([*left, q.lit(0)])])
            named = ((key, q.lit(column)) for key, column in zip(keys, names, strict=True))
            found[name] = q.switch(best, [(0, q.lit(None)), *named])
            left = [q.case((key < best, key), default=0) for key in keys]
        return found

    def _keys(self, names: Sequence[str], side: int) -> list[Expr]:
        """Each column's key. A rule's push is split evenly among its columns, and an unseen
        value has none."""
        parts: dict[str, list[tuple[ScoreRule, float]]] = defaultdict(list)
        for rule in self.card.rules:
            for test in rule.conditions:
                parts[test.column].append((rule, self.points(rule, side) / len(rule.conditions)))
        largest = max(sum(abs(part) for _, part in some) for some in parts.values())
        scale = LARGEST_PUSH / len(names) / (largest or 1)

        def term(rule: ScoreRule, part: int) -> Expr:
            if rule.id in self.in_part:
                return q.bigint(exp.Floor(this=q.product([part, self.in_part[rule.id]]))) * len(
                    names
                )
            return q.case((self.met[rule.id], part * len(names)), default=0)

        def key(place: int, some: Sequence[tuple[ScoreRule, float]]) -> Expr:
            whole = [(rule, round(part * scale)) for rule, part in some]
            usual = round(math.fsum(part * self.card.share(rule) for rule, part in whole))
            terms = [term(rule, part) for rule, part in whole if part]
            push = _chain([q.lit(-usual * len(names) - place), *terms])
            unseen = self.unseen.get(names[place])
            return q.case((unseen.eq(1), -place), default=push) if unseen else push

        return [key(place, parts[name]) for place, name in enumerate(names)]


def _part_met(rule: ScoreRule, cells: Mapping[str, Cell]) -> Expr:
    """1 or 0, unless the row has an unseen value and fails no other condition."""
    parts = []
    for test, share in zip(rule.conditions, rule.shares, strict=True):
        cell = cells[test.column]
        unseen = [(cell.unseen.eq(1), _exact(share))] if cell.unseen else []
        parts.append(q.case(*unseen, (test.test(cell), 1), default=0))
    return q.product(parts)


def _exact(points: float) -> Expr:
    """A literal with all the digits of `points`, for the engines that add it as a decimal."""
    if not points:
        return q.lit(0)
    literal = exp.Literal(this=f"{Decimal(abs(points)):f}e0", is_string=False)
    return exp.Neg(this=literal) if points < 0 else literal


def _side(test: Expr, if_true: int, otherwise: int) -> Expr:
    return q.case((test, if_true), default=otherwise)


def _greatest(values: Sequence[Expr]) -> Expr:
    return exp.Greatest(this=values[0], expressions=list(values[1:]), ignore_nulls=True)


def _chain(terms: Sequence[Expr]) -> Expr:
    """a + b + c, with no brackets to read past."""
    if len(terms) > LONGEST_CHAIN:
        starts = range(0, len(terms), LONGEST_CHAIN)
        return _chain([exp.Paren(this=_chain(terms[k : k + LONGEST_CHAIN])) for k in starts])
    total = terms[0]
    for term in terms[1:]:
        total = exp.Add(this=total, expression=term)
    return total
