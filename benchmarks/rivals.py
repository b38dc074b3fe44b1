"""The models that roughsql is compared with, each tuned as its users would tune it.

A rival takes training and held-out frames, whose last column is the decision. It returns a `Fit`:
a frame of probabilities by label, or the predicted numbers, and its number of rules if it has any.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, metrics, model_selection, pipeline, preprocessing, tree

MOST_DUMMIES = 200


class Fit(NamedTuple):
    predicted: object
    rules: int | None = None


def is_numeric(frame):
    return frame.iloc[:, -1].dtype == float


def judge(fit, tested):
    """In percent: the mean AUC over labels and the accuracy, or R² twice."""
    actual = tested.iloc[:, -1]
    if is_numeric(tested):
        return (100 * metrics.r2_score(actual, fit.predicted),) * 2
    chances = fit.predicted
    labels = [label for label in chances if 0 < (actual == label).sum() < len(actual)]
    areas = [metrics.roc_auc_score(actual == label, chances[label]) for label in labels]
    return 100 * np.mean(areas), 100 * np.mean(chances.idxmax(axis=1).values == actual.values)


def with_categories(training, tested):
    both = pd.concat([training, tested]).iloc[:, :-1]
    both.columns = [f"x{place}" for place in range(both.shape[1])]
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude="number"), "category"))
    return both.iloc[: len(training)], training.iloc[:, -1], both.iloc[len(training) :]


def one_hot(training, tested):
    x, y, new = with_categories(training, tested)
    both = pd.concat([x, new])
    for name in both.select_dtypes(
        "category"
    ):  # Thousands of dummies would only slow a model down.
        both[name] = both[name].cat.set_categories(x[name].value_counts().index[:MOST_DUMMIES])
    both = pd.get_dummies(both, dummy_na=True)
    both = both.fillna(both.iloc[: len(x)].median()).fillna(0).to_numpy(float)
    return both[: len(x)], y, both[len(x) :]


def _predicted(model, new, rules=None):
    if hasattr(model, "predict_proba"):
        return Fit(pd.DataFrame(model.predict_proba(new), columns=model.classes_), rules)
    return Fit(model.predict(new), rules)


def lightgbm_model(x, y):
    """4 or 24 leaves, and the number of trees, as three folds choose by log loss."""
    import lightgbm

    if y.dtype == float:
        return lightgbm.LGBMRegressor(verbose=-1, n_jobs=1).fit(x, y)
    labels, tried = y.nunique(), []
    goal = (
        {"objective": "multiclass", "num_class": labels} if labels > 2 else {"objective": "binary"}
    )
    for leaves in (4, 24):
        settings = {"num_leaves": leaves, "verbose": -1, "n_jobs": 1}
        rows = lightgbm.Dataset(x, pd.factorize(y)[0])
        stop = [lightgbm.early_stopping(20, verbose=False)]
        losses = next(
            iter(lightgbm.cv(goal | settings, rows, 600, nfold=3, callbacks=stop).values())
        )
        tried.append((losses[-1], len(losses), settings))
    _, trees, settings = min(tried, key=lambda one: one[0])
    return lightgbm.LGBMClassifier(n_estimators=trees, **settings).fit(x, y)


def lightgbm(training, tested):
    """Stopped early for labels, and with its defaults for a number."""
    x, y, new = with_categories(training, tested)
    return _predicted(lightgbm_model(x, y), new)


def forest(training, tested, leaf=1):
    x, y, new = one_hot(training, tested)
    kind = (
        ensemble.RandomForestRegressor if is_numeric(training) else ensemble.RandomForestClassifier
    )
    return _predicted(kind(100, min_samples_leaf=leaf, random_state=0).fit(x, y), new)


def linear(training, tested):
    x, y, new = one_hot(training, tested)
    model = linear_model.RidgeCV() if is_numeric(training) else linear_model.LogisticRegression()
    return _predicted(pipeline.make_pipeline(preprocessing.StandardScaler(), model).fit(x, y), new)


def pruned_tree(training, tested):
    """scikit-learn's tree, with its number of leaves and their least size chosen by three folds."""
    x, y, new = one_hot(training, tested)
    if is_numeric(training):
        model, score = tree.DecisionTreeRegressor(random_state=0), "r2"
    else:
        model, score = tree.DecisionTreeClassifier(criterion="entropy", random_state=0), _brier
    grid = {"max_leaf_nodes": [2, 4, 8, 12, 16, 32, 64, 128, None], "min_samples_leaf": [1, 20]}
    best = model_selection.GridSearchCV(model, grid, scoring=score, cv=3).fit(x, y).best_estimator_
    return _predicted(best, new, best.get_n_leaves())


def _brier(model, x, y):
    """Log loss would be infinite at the first error in a pure leaf, and so favour stumps."""
    return -np.sum((model.predict_proba(x) - (np.asarray(y)[:, None] == model.classes_)) ** 2)


def ebm(training, tested):
    """interpret's explainable boosting machine, with 4 bags in place of 14 to save time."""
    from interpret import glassbox

    x, y, new = with_categories(training, tested)
    numeric = is_numeric(training)
    kind = (
        glassbox.ExplainableBoostingRegressor if numeric else glassbox.ExplainableBoostingClassifier
    )
    return _predicted(kind(outer_bags=4, n_jobs=1, random_state=0).fit(x, y), new)
