"""Decisions that are numbers, the user's own cuts, and words among numbers."""

import datetime
import math

import pytest
from table.support import arrow, prepared, weights

import roughsql
from roughsql import InputError
from roughsql.table import labels
from roughsql.table.binning import Binning
from roughsql.table.coded import code_table

PRICES = {"size": [i % 30 for i in range(60)], "price": [10.5 * (i % 30) for i in range(60)]}


@pytest.mark.parametrize("most_labels", [12, 10_000])
def test_a_continuous_decision_is_a_number_with_the_mean_of_its_finite_values(
    monkeypatch, most_labels
):
    monkeypatch.setattr(labels, "MAX_LABELS", most_labels)
    price = [*PRICES["price"], None, math.nan, math.inf]
    with prepared({"size": [*PRICES["size"], 1, 2, 3], "price": price}) as table:
        assert (table.numeric, table.labels, table.rows, table.unlabelled) == (True, (), 60, 3)
        assert table.mean == 10.5 * 14.5
        assert weights(table) == {(size, 10.5 * size): 2 for size in range(30)}


@pytest.mark.parametrize(("numeric", "is_number"), [((), False), ("*", False), ("stars", True)])
def test_whole_numbers_are_classes_unless_numeric_names_the_decision(numeric, is_number):
    with prepared({"a": [0, 1, 2] * 5, "stars": [1, 2, 3, 4, 5] * 3}, numeric=numeric) as table:
        assert (table.numeric, table.rows) == (is_number, 15)


def test_the_papers_methods_refuse_a_number_and_say_how_to_get_classes():
    for job, options in (
        (roughsql.reduce, {"method": "gain"}),
        (roughsql.reducts, {}),
        (roughsql.check, {}),
    ):
        with pytest.raises(InputError, match=r"needs classes\. .*--cuts price=152"):
            job(arrow(PRICES), **options)
    assert roughsql.reduce(arrow(PRICES), method="gain", cuts="price=152").dependency == 1


def test_cuts_make_classes_of_the_decision():
    with prepared(PRICES, cuts={"price": [210, 105]}) as table:
        counts = {label.text: label.rows for label in table.labels}
    assert counts == {"<= 105": 22, "105 to 210": 20, "> 210": 18}


@pytest.mark.parametrize("bins", ["mdlp", "none"])
@pytest.mark.parametrize(
    "cuts",
    [
        ["a=b=1, 0.5", "day=2024-01-03"],
        {"a=b": (0.5, 1), "day": datetime.date(2024, 1, 3)},
        {"a=b": "1,0.5,1", "day": ["2024-01-03T01:00+01:00"]},
    ],
)
def test_the_users_cuts_are_the_bins(cuts, bins):
    days = [datetime.date(2024, 1, 1 + i) for i in range(6)]
    with prepared({"a=b": [0, 1, 2] * 2, "day": days, "d": [0, 1] * 3}, cuts=cuts) as table:
        coded = code_table(table, Binning.parse(bins))
        found = table.engine.fetch(coded.select([0, 1]))
        assert table.attributes[0].cuts == (0.5, 1)
    assert [row[:2] for row in found] == [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cuts": "size"}, "as in age=18,40,65"),
        ({"cuts": "size=1,x"}, "must be a number"),
        ({"cuts": "size=nan"}, "must be a number"),
        ({"cuts": {"size": []}}, "from 1 to"),
        ({"cuts": "sise=1"}, "Did you mean 'size'"),
        ({"cuts": ["size=1", "size=2"]}, "twice"),
        ({"cuts": "size=1", "nominal": "size"}, "holds categories"),
        ({"time": "size", "nominal": "size"}, "holds categories"),
        ({"group": "price", "decision": "price"}, "is the decision"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message), prepared(PRICES, **options):
        pass


@pytest.mark.filterwarnings("ignore:.*is not a number")
@pytest.mark.parametrize("bins", ["mdlp", "width:2", "quantile:2"])
def test_a_word_among_numbers_has_a_bin_of_its_own(bins):
    level = [str(i / 2) for i in range(100)] + ["<LOD"] * 5 + ["oops"]
    with prepared({"level": level, "d": [i % 100 < 50 for i in range(106)]}) as table:
        assert (table.attributes[0].low, table.attributes[0].high) == (0, 49.5)
        found = table.engine.fetch(code_table(table, Binning.parse(bins)).select([0]))
    assert [row[0] for row in found] == [1] * 50 + [2] * 50 + [0] * 5 + [3]
