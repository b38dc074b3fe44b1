"""Chooses δ from the table itself."""

import numpy as np

from roughsql.rough.neighborhoods.distances import nearest
from roughsql.rough.neighborhoods.space import Space

# These change answers.
SHARE = 0.2
"""Where accuracy levels off on sixteen public tables: see benchmarks/neighborhoods.py."""
LARGEST = 0.5
"""Well below 1, so that rows of different categories are never neighbours."""
PROBES = 1000
"""Enough rows for a median to two digits."""


def choose_delta(space: Space, share: float = SHARE) -> float:
    """A fifth of the median distance from a row to the nearest row of another label.

    Rows that equal one of another label don't count, since no δ separates them. The result has two
    significant digits, so that passing it to --delta repeats the run.
    """
    rows = space.rows
    probes = min(rows, PROBES)
    spaced = (2 * np.arange(probes) + 1) * rows // (2 * probes)
    asked = space.only(np.searchsorted(space.weights.cumsum(), spaced, "right"))
    squared = np.empty(probes)
    for label in np.unique(asked.labels):
        own, rivals = asked.labels == label, space.coordinates[space.labels != label]
        squared[own] = nearest(asked.coordinates[own], rivals, (LARGEST / share) ** 2)[0]
    apart = np.sqrt(squared[squared > 0])
    return float(f"{min(share * np.median(apart), LARGEST):.2g}") if len(apart) else 0.0
