import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from tables import DATASETS

import roughsql
from roughsql.sklearn import (
    ReductSelector,
    RoughTreeClassifier,
    RoughTreeRegressor,
    ScorecardClassifier,
    ScorecardRegressor,
)

MODELS = [RoughTreeClassifier, RoughTreeRegressor, ScorecardClassifier, ScorecardRegressor]


@parametrize_with_checks([ReductSelector(), RoughTreeClassifier(), ScorecardRegressor()])
@pytest.mark.filterwarnings("ignore:No signal found")
def test_estimator_checks(estimator, check, monkeypatch):
    """They fit hundreds of times and test only the interface, so each fit is cut short. The
    other two estimators have no code that these lack."""
    monkeypatch.setattr("roughsql.learn.scorecard.boosting.MOST_ROUNDS", 3)
    monkeypatch.setattr("roughsql.table.runs.ENOUGH_ROWS", 1)
    monkeypatch.setattr("roughsql.learn.segments.covering._cover", lambda *_: [])
    check(estimator)


def planted(rows=600):
    """A frame, and a number that its first two columns move."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=rows).round(1), "plan": rng.choice([*"abc"], rows)})
    X["junk"] = rng.normal(size=rows).round(1)
    return X, 2 * X["size"].rename("y") + 3 * (X["plan"] == "b") + rng.normal(size=rows)


def dataset(name):
    frame = pd.read_csv(DATASETS / f"{name}.csv")
    return frame.drop(columns="class"), frame["class"]


def test_the_selector_keeps_the_reduct_under_its_names():
    X, y = dataset("zoo")
    selector = ReductSelector().set_output(transform="pandas").fit(X, y)
    assert selector.columns_ == roughsql.reduce(DATASETS / "zoo.csv").columns
    assert list(selector.transform(X)) == [name for name in X if name in selector.columns_]
    assert ReductSelector(keep=[0]).fit(X.to_numpy(), y).get_feature_names_out()[0] == "x0"


def test_the_classifier_is_the_tree_of_fit():
    X, y = dataset("zoo")
    zoo = roughsql.fit(DATASETS / "zoo.csv")
    classifier = RoughTreeClassifier().fit(X, y)
    assert classifier.tree_.rules() == zoo.rules()
    assert classifier.predict(X).tolist() == zoo.predict(X)["prediction"].to_pylist()
    with pytest.raises(ValueError, match="feature names"):
        classifier.predict(X[X.columns[::-1]])


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pl.DataFrame, lambda X: [*zip(*X.values(), strict=True)]]
)
def test_text_missing_values_and_probabilities(form):
    X = form({"color": ["red"] * 4 + ["blue"] * 2 + [None], "size": [1.5] * 6 + [None]})
    classifier = RoughTreeClassifier(full=True, exclude=[1]).fit(X, [10, 10, 10, 2, 2, 10, 7])
    new = form({"color": ["red", "blue", None, "green"], "size": [1.0] * 4})
    assert classifier.predict(new).tolist() == [10, 10, 7, 10]
    shares = classifier.predict_proba(new)
    assert np.allclose(shares, [[0.25, 0, 0.75], [0.5, 0, 0.5], [0, 1, 0], [2 / 7, 1 / 7, 4 / 7]])
    assert classifier.classes_[shares.argmax(axis=1)].tolist() == [10, 10, 7, 10]


def test_pipelines_and_grid_search():
    X, y = dataset("iris")
    pipeline = make_pipeline(ReductSelector(), LogisticRegression(max_iter=500))
    assert pipeline.fit(X, y).score(X, y) > 0.9
    search = GridSearchCV(RoughTreeClassifier(), {"bins": ["width:2", "mdlp"]}, cv=2).fit(X, y)
    assert search.best_params_ == {"bins": "mdlp"}


@pytest.mark.parametrize("form", [lambda y: y, lambda y: (1000 * y).astype(int), lambda y: y > 3])
def test_the_selector_takes_amounts_and_classes(form):
    X, y = planted()
    assert list(ReductSelector().fit(X, form(y)).get_feature_names_out()) == ["size", "plan"]


def test_the_selector_says_why_it_chose_nothing_and_stays_usable():
    X, y = planted()
    with pytest.warns(UserWarning, match="No signal found.*keeps 3 of 3 columns"):
        selector = ReductSelector().fit(X, y.to_numpy()[::-1] > 1)
    assert selector.transform(X).shape == X.shape
    assert selector.reduction_.signal is False


def test_options_of_exact_reducts_need_no_method():
    X, y = dataset("zoo")
    assert ReductSelector(tolerance=0.05).fit(X, y).reduction_.method == "gain"


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_is_that_of_fit_with_its_weights_and_limits(kind):
    X, y = planted(300)
    is_number, weights = "Regressor" in kind.__name__, np.linspace(0.5, 3, 300)
    y = y if is_number else (y > 1).map({True: "high", False: "low"})
    estimator = kind(max_conditions=1, exclude=[2]).fit(X, y, sample_weight=weights)
    model = "tree" if "Tree" in kind.__name__ else "scorecard"
    table = X.assign(w=weights, y=y)
    fitted = roughsql.fit(table, model=model, weight="w", max_conditions=1, exclude="junk")
    scored = fitted.predict(X, label=None if is_number else "low")
    assert estimator.predict(X).tolist() == scored["prediction"].to_pylist()
    if not is_number:
        assert estimator.predict_proba(X)[:, 1] == pytest.approx(scored["probability"].to_pylist())
    assert estimator.feature_importances_.argmax() == 0
    assert estimator.feature_importances_.sum() == pytest.approx(1)


def test_monotone_is_toward_the_second_class_even_if_the_first_is_rarer():
    X, y = planted()
    card = ScorecardClassifier(monotone={0: "up"}).fit(X, y > -1)
    rising = pd.DataFrame({"size": np.linspace(-3, 3, 40), "plan": "a", "junk": 0.0})
    chances = card.predict_proba(rising)[:, 1]
    assert (np.diff(chances) >= 0).all() and chances[-1] > chances[0] + 0.5
