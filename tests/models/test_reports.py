"""What `fit` and `rules` show of a scorecard, and the options that only one kind takes."""

import math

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


def test_a_column_reads_as_a_table_of_points_by_bin(card):
    assert [" ".join(line.split()) for line in str(card.rules()).splitlines()[4:]] == [
        "rule points rows rate of yes when",
        "0 -1.00 100 25.0% (base score)",
        "",
        "1 -2.00 40 0.0% spent <= 5",
        "2 +1.50 30 66.7% spent > 20",
        "0 30 16.7% any other spent",
        "",
        "3 +0.10 40 25.0% gift = true",
        "0 60 25.0% any other gift",
        "",
        "4 +0.25 10 50.0% spent > 20 and gift = true",
    ]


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


def test_held_out_figures_come_before_those_of_the_training_rows():
    text = str(with_findings(random_model("tree", "two", 24)))
    assert text.index("On new rows: AUC 0.70") < text.index("of these rows")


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
