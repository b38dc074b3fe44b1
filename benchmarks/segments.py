"""The first segment beside pysubgroup's best, under the same G statistic.

    pip install --no-deps pysubgroup  # it asks for an older numpy than it needs
    pip install statsmodels
    python benchmarks/segments.py [FILE DECISION]

Both search two thirds of each table for a rule of up to three conditions on the rarest label. The
rules are judged there and on the other third. pysubgroup gets each category, its negation, and both
sides of 31 quantile cuts, and runs a beam of 8 and one of 100. Times are CPU seconds.
With FILE, the search and both G statistics use all of its rows.
"""

import sys
import time
import warnings

import duckdb
import numpy as np
import pandas as pd
import pysubgroup as ps
from common import markdown
from public import BUSINESS, from_rdatasets, thirds
from scipy.special import xlogy

import roughsql

TABLES = ("attrition", "credit_data", "lending_club", "wa_churn", "nassCDS")
WIDTHS = (8, 100)


def g_statistic(hits, rows, every_hit, every_row):
    """Negative where the rate is below the usual one."""

    def fit(k, n):
        return xlogy(k, k) + xlogy(n - k, n - k) - xlogy(n, n)

    g = fit(hits, rows) + fit(every_hit - hits, every_row - rows) - fit(every_hit, every_row)
    return 2 * g * np.sign(hits * every_row - every_hit * rows)


class G(ps.SimplePositivesQF):
    def evaluate(self, subgroup, target, data, statistics=None):
        own, whole = (
            self.ensure_statistics(subgroup, target, data, statistics),
            self.dataset_statistics,
        )
        counts = own.positives_count, own.size_sg, whole.positives_count, whole.size_sg
        return g_statistic(*map(float, counts))


def selectors(frame):
    for name, cells in frame.iloc[:, :-1].items():
        if pd.api.types.is_numeric_dtype(cells) and cells.dtype != bool:
            for cut in sorted(set(cells.quantile(np.arange(1, 32) / 32, "higher").dropna())):
                yield ps.IntervalSelector(name, -np.inf, cut)
                yield ps.IntervalSelector(name, cut, np.inf)
        else:
            for value in sorted(set(cells.dropna())):
                yield ps.EqualitySelector(name, value)
                yield ps.NegatedSelector(ps.EqualitySelector(name, value))


def theirs(training, label, width):
    """A function that says which rows of a frame the rule covers, and its conditions."""
    target = ps.BinaryTarget(training.columns[-1], label)
    space = list(selectors(training))
    task = ps.SubgroupDiscoveryTask(training, target, space, G(), result_set_size=1, depth=3)
    rule = ps.BeamSearch(width).execute(task).results[0][1]
    return rule.covers, rule.depth


def ours(training, label):
    [first] = roughsql.segments(training, label=label, limit=1).segments

    def covers(frame):
        inside = duckdb.from_df(frame).select(f"({first.conditions_sql}) IS TRUE")
        return np.array(inside.fetchall()).ravel()

    return covers, first.length


def row(name, training, tested):
    label = training.iloc[:, -1].value_counts().idxmin()
    cells = [name]
    for search, *more in [(ours,), *((theirs, width) for width in WIDTHS)]:
        started = time.process_time()
        covers, length = search(training, label, *more)
        seconds, scores = time.process_time() - started, []
        for frame in (training, tested):
            hit, inside = (frame.iloc[:, -1] == label).to_numpy(), np.asarray(covers(frame))
            scores.append(g_statistic(hit[inside].sum(), inside.sum(), hit.sum(), len(hit)))
        cells.append(f"{scores[0]:.0f} / {scores[1]:.0f} ({length}), {seconds:.1f} s")
    return cells


def as_objects(frame):
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), object))


def main():
    warnings.simplefilter("ignore")
    if sys.argv[1:]:
        frame = pd.read_csv(sys.argv[1]).dropna(subset=sys.argv[2])
        frame = as_objects(frame.assign(**{sys.argv[2]: frame.pop(sys.argv[2]).astype(str)}))
        frame = frame[[*frame.columns.drop(sys.argv[2]), sys.argv[2]]]
        tables = [(sys.argv[1], frame, frame)]
    else:
        chosen = {path: x for path, x in BUSINESS.items() if path.split("/")[1] in TABLES}
        tables = [(name, *next(thirds(as_objects(x)))) for name, x in from_rdatasets(chosen)]
    ours(tables[0][1], tables[0][1].iloc[:, -1].value_counts().idxmin())  # imports
    print("G on the searched rows / on the others (conditions), time")
    headers = ["Table", "roughsql", *(f"pysubgroup, beam of {width}" for width in WIDTHS)]
    markdown(headers, (row(*table) for table in tables))


if __name__ == "__main__":
    main()
