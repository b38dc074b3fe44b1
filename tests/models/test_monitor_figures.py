"""`monitor`'s figures equal those worked out from `predict`'s rows."""

import math
import random

import pytest
from models import by_hand
from models.random_models import OUTCOMES, probes, random_model
from sklearn import metrics


def with_outcomes(rows, labels, seed):
    rng = random.Random(seed)
    drawn = [
        rng.choice([*labels, "new"]) if labels else rng.gauss(50, 20) for _ in range(len(rows))
    ]
    rows = rows.append_column("outcome", [[x if rng.random() < 0.9 else None for x in drawn]])
    rows = rows.append_column("shop", [rng.choices(["north", "south", None], k=len(rows))])
    return rows.append_column("n", [rng.choices([0, 1, 2, 5], k=len(rows))])


def check_figures(found, fitted, rows, label):
    """`rows` are dicts, and each is one row of evidence."""
    model, described = fitted.model, by_hand.from_model(fitted.model)
    labels, known = model.labels, [row for row in rows if row["outcome"] is not None]

    def rate(some):
        outcomes = [row["outcome"] for row in some if row["outcome"] is not None]
        return (
            sum(x == label if labels else x for x in outcomes) / len(outcomes) if outcomes else None
        )

    def predicted_rate(some):
        some = [row for row in some if row["outcome"] is not None] or some
        scored = [by_hand.score(described, labels, row, label) for row in some]
        values = [x["probability" if labels else "prediction"] for x in scored]
        return sum(values) / len(values) if values else None

    def meets(row, id_):
        if model.kind == "tree":
            return by_hand.score(described, labels, row)["rule_id"] == id_
        return by_hand.part_met(described, described["rules"][id_][0], row) == 1

    assert found["rows"] == len(rows)
    assert found["observed_rate"] == pytest.approx(rate(rows))
    assert found["predicted_rate"] == pytest.approx(predicted_rate(rows))
    for rule in found["rules"][:12]:
        met = [row for row in rows if meets(row, rule["rule_id"])]
        assert rule["observed_share"] == pytest.approx(len(met) / len(rows))
        assert rule["observed_rate"] == pytest.approx(rate(met))
        assert rule["predicted_rate"] == pytest.approx(predicted_rate(met))

    quality, actual = found["quality"], [row["outcome"] for row in known]
    predicted = [by_hand.score(described, labels, row)["prediction"] for row in known]
    assert quality["rows"] == len(known)
    if not labels:
        assert quality["r2"] == pytest.approx(metrics.r2_score(actual, predicted))
        assert quality["mae"] == pytest.approx(metrics.mean_absolute_error(actual, predicted))
        return
    p = {x: [by_hand.score(described, labels, r, x)["probability"] for r in known] for x in labels}
    ranked = labels if len(labels) > 2 else [label]
    areas = [metrics.roc_auc_score([y == x for y in actual], p[x]) for x in ranked]
    losses = [-math.log(max(p[y][k] if y in p else 0, 1e-6)) for k, y in enumerate(actual)]
    assert quality["accuracy"] == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert quality["auc"] == pytest.approx(sum(areas) / len(areas))
    assert quality["log_loss"] == pytest.approx(sum(losses) / len(losses))


def check_monitor(fitted, rows, source, **reading):
    """By period and with weights, against the rows repeated."""
    label = fitted.model.labels[-1] if fitted.model.labels else None
    with pytest.MonkeyPatch.context() as patch:  # so that the AUC of many labels is exact too
        patch.setattr("roughsql.models.monitoring.quality.STEPS_OF_MORE", 2**16)
        found = fitted.monitor(source, by="shop", weight="n", label=label, **reading).to_dict()
    repeated = [row for row in rows.to_pylist() for _ in range(row["n"])]
    check_figures(found, fitted, repeated, label)
    assert [x["period"] for x in found["periods"]] == ["north", "south", "(missing)"]
    check_figures(found["periods"][2], fitted, [x for x in repeated if not x["shop"]], label)


@pytest.mark.parametrize("kind", ["tree", "scorecard"])
@pytest.mark.parametrize("outcome", OUTCOMES)
def test_rules_and_quality(kind, outcome, monkeypatch):
    monkeypatch.setattr("roughsql.models.monitoring.watched.MOST_SUMS", 20)
    rows = with_outcomes(probes(1), OUTCOMES[outcome], 2)
    check_monitor(random_model(kind, outcome, 24), rows, rows)
