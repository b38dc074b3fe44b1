"""featuretools and LightGBM on one task of related.py: `python related_peer.py FOLDER`.

Beyond the default primitives it gets last values, recency, and a count and mean for the commonest
values of each category. Events at the cut-off are left out.
"""

import json
import resource
import sys
import time
import warnings
from pathlib import Path

import featuretools as ft
import pandas as pd
import rivals

warnings.simplefilter("ignore")
folder, started = Path(sys.argv[1]), time.process_time()
links = json.loads((folder / "task.json").read_text())["related"]
base = pd.read_parquet(folder / "base.parquet")
frames = {x["table"]: pd.read_parquet(folder / f"{x['table']}.parquet") for x in links}
timed = [x for x in links if x["time"]]

# A lookup is merged in, since featuretools refuses one-to-one links.
for link in (x for x in links if not x["time"]):
    if link["parent"]:
        frames[link["parent"]] = frames[link["parent"]].merge(frames[link["table"]], "left")
    else:
        base = base.merge(frames[link["table"]], "left", link["key"])

columns = [
    base.drop(columns=["row_id", "as_of", "split", "y", *{x["key"] for x in links} & {*base}])
]
for key in dict.fromkeys(x["key"] for x in timed):
    entities, tables = ft.EntitySet(), [x for x in timed if x["key"] == key]
    entities.add_dataframe(base[[key]].dropna().drop_duplicates(), "entity", index=key)
    for link in tables:
        name, events = link["table"], frames[link["table"]].dropna(subset=[key, link["time"]])
        events = events.drop(
            columns=[x for x in events if x.endswith(("_id", "_upc")) and x != key]
        )
        texts = [x for x in events.select_dtypes("object") if x != key]
        types = dict.fromkeys(texts, "categorical")
        entities.add_dataframe(
            events, name, "number", make_index=True, time_index=link["time"], logical_types=types
        )
        entities.add_relationship("entity", key, name, key)
        common = {x: list(events[x].value_counts().index[:10]) for x in texts}
        entities.add_interesting_values(dataframe_name=name, values=common)
    times = base[[key, "as_of"]].dropna().drop_duplicates().rename(columns={"as_of": "time"})
    made, _ = ft.dfs(
        entityset=entities,
        target_dataframe_name="entity",
        cutoff_time=times,
        include_cutoff_time=False,
        cutoff_time_in_index=True,
        agg_primitives=[
            *("count", "sum", "mean", "min", "max", "std", "last"),
            *("time_since_last", "time_since_first"),
        ],
        trans_primitives=[],
        where_primitives=["count", "mean"],
        max_depth=1,
    )
    made = made.reset_index().astype({key: base[key].dtype})
    rows = base[[key, "as_of"]].merge(made, "left", left_on=[key, "as_of"], right_on=[key, "time"])
    columns.append(rows.drop(columns=[key, "as_of", "time"]))
seconds = time.process_time() - started
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

table = pd.concat([*columns, base["y"]], axis=1)
table = table.astype(dict.fromkeys(table.iloc[:, :-1].select_dtypes("number"), float))
training, tested = table[base["split"] == "train"], table[base["split"] == "test"]
auc, _ = rivals.judge(rivals.lightgbm(training, tested), tested)
print(
    json.dumps(
        {"columns": table.shape[1] - 1, "auc": auc, "seconds": seconds, "megabytes": megabytes}
    )
)
