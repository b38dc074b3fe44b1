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
from roughsql.sklearn import ReductSelector, RoughTreeClassifier


@parametrize_with_checks([ReductSelector(), RoughTreeClassifier()])
@pytest.mark.filterwarnings("ignore:No features were selected")
def test_estimator_checks(estimator, check):
    check(estimator)


def dataset(name):
    frame = pd.read_csv(DATASETS / f"{name}.csv")
    return frame.drop(columns="class"), frame["class"]


def test_the_selector_keeps_the_reduct_under_its_names():
    X, y = dataset("zoo")
    selector = ReductSelector().set_output(transform="pandas").fit(X, y)
    assert selector.columns_ == roughsql.reduce(DATASETS / "zoo.csv").columns
    assert list(selector.transform(X)) == [name for name in X if name in selector.columns_]
    assert ReductSelector(keep=[0]).fit(X.to_numpy(), y).get_feature_names_out()[0] == "x0"


def test_the_classifier_is_the_tree_of_fit(zoo):
    X, y = dataset("zoo")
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
