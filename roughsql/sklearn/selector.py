"""`ReductSelector`."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from roughsql.api.reduce import reduce
from roughsql.learn.methods import method_for
from roughsql.options import Preparing, Searching
from roughsql.sklearn.base import Estimator


class ReductSelector(SelectorMixin, Estimator):  # type: ignore[misc]
    """Keeps the few columns that matter for the target, which may be classes or a number.

    The parameters are the options of `roughsql.reduce`. After `fit`, `columns_` names the kept
    columns from the most important, and `reduction_` is the whole result. If no column tells
    anything, `fit` warns and keeps them all, so that a pipeline can go on.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows, _, options = self._training(X, y, sample_weight)
        self.reduction_ = found = reduce(rows, **options)
        self.columns_, self.dependency_ = list(found.columns), found.dependency
        if not self.columns_:
            usable = [name for name in self._names() if name in found.redundant]
            self.columns_ = usable[: self.max_columns] if self.budget is None else []
            kept = f"The selector keeps {len(self.columns_):,} of {self.n_features_in_:,} columns"
            why = "without a reason to prefer any" if self.columns_ else "to stay within budget"
            warnings.warn(f"No signal found. {found.stopped} {kept}, {why}.", stacklevel=2)
        self.support_ = np.isin(self._names(), self.columns_)
        return self

    def _reads(self, y: NDArray[Any]) -> str | None:
        """Whole numbers may be classes or amounts, except to methods that know only classes."""
        if y.dtype.kind == "f" and (y % 1).any():
            return "numeric"
        method = method_for(Searching.of(self.get_params()), Preparing())
        return None if y.dtype.kind in "iuf" and not method.needs_classes else "nominal"

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_
