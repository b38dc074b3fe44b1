"""scikit-rough's greedy reduct of a Parquet file: `python peer.py FILE EPSILON`.

It needs an environment of its own, since it requires scikit-learn below 1.6.
"""

import json
import sys

import pandas as pd
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
from skrough.dataprep import prepare_factorized_data
from skrough.disorder_measures import gini_impurity

frame = pd.read_parquet(sys.argv[1])
x, _, y, _ = prepare_factorized_data(frame, frame.columns[-1])
[reduct] = get_approx_reduct_greedy_heuristic(x, y, gini_impurity, epsilon=float(sys.argv[2]))
print(json.dumps({"columns": [frame.columns[column] for column in reduct.attrs]}))
