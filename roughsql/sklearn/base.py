"""What the estimators share: their parameters, and the way from X and y to a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from roughsql.io.sources.files.names import free_name
from roughsql.io.sources.frames import as_arrow
from roughsql.options import Cuts

Column = str | int | None
Columns = str | Sequence[str | int] | None
LISTS = ("columns", "exclude", "keep", "nominal", "numeric")


@dataclass(repr=False, eq=False)
class Estimator(BaseEstimator):  # type: ignore[misc]
    """The options of `roughsql.reduce`. A column may be given by its name or its position."""

    method: str | None = None
    _: KW_ONLY
    max_columns: int | None = None
    tolerance: float | None = None
    bins: str | None = None
    cuts: Cuts | Mapping[int, Any] | None = None
    sample: int | str | None = None
    columns: Columns = None
    exclude: Columns = None
    keep: Columns = None
    nominal: Columns = None
    numeric: Columns = None
    group: Column = None
    time: Column = None
    costs: Any = None
    budget: float | None = None
    delta: float | str | None = None
    beta: float | None = None
    rho: float | None = None
    time_limit: float | None = None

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

    def _training(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[pa.Table, NDArray[Any], dict[str, Any]]:
        """The rows with their target and weight, the target, and the options of the function."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        table, names, name = self._features(X, reset=True), self._names(), getattr(y, "name", None)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(range(table.num_rows), y)
        if len(y) == 1:
            raise ValueError("X has only 1 sample, so there is nothing to tell apart.")
        decision = free_name(name if isinstance(name, str) and name else "y", names)
        options = _by_name(self.get_params(deep=False), names) | {"decision": decision}

        if (kind := self._reads(y)) == "numeric":
            y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        else:
            if kind:
                check_classification_targets(y)
            if len(classes := np.unique(y)) < 2:
                raise ValueError(
                    f"y has only one class, {classes[0]}, so there is nothing to tell apart."
                )
        if kind:
            options[kind] = [*options[kind], decision]
        if sample_weight is not None:
            options["weight"] = free_name("sample_weight", [*names, decision])
            table = table.append_column(options["weight"], _weights(sample_weight, len(y)))
        labels = _cells(y if y.dtype.kind in "biuf" else y.astype(str))
        return table.append_column(decision, labels), y, options

    def _reads(self, y: NDArray[Any]) -> str | None:
        """Whether the target is "nominal" or "numeric". None leaves that to its values."""
        raise NotImplementedError

    def _importances(self, drivers: Iterable[Any]) -> NDArray[np.float64]:
        shares = {driver.column: driver.importance for driver in drivers}
        return np.array([shares.get(name, 0.0) for name in self._names()])


def _by_name(options: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The options, with a name wherever they have a column's position."""

    def named(column: Any) -> Any:
        return column if column is None or isinstance(column, str) else names[column]

    own = {option: named(options[option]) for option in ("group", "time")}
    for option, given in options.items():
        if option in LISTS:
            listed = () if given is None else [given] if isinstance(given, str) else given
            own[option] = list(map(named, listed))
        elif option in ("cuts", "monotone") and isinstance(given, Mapping):
            own[option] = {named(column): value for column, value in given.items()}
    return {**options, **own}


def _weights(given: Any, rows: int) -> pa.Array:
    weights = np.asarray(given, dtype=np.float64)
    if weights.shape not in ((), (rows,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and X has {rows:,} rows.")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row. Some weight must be above zero.")
    return pa.array(np.broadcast_to(weights, rows))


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
