"""Estimators for scikit-learn: a feature selector and a classifier.

Both take arrays or data frames, with text columns and missing values as they are.
"""

from collections.abc import Sequence
from typing import Any, Self

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.feature_selection import SelectorMixin
    from sklearn.utils import check_consistent_length
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError(
        "roughsql.sklearn needs scikit-learn. Install it with: pip install 'roughsql[sklearn]'"
    ) from error

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from roughsql.api.fit import fit
from roughsql.api.job import opened
from roughsql.models.model import Ask
from roughsql.models.scoring import Scored
from roughsql.models.tree.node import Node
from roughsql.options import Names, Preparing, Searching
from roughsql.queries import syntax as q
from roughsql.search.method import Task
from roughsql.search.methods import method_for
from roughsql.sources.frames import as_arrow
from roughsql.table.binning import Binning
from roughsql.table.prepare import prepare

Columns = str | Sequence[str | int] | None
COLUMN_OPTIONS = ("columns", "exclude", "keep", "nominal", "numeric")
TIE_BREAK = 1e-9


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """The options of `roughsql.reduce`. A list of columns may hold names, globs or positions."""

    def __init__(
        self,
        method: str = "gain",
        *,
        tolerance: float | str | None = None,
        bins: str | None = None,
        sample: int | str | None = None,
        columns: Columns = None,
        exclude: Columns = None,
        keep: Columns = None,
        nominal: Columns = None,
        numeric: Columns = None,
        costs: Any = None,
        delta: float | str | None = None,
        beta: float | None = None,
        rho: float | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.method, self.tolerance, self.bins, self.sample = method, tolerance, bins, sample
        self.columns, self.exclude, self.keep = columns, exclude, keep
        self.nominal, self.numeric = nominal, numeric
        self.costs, self.delta, self.beta, self.rho = costs, delta, beta, rho
        self.time_limit = time_limit

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags

    def _names(self) -> list[str]:
        positions = (f"x{position}" for position in range(self.n_features_in_))
        return list(map(str, getattr(self, "feature_names_in_", positions)))

    def _features(self, X: Any, reset: bool) -> pa.Table:
        is_frame = isinstance(X, pa.Table) or (hasattr(X, "columns") and hasattr(X, "dtypes"))
        if not is_frame:
            # A list that mixes words and numbers would otherwise become all text.
            mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
            rows = check_array(X, dtype=object if mixed else None, ensure_all_finite=False)
        validate_data(self, X if is_frame else rows, reset=reset, skip_check_array=True)
        table = as_arrow(X) if is_frame else {f"x{j}": _cells(c) for j, c in enumerate(rows.T)}
        return pa.table(table).rename_columns(self._names())

    def _training(self, X: Any, y: Any) -> tuple[pa.Table, NDArray[Any], dict[str, Any]]:
        """The rows with their labels, the classes, and the options that say how to read them."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        table, decision = self._features(X, reset=True), getattr(y, "name", None)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(range(table.num_rows), y)
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) < 2:
            raise ValueError(
                f"y has only one class, {classes[0]}, so there is nothing to tell apart."
            )
        names = self._names()
        decision = decision if isinstance(decision, str) and decision else "y"
        while decision in names:
            decision += "_"
        options = self.get_params(deep=False) | {"decision": decision}
        options |= {option: _named(options[option], names) for option in COLUMN_OPTIONS}
        options["nominal"] = [*options["nominal"], decision]
        labels = _cells(y if y.dtype.kind in "biuf" else y.astype(str))
        return table.append_column(decision, labels), classes, options


class ReductSelector(SelectorMixin, _Estimator):  # type: ignore[misc]
    """Keeps a reduct: a few columns that decide the target as well as all columns do.

    The parameters are the options of `roughsql.reduce`. After `fit`, `columns_` names the kept
    columns in the order chosen, and `dependency_` is the share of rows that they make certain.
    """

    def fit(self, X: Any, y: Any) -> Self:
        rows, _, options = self._training(X, y)
        preparing, searching = Preparing.of(options), Searching.of(options)
        method, binning = method_for(searching, preparing), Binning.parse(preparing.bins)
        with opened(rows, options) as (data, workspace):
            table = prepare(data, preparing)
            selection = Task(table, binning, method, workspace, assess=False).select()
        self.columns_ = table.names(selection.columns)
        self.dependency_ = selection.kept.positive / table.rows
        self.support_ = np.isin(self._names(), self.columns_)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_


class RoughTreeClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A rough concept tree. The parameters are the options of `roughsql.fit`.

    After `fit`, `tree_` is the tree, with its `rules`, `export` and `save`.
    """

    def __init__(
        self,
        method: str = "gain",
        *,
        full: bool = False,
        tolerance: float | str | None = None,
        bins: str | None = None,
        sample: int | str | None = None,
        columns: Columns = None,
        exclude: Columns = None,
        keep: Columns = None,
        nominal: Columns = None,
        numeric: Columns = None,
        costs: Any = None,
        delta: float | str | None = None,
        beta: float | None = None,
        rho: float | None = None,
        time_limit: float | None = None,
    ) -> None:
        # scikit-learn finds an estimator's parameters in its signature, so they stand here again.
        given = locals()
        super().__init__(**{name: given[name] for name in _Estimator._get_param_names()})
        self.full = full

    def fit(self, X: Any, y: Any) -> Self:
        rows, self.classes_, options = self._training(X, y)
        self.tree_ = fit(rows, **options)
        return self

    def apply(self, X: Any) -> NDArray[np.int64]:
        """The `node_id` at which each row stops."""
        check_is_fitted(self)
        with opened(self._features(X, reset=False), {}) as (data, _):
            scored = Scored.of_source(self.tree_.model, data, Ask())
            ends = data.engine.fetch_arrow(q.select([scored.added["node_id"]], scored.relation))
        return np.array(ends[0], dtype=np.int64)

    def predict(self, X: Any) -> NDArray[Any]:
        nodes, which = self._ends(X)
        places = self._places()
        return np.take(self.classes_, [places[node.label] for node in nodes])[which]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The label mix of each row's node. A tie leans very slightly to the predicted class."""
        nodes, which = self._ends(X)
        places, shares = self._places(), np.zeros((len(nodes), len(self.classes_)))
        for share, node in zip(shares, nodes, strict=True):
            share[[places[label] for label in node.rates]] = list(node.rates.values())
            if (share == share.max()).sum() > 1:
                share[places[node.label]] *= 1 + TIE_BREAK
            share /= share.sum()
        return shares[which]

    def _ends(self, X: Any) -> tuple[list[Node], NDArray[np.intp]]:
        """The nodes where some row stops, and which of them is each row's."""
        ids, which = np.unique(self.apply(X), return_inverse=True)
        nodes = {node.id: node for node in self.tree_.model.nodes}
        return [nodes[id_] for id_ in ids], which

    def _places(self) -> dict[str | None, int]:
        """Each of the tree's labels, with its place in `classes_`."""
        model, classes = self.tree_.model, self.classes_
        values = (classes if classes.dtype.kind in "biuf" else classes.astype(str)).tolist()
        if classes.dtype.kind == "f":
            return {x: int(np.abs(classes - float(x)).argmin()) for x in model.labels}
        places = {value: place for place, value in enumerate(values)}
        places |= {str(value): place for value, place in places.items()}
        return {label: places[model.label_value(label)] for label in model.labels}


def _cells(column: NDArray[Any]) -> pa.Array:
    """NaN and None are missing. A column that Arrow can't give one plain type becomes text."""
    try:
        cells = pa.array(column, from_pandas=True)
        if not pa.types.is_nested(cells.type):
            return cells
    except (pa.ArrowException, TypeError, OverflowError):
        pass
    return pa.array([None if _is_missing(cell) else str(cell) for cell in column], pa.string())


def _is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and np.isnan(cell)) or str(cell) == "<NA>"


def _named(columns: Columns, names: Sequence[str]) -> Names:
    given = () if columns is None else [columns] if isinstance(columns, str) else columns
    return [column if isinstance(column, str) else names[column] for column in given]
