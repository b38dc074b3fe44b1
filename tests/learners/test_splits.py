"""Splits, round cuts and held-out figures, against brute force and scikit-learn."""

import math
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from roughsql.io.sources.fields import Kind
from roughsql.learn.axes import Axis
from roughsql.learn.criteria import Entropy
from roughsql.learn.histogram import ColumnBins
from roughsql.learn.round_numbers import cut_between, roundest
from roughsql.learn.splits import best_split
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of

FLOATS = st.floats(-1e12, 1e12)
COUNTS = st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=2, max_size=6)


def fall(counts, first):
    def loss(places):
        labels = [sum(counts[place][y] for place in places) for y in (0, 1)]
        return -sum(n * math.log(n / sum(labels)) for n in labels)

    every = set(range(len(counts)))
    return loss(every) - loss(first) - loss(every - set(first))


def split_of(axis, counts):
    bins = [list(enumerate(pair)) for pair in counts]
    column = ColumnBins(axis, range(len(counts)), bins, list(map(sum, counts)))
    return best_split(column, Entropy(1), above=-100)


@settings(max_examples=200)
@given(COUNTS)
def test_the_best_cut_is_found_with_missing_values_on_either_side(counts):
    missing = len(counts) - 1
    axis = Axis(0, "x", Kind.NUMBER, 0, True, {}, cuts=tuple(range(missing - 1)))
    sides = [[*range(end), *also] for end in range(1, missing + 1) for also in ([], [missing])]
    best = max(fall(counts, side) for side in sides if len(side) < len(counts))
    split = split_of(axis, counts)
    first = [
        *(code for code in range(missing) if code <= split.cut),
        *[missing] * split.missing_first,
    ]
    assert split.gain == pytest.approx(best, abs=1e-6) == fall(counts, first)


@settings(max_examples=200)
@given(COUNTS)
def test_a_set_of_categories_is_charged_for_its_choice_and_near_the_best(counts):
    places = range(len(counts))
    split = split_of(
        Axis(0, "x", Kind.NOMINAL, 0, False, {}, categories=tuple(map(str, places))), counts
    )
    best = max(fall(counts, side) for size in places[1:] for side in combinations(places, size))
    assert split.gain - 1e-6 <= fall(counts, split.listed) >= best - 1.5


@settings(max_examples=300)
@given(FLOATS, FLOATS, st.sampled_from([Kind.NUMBER, Kind.TIMESTAMP]))
def test_a_round_cut_parts_the_same_values(a, b, kind):
    low, high = min(a, b), math.nextafter(max(a, b), math.inf)
    assert low <= cut_between(low, high, kind) < high
    assert low <= roundest(low, high, low / 2 + high / 2, kind) < high


def test_cuts_are_round():
    assert roundest(37.2, 44.9, 39.62, Kind.NUMBER) == 40
    assert [cut_between(*pair, Kind.NUMBER) for pair in [(1.9, 3.0), (2.0, 3.0)]] == [2.5, 2]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 1), st.integers(1, 3)), max_size=30))
def test_held_out_figures_are_those_of_scikit_learn(drawn):
    rows = [(3, 0, 1), (4, 1, 2), *drawn]
    tenths, actual, weights = zip(*rows, strict=True)
    chances, given = [x / 10 for x in tenths], {"sample_weight": weights}
    found = quality_of([Prediction(0, (1 - x / 10, x / 10), y, w) for x, y, w in rows], 1, True)
    assert found.auc == pytest.approx(metrics.roc_auc_score(actual, chances, **given))
    assert found.log_loss == pytest.approx(metrics.log_loss(actual, chances, **given))
    hits = Counter(y for _, y, w in rows for _ in range(w))
    assert sum(x.share * x.observed for x in found.calibration) == pytest.approx(
        hits[1] / hits.total()
    )
    found = quality_of([Prediction(0, (x / 10,), y, w) for x, y, w in rows], None, True)
    assert found.r2 == pytest.approx(metrics.r2_score(actual, chances, **given))
    assert found.mae == pytest.approx(metrics.mean_absolute_error(actual, chances, **given))
