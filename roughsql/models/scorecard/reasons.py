"""The SQL that says why a row got its score: its strongest rule, and its strongest columns.

A *side* is what a score can lean to: a label, or for a number below or above the training mean.
A rule's *push* to a side is its points for that side × (1 if it is met, less its share of the
training rows): how far it moves this row from the average row. A column's push is that of its
rules, of which one on several columns is split evenly. An unseen value has none.
"""

import math
from collections.abc import Mapping, Sequence

from sqlglot import exp

from roughsql.models.model import Model, working_names
from roughsql.models.scorecard.bins import bin_tables
from roughsql.models.scorecard.card import ScoreRule
from roughsql.models.scorecard.points import PointsSQL, chain, greatest
from roughsql.sql import syntax as q
from roughsql.sql.lookup import constant
from roughsql.sql.syntax import Expr

LARGEST_PUSH = 2**29
"""Pushes are scaled to whole numbers up to this, so that every engine ranks them alike."""
Leanings = Sequence[Sequence[int]]
"""For each side, the weight of each output in the points for that side."""


def strongest_rule(sql: PointsSQL, leaning: Sequence[int]) -> Expr:
    """Of the rules that a row meets, the one with the greatest push to one side.

    Every row meets the base, which is rule 0 and whose push is 0. So no rule that pushes the other
    way is ever named.
    """

    def push(rule: ScoreRule) -> float:
        points = math.fsum(w * x for w, x in zip(leaning, rule.points, strict=True))
        return points * (1 - sql.card.share(rule))

    rules = sorted((rule for rule in sql.card.rules if push(rule) > 0), key=lambda x: -push(x))
    return q.case(*((sql.met[x.id], x.id) for x in rules), default=0) if rules else q.lit(0)


def reasons(
    sql: PointsSQL, leanings: Leanings, side: Expr | int, count: int, texts: Mapping[str, Expr]
) -> dict[str, Expr]:
    """The `texts` of the columns that push most to `side`, and NULL once no other pushes that way.

    A column's key is its push as a whole number × the number of columns, less its place. So no two
    keys are equal, a tie goes to the earlier column, and only a push to `side` has a key above 0.
    Each reason is then the column with the greatest key below that of the reason before.
    """
    found = {f"reason_{n}": q.text(q.lit(None)) for n in range(1, count + 1)}
    if not (names := sorted(texts)):
        return found
    if isinstance(side, int):
        weights: Sequence[q.Term] = leanings[side]
    else:
        by_side = (q.switch(side, enumerate(each)) for each in zip(*leanings, strict=True))
        weights = sql.step({f"roughsql_toward_{k}": x for k, x in enumerate(by_side)})
    pushes = {}
    for place, (name, working) in enumerate(working_names("push", names).items()):
        key: Expr = exp.Sub(
            this=q.product([_push(sql, name, weights), len(names)]), expression=q.lit(place)
        )
        unseen = sql.unseen.get(name)
        key = q.case((unseen.eq(1), 0), default=key) if unseen else key
        pushes[working] = key
    left = keys = sql.step(pushes)
    for reason in list(found)[: len(names)]:
        [best] = sql.step({f"roughsql_{reason}": greatest([*left, q.lit(0)])})
        named = zip(keys, (texts[name] for name in names), strict=True)
        found[reason] = q.switch(best, [(0, q.lit(None)), *named])
        left = [q.case((key < best, key), default=0) for key in keys]
    return found


def bin_texts(model: Model, sql: PointsSQL, sign: int) -> dict[str, Expr]:
    """For each column, its bin and how far that is from the average, as a working column.

    With a `sign`, only for the bins that lie on that side of the average.
    """
    card, texts = sql.card, {}
    for column, bins in bin_tables(model, card, (x.id for x in card.rules), card.label).items():
        assert column is not None
        whens = []
        for one in (one for one in bins if not one.is_unseen):
            above = one.points[0] - card.usual(column)[0]
            if above and above * sign >= 0:
                size = (
                    f"{abs(above):.0f}" if card.scale or abs(above) >= 100 else f"{abs(above):.3g}"
                )
                points = f"{size} point{'s' * (size != '1')} {'above' if above > 0 else 'below'}"
                name = " or ".join(x.without(model.unseen.get(column)).text for x in one.conditions)
                test = q.any_of(x.test(sql.cells[column]) for x in one.conditions)
                whens.append((test, q.lit(f"{name}: {points} average")))
        texts[column] = q.case(*whens) if whens else q.lit(column)
    named = sql.step({name: texts[x] for x, name in working_names("text", texts).items()})
    return dict(zip(texts, named, strict=True))


def _push(sql: PointsSQL, column: str, weights: Sequence[q.Term]) -> Expr:
    """A whole number in proportion to the column's push."""
    card, terms = sql.card, []
    shared = [x for x in sql.several if any(test.column == column for test in x.conditions)]
    for k, weight in enumerate(weights):
        parts = [sql.of_rule(x, _part(x, k)) for x in shared if x.points[k]]
        usual = card.usual(column)[k] + math.fsum(_part(x, k) * card.share(x) for x in shared)
        own, mean = q.add([sql.of_column[column][k], *parts]), constant(usual)
        is_down = isinstance(weight, int) and weight == -1
        terms.append(mean - own if is_down else q.product([own - mean, weight]))
    if card.scale and not sql.several:
        return chain(terms)
    largest = len(weights) * math.fsum(abs(x) for rule in card.rules for x in rule.points)
    scale = 2.0 ** math.floor(math.log2(LARGEST_PUSH / (largest or 1)))
    return q.bigint(exp.Floor(this=q.product([chain(terms), q.lit(scale)])))


def _part(rule: ScoreRule, output: int) -> float:
    """Each column's part of a rule's points, to as many digits as a literal should have."""
    mantissa, exponent = math.frexp(rule.points[output] / len(rule.conditions))
    return math.ldexp(round(mantissa * 2**20), exponent - 20)
