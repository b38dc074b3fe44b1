"""The one test for a leak: whether a column alone gives the outcome away.

Each row is predicted from the other rows with its value, so rare values earn nothing.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from roughsql.constants import FEWEST_ROWS, GIVEN_AWAY, MAJOR_LABEL, NUMBER_GIVEN_AWAY


def gives_label_away(values: Sequence[Mapping[int, float]]) -> bool:
    """From each value's effective rows of each label. It must do so with two standard errors to
    spare: in a hundred rows, a merely strong column may well seem to."""
    labels = Counter[int]()
    for own in values:
        labels.update(own)
    rows = labels.total()
    entropy = -sum(n * math.log(n / rows) for n in labels.values() if n)
    for y, hits in labels.items():
        before = _left_out_loss(hits, rows, hits / rows) if FEWEST_ROWS / 2 <= hits < rows else 0.0
        if before and before >= MAJOR_LABEL * entropy:
            after = sum(_left_out_loss(x.get(y, 0), sum(x.values()), hits / rows) for x in values)
            if after + 2 * math.sqrt(before) <= (1 - GIVEN_AWAY) * before:
                return True
    return False


def gives_number_away(values: Sequence[Sequence[float]]) -> bool:
    """From each value's Σy, Σ1 and Σy², by the adjusted R²."""
    total, rows, squares = map(sum, zip(*values, strict=True))
    within, freedom = squares - sum(g * g / h for g, h, _ in values), rows - len(values)
    allowed = (1 - NUMBER_GIVEN_AWAY) * (squares - total**2 / rows) / rows
    return freedom > FEWEST_ROWS / 2 and within <= allowed * freedom


def _left_out_loss(hits: float, rows: float, rate: float) -> float:
    """The log loss of rows that are each predicted from the others, and one row at the `rate`."""
    pairs = ((hits, rate), (rows - hits, 1 - rate))
    return -sum(n * math.log((max(n - 1, 0) + prior) / max(rows, 1)) for n, prior in pairs if n > 0)
