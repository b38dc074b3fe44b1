"""What a model said of held-out rows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Prediction(NamedTuple):
    """Rows that got the same prediction, and had the same outcome."""

    fold: int
    predicted: tuple[float, ...]
    """Each label's probability, or the one predicted number."""
    actual: float
    """The label's index, or the number."""
    weight: float

    @property
    def label(self) -> int:
        """The likeliest label. The first wins a tie."""
        return self.predicted.index(max(self.predicted))


def by_fold(predictions: Iterable[Prediction]) -> list[list[Prediction]]:
    folds = defaultdict(list)
    for x in predictions:
        folds[x.fold].append(x)
    return list(folds.values())
