"""scikit-rough's greedy reduct of a Parquet or CSV file: `python peer.py FILE EPSILON GIGABYTES`.

It needs an environment of its own, since it requires scikit-learn below 1.6.
"""

import json
import resource
import sys

import pandas as pd
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
from skrough.dataprep import prepare_factorized_data
from skrough.disorder_measures import gini_impurity

resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[3]) << 30, resource.RLIM_INFINITY))
frame = (pd.read_csv if sys.argv[1].endswith(".csv") else pd.read_parquet)(sys.argv[1])
x, _, y, _ = prepare_factorized_data(frame, frame.columns[-1])
try:
    [reduct] = get_approx_reduct_greedy_heuristic(x, y, gini_impurity, epsilon=float(sys.argv[2]))
    columns = [frame.columns[column] for column in reduct.attrs]
except MemoryError:
    columns = None
print(json.dumps({"columns": columns}))
