"""What `fit` and `rules` show of a scorecard, and the options that only one kind takes."""

import math
import re

import pytest
from models.random_models import common, probes, random_model, with_findings

import roughsql
from roughsql.api.fitted import Fitted
from roughsql.io.sources.fields import Kind
from roughsql.models.scorecard.card import Card
from roughsql.models.scorecard.model import Scorecard
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")


def rows(no, yes):
    return Counts.of_labels({"no": no, "yes": yes})


@pytest.fixture(scope="module")
def card():
    low, high = (Condition.between("spent", Kind.NUMBER, *x) for x in ((-math.inf, 5), (20,)))
    gift = Condition.among("gift", ["true"])
    rules = [
        ([high, gift], [0.25], rows(5, 5)),
        ([high], [1.5], rows(10, 20)),
        ([gift], [0.1], rows(30, 10)),
        ([low], [-2.0], rows(40, 0)),
    ]
    made = Card.of([-1.0], rules, rows(75, 25), "yes")
    return Fitted(Scorecard(card=made, **common(("no", "yes"))))


def test_a_column_reads_as_a_table_of_points_by_bin(card, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    lines = [re.sub("[ █-▏]+", " ", line).strip() for line in str(card.rules()).splitlines()]
    assert "Start from −1.00" in str(card.rules())
    start = lines.index("# Column Where Points outcome is yes WoE Events Rows")
    assert lines[start + 1 : start + 9] == [
        "1 spent up to 5 −2.00 0% +3.28 0 40",  # ln((40 / 75) / (0.5 / 25))
        "over 5 and up to 20, or 0 17% +0.51 5 30",
        "missing",
        "2 over 20 +1.50 67% −1.79 20 30",
        "3 gift true +0.10 25% 0 10 40",
        "missing or any value but true 0 25% 0 15 60",
        "4 Together spent is over 20 +0.25 50% 5 10",
        "and gift is true",
    ]
    assert lines[-3:] == ["Column Information value", "spent 2.948", "gift 0.000"]


def test_the_points_of_the_other_label_have_the_other_sign(card):
    rules = card.rules("no", min_support=30, limit=2)
    assert [(x.rule_id, x.label, x.points) for x in rules] == [(1, "no", 2.0), (2, "no", -1.5)]
    assert rules.to_arrow()["points"].to_pylist() == [1.0, 2.0, -1.5]


def test_reasons_push_toward_the_label_that_is_asked_for(card):
    new = {"spent": [50.0, 1.0], "gift": [False, True]}
    scored = card.predict(new, label="yes", reasons=3, prefix="m_").to_pydict()
    assert (scored["m_prediction"], scored["m_rule_id"]) == (["yes", "no"], [2, 1])
    assert [scored[f"m_reason_{n}"] for n in (1, 2, 3)] == [["spent", "gift"], *[[None] * 2] * 2]
    assert card.predict(new, reasons=1)["reason_1"].to_pylist() == ["spent", "spent"]


def test_held_out_figures_take_the_place_of_those_of_the_training_rows():
    untested = random_model("tree", "two", 24)
    assert "of its own rows right" in str(untested)
    text = " ".join(str(with_findings(untested)).split())
    assert "Ranking (AUC) 0.70" in text and "of its own rows right" not in text


@pytest.mark.parametrize(
    ("kind", "outcome", "options", "message"),
    [
        ("tree", "two", {"reasons": 1}, "--reasons is for a scorecard"),
        ("tree", "two", {"label": "Yes"}, "Did you mean 'yes'"),
        ("scorecard", "number", {"label": "yes"}, "is a number"),
        ("scorecard", "two", {"reasons": 21}, "from 0 to 20"),
    ],
)
def test_options_that_do_not_apply_are_refused(kind, outcome, options, message):
    fitted = random_model(kind, outcome, 24)
    for score in (fitted.export, lambda **options: fitted.predict(probes(0), **options)):
        with pytest.raises(roughsql.InputError, match=message):
            score(**options)
