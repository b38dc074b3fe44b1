"""The SQL that scores a row with a scorecard. For two labels it comes to:

roughsql_score_0 = the sum of the points
roughsql_side    = CASE WHEN roughsql_score_0 > 0 THEN 1 ELSE 0 END
prediction       = CASE roughsql_side WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END
confidence       = 1 / (1 + EXP(-ABS(roughsql_score_0)))

On a lender's scale the score is first turned into log odds.
"""

from collections.abc import Callable, Mapping, Sequence

from sqlglot import exp

from roughsql.models.model import Ask, Model, Scoring
from roughsql.models.scorecard.card import Card
from roughsql.models.scorecard.points import PointsSQL, chain, greatest
from roughsql.models.scorecard.reasons import Leanings, bin_texts, reasons, strongest_rule
from roughsql.sql import syntax as q
from roughsql.sql.lookup import constant
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell

LARGEST_EXPONENT = 600
"""EXP of more overflows a double, and of less than minus this is an error on PostgreSQL."""
Chances = tuple[Expr, Expr, Callable[[int], Expr]]
"""The place of the predicted label, the confidence, and each label's probability."""


def summed(model: Model, card: Card, cells: Mapping[str, Cell], ask: Ask) -> Scoring:
    sql = PointsSQL(card, cells)
    scores = sql.step({f"roughsql_score_{k}": sql.score(k) for k in sql.outputs})
    if model.is_numeric:
        is_below = scores[0] < constant(card.counts.mean or 0.0)
        [side] = sql.step({"roughsql_side": q.case((is_below, 0), default=1)})
        added = {"prediction": scores[0], "confidence": q.lit(None), "status": q.lit("vote")}
    else:
        side, confidence, probability = (
            _logistic(sql, scores[0], card.label == model.labels[1])
            if card.label is not None
            else _softmax(sql, scores)
        )
        spelled = str if ask.as_text else model.label_value
        labels = [(k, constant(spelled(label))) for k, label in enumerate(model.labels)]
        status = q.lit("vote")
        if card.certain_from is not None:
            is_certain = confidence >= constant(float(card.certain_from))
            status = q.case((is_certain, q.lit("certain")), default=status)
        added = {"prediction": q.switch(side, labels), "confidence": confidence, "status": status}
        for name, label in ask.probabilities(model.labels).items():
            added[name] = probability(model.labels.index(label))
    if card.scale:
        added["score"] = scores[0]
    if sql.unseen:
        is_unseen = chain(list(sql.unseen.values())) > 0
        added["status"] = q.case((is_unseen, q.lit("fallback")), default=added["status"])
    leanings = _leanings(model, card)
    added["rule_id"] = q.switch(side, enumerate(strongest_rule(sql, x) for x in leanings))
    if ask.reasons:
        # On a lender's scale, the reasons are those for a low score unless a label is asked for.
        toward = card.label if card.scale and ask.label is None else ask.label
        goal = side if toward is None else model.labels.index(toward)
        texts = {column: q.lit(column) for column in card.columns}
        if ask.reason_text:
            texts = bin_texts(model, sql, leanings[goal][0] if isinstance(goal, int) else 0)
        added |= reasons(sql, leanings, goal, ask.reasons, texts)
    return Scoring(added, sql.steps)


def _leanings(model: Model, card: Card) -> Leanings:
    """With more than two labels, a label's points count against the mean of the others'."""
    if (count := len(card.base)) > 1:
        return [[count * (k == side) - 1 for k in range(count)] for side in range(count)]
    rises_to = 1 if card.label is None else model.labels.index(card.label)
    sign = -1 if card.scale else 1
    return [[sign if side == rises_to else -sign] for side in range(2)]


def _logistic(sql: PointsSQL, score: Expr, is_second: bool) -> Chances:
    """`is_second` says which label the log odds are of. A tie goes to the first label."""
    if scale := sql.card.scale:
        below = exp.Paren(this=constant(scale.offset) - score)
        [score] = sql.step({"roughsql_log_odds": below / constant(scale.factor)})
    to_second = score > 0 if is_second else score < 0
    [side] = sql.step({"roughsql_side": q.case((to_second, 1), default=0)})

    def chance(against: Expr) -> Expr:
        return q.lit(1) / exp.Paren(this=q.add([1, _exp(sql.card, against)]))

    confidence = chance(exp.Neg(this=exp.Abs(this=score)))
    return side, confidence, lambda k: chance(-score if k == is_second else score)


def _softmax(sql: PointsSQL, scores: Sequence[Expr]) -> Chances:
    [top] = sql.step({"roughsql_top": greatest(scores)})
    weights = [_exp(sql.card, score - top) for score in scores]
    first_at_the_top = q.switch(top, ((score, k) for k, score in enumerate(scores)))
    side, total = sql.step({"roughsql_side": first_at_the_top, "roughsql_total": chain(weights)})
    return side, q.lit(1) / total, lambda k: weights[k] / total


def _exp(card: Card, power: Expr) -> Expr:
    reach = sum(max(map(abs, x)) for x in [card.base, *(rule.points for rule in card.rules)])
    if card.scale:
        reach = (reach + abs(card.scale.offset)) / card.scale.factor
    if 2 * reach > LARGEST_EXPONENT:
        most = LARGEST_EXPONENT
        power = q.case((power > most, most), (power < -most, -most), default=power)
    return exp.Exp(this=q.double(power))
