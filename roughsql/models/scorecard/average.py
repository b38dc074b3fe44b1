"""The average row, which stands in for a value that training never saw.

It meets each condition in part, by that condition's *share*, and a row of nothing but unseen values
gets the training's rates or mean.

For a number the shares are those of the training rows. For labels that would be too sure: if 80% of
the rows have a chance of 1% and the others 60%, their mean log odds give 3%, where the rate is 13%.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from roughsql.models.scorecard.card import LOG_ODDS_STEP, Card, Points, ScoreRule
from roughsql.models.scorecard.model import Scorecard
from roughsql.sql import syntax as q
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.scans import COLUMNS_A_STATEMENT, batches

PARTS = 2**12
"""A share is a whole number of these parts, so that points times a share is still exact. It is
never all of them: a row that meets a rule in part doesn't meet it."""


def averaged(model: Scorecard, table: DecisionTable) -> Scorecard:
    """The scorecard with each condition's share. `table` may be a sample of its training rows."""
    card = model.card
    of_several = [x for rule in card.rules if len(rule.conditions) > 1 for x in rule.conditions]
    alone = _shares(list(dict.fromkeys(of_several)), table)
    mix = _mix(card)

    def shared(rule: ScoreRule) -> ScoreRule:
        share = card.share(rule)
        if mix:
            share = math.fsum(part * _share_of(y, rule, card) for y, part in mix.items())
        # The shares multiply to the rule's, and a rarer condition gets the smaller one.
        rarities = [-math.log(_inside(alone.get(x, share))) for x in rule.conditions]
        shares = (share ** (rarity / sum(rarities)) for rarity in rarities)
        return replace(rule, shares=tuple(min(round(x * PARTS), PARTS - 1) / PARTS for x in shares))

    rules, extra = tuple(map(shared, card.rules)), _unseen_points(model)
    return replace(model, card=replace(card, rules=rules, unseen_points=extra))


def _inside(share: float) -> float:
    return min(max(share, 1 / PARTS), 1 - 1 / PARTS)


def _shares(tests: Sequence[Condition], table: DecisionTable) -> dict[Condition, float]:
    cells = {x.name: Cell(value(place)) for place, x in enumerate(table.attributes)}
    found: dict[Condition, float] = {}
    for some in batches(tests, COLUMNS_A_STATEMENT):
        sums = [q.total(q.case((x.test(cells[x.column]), q.col("w")), default=0)) for x in some]
        [rows] = table.engine.fetch(q.select(sums, table.select(sums)))
        found |= {test: met / table.rows for test, met in zip(some, rows, strict=True)}
    return found


def _share_of(label: str, rule: ScoreRule, card: Card) -> float:
    return rule.counts.by_label.get(label, 0) / card.counts.by_label[label]


def _mix(card: Card) -> Mapping[str, float]:
    """With two labels, how much each one's rows count in the average row.

    The log odds of all rows lie between the two labels' mean scores, so some mix gives just those.
    An unseen value then still scores between the values that were seen.
    """
    if card.label is None or len(card.counts.by_label) < 2:
        return {}
    [other] = set(card.counts.by_label) - {card.label}
    low, high = (
        card.base[0] + math.fsum(x.points[0] * _share_of(y, x, card) for x in card.rules)
        for y in (other, card.label)
    )
    wanted = math.log(card.counts.share(card.label) / card.counts.share(other))
    part = min(max((wanted - low) / (high - low), 0.0), 1.0) if high > low else 0.5
    return {other: 1 - part, card.label: part}


def _unseen_points(model: Scorecard) -> dict[str, Points]:
    """With more labels no mix need exist, so the gap to the training's rates is made up in points.

    Each column takes as much of it as its points covary with the labels.
    """
    card, labels = model.card, model.labels
    if len(labels) <= 2:
        return {}
    rates = [card.counts.share(label) or 1 / PARTS for label in labels]
    gaps = [
        math.log(rate) - base - math.fsum(x.points[k] * card.share(x) for x in card.rules)
        for k, (rate, base) in enumerate(zip(rates, card.base, strict=True))
    ]
    gaps = [gap - math.fsum(gaps) / len(gaps) for gap in gaps]
    covariances: dict[str, float] = defaultdict(float)
    for rule in card.rules:
        excess = (rule.counts.share(y) - rate for y, rate in zip(labels, rates, strict=True))
        own = card.share(rule) * math.fsum(map(float.__mul__, rule.points, excess))
        for test in rule.conditions:
            covariances[test.column] += own / len(rule.conditions)
    parts = {column: x for column, x in covariances.items() if x > 0}
    steps = math.fsum(parts.values()) * LOG_ODDS_STEP
    return {
        column: tuple(round(gap * part / steps) * LOG_ODDS_STEP for gap in gaps)
        for column, part in parts.items()
        if column in model.unseen
    }
