"""Trees and scorecards as classifiers and regressors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from roughsql.api.fit import fit
from roughsql.api.fitted import Fitted
from roughsql.api.job import opened
from roughsql.models.model import Ask
from roughsql.models.scoring import Scored
from roughsql.sklearn.base import Estimator
from roughsql.sql import syntax as q

TIE_BREAK = 1e-9


@dataclass(repr=False, eq=False, kw_only=True)
class _Model(Estimator):
    max_rules: int | None = None
    max_conditions: int | None = None
    min_rows: int | None = None

    _kind: ClassVar[str]

    def _fit(self, rows: Any, options: Mapping[str, Any]) -> Self:
        self.model_: Fitted = fit(rows, model=self._kind, **options)
        if findings := self.model_.model.findings:
            self.feature_importances_ = self._importances(findings.drivers)
        return self

    def _scored(self, X: Any, ask: Ask, names: Sequence[str]) -> list[NDArray[Any]]:
        """These of the columns that scoring adds."""
        check_is_fitted(self)
        with opened(self._features(X, reset=False), {}) as (data, _):
            scored = Scored.of_source(self.model_.model, data, ask)
            items = (q.named(scored.added[name], name) for name in names)
            return list(map(np.array, data.engine.fetch_arrow(q.select(items, scored.relation))))


class _Classifier(ClassifierMixin, _Model):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows, y, options = self._training(X, y, sample_weight)
        self.classes_ = np.unique(y)
        if options.get("monotone") and len(self.classes_) == 2:
            options["label"] = self.classes_.tolist()[1]  # "Up" is toward it, as in scikit-learn.
        return self._fit(rows, options)

    def predict(self, X: Any) -> NDArray[Any]:
        [labels] = self._scored(X, Ask(as_text=True), ["prediction"])
        return np.take(self.classes_, self._places(labels))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`. A tie leans very slightly to the predicted class."""
        check_is_fitted(self)
        ask = Ask(as_text=True, every_label=True)
        labels = ask.probabilities(self.model_.model.labels)
        predicted, *columns = self._scored(X, ask, ["prediction", *labels])
        shares = np.zeros((len(predicted), len(self.classes_)))
        shares[:, self._places(list(labels.values()))] = np.column_stack(columns)
        own = self._places(predicted)
        [tied] = np.nonzero(shares.argmax(axis=1) != own)
        shares[tied, own[tied]] = shares[tied].max(axis=1) * (1 + TIE_BREAK)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def _reads(self, y: NDArray[Any]) -> str:
        return "nominal"

    def _places(self, labels: Any) -> NDArray[np.intp]:
        """Where each of these labels of the model is in `classes_`."""
        model, classes = self.model_.model, self.classes_
        if classes.dtype.kind == "f":
            own = {x: int(np.abs(classes - float(x)).argmin()) for x in model.labels}
        else:
            values = (classes if classes.dtype.kind in "biu" else classes.astype(str)).tolist()
            places = {value: place for place, value in enumerate(values)}
            places |= {str(value): place for value, place in places.items()}
            own = {label: places[model.label_value(label)] for label in model.labels}
        return np.array([own[label] for label in labels], dtype=np.intp)


class _Regressor(RegressorMixin, _Model):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows, _, options = self._training(X, y, sample_weight)
        return self._fit(rows, options)

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self._scored(X, Ask(), ["prediction"])[0]

    def _reads(self, y: NDArray[Any]) -> str:
        return "numeric"


class _TreeModel(_Model):
    _kind = "tree"

    @property
    def tree_(self) -> Fitted:
        return self.model_

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The `node_id` at which each row stops."""
        return self._scored(X, Ask(), ["node_id"])[0]


@dataclass(repr=False, eq=False, kw_only=True)
class _Scorecard(_Model):
    monotone: str | Sequence[str] | Mapping[Any, Any] | None = None

    _kind = "scorecard"


@dataclass(repr=False, eq=False, kw_only=True)
class RoughTreeClassifier(_Classifier, _TreeModel):
    """A small tree for classes. The parameters are the options of `roughsql.fit`.

    After `fit`, `model_` is the tree, with its `rules`, `export` and `save`.
    """

    full: bool = False


class RoughTreeRegressor(_Regressor, _TreeModel):
    """A small tree for a number. Otherwise as `RoughTreeClassifier`."""


class ScorecardClassifier(_Classifier, _Scorecard):
    """Rules whose points add up to log odds. The parameters are the options of `roughsql.fit`.

    After `fit`, `model_` is the scorecard, with its `rules`, `export` and `save`.
    """


class ScorecardRegressor(_Regressor, _Scorecard):
    """Rules whose points add up to a number. Otherwise as `ScorecardClassifier`."""
