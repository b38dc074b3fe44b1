"""Estimators for scikit-learn: a feature selector, and trees and scorecards.

All take arrays or data frames, with text columns and missing values as they are.
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError(
        "roughsql.sklearn needs scikit-learn. Install it with: pip install 'roughsql[sklearn]'"
    )

from roughsql.sklearn.models import (
    RoughTreeClassifier,
    RoughTreeRegressor,
    ScorecardClassifier,
    ScorecardRegressor,
)
from roughsql.sklearn.selector import ReductSelector

__all__ = [
    "ReductSelector",
    "RoughTreeClassifier",
    "RoughTreeRegressor",
    "ScorecardClassifier",
    "ScorecardRegressor",
]
