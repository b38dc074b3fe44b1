"""Related tables: `related.py tasks DATA PEER`, and `related.py scale`.

Each folder in DATA/related has base.parquet, with `as_of`, `split` and the outcome `y`; the other
tables; and task.json, which names their keys and times. PEER is a Python that has `featuretools
lightgbm pyarrow 'pandas<3' 'setuptools<80'`.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import duckdb
from common import CACHE, ROUGHSQL, markdown, run

import roughsql
from roughsql.api.job import opened

CUSTOMERS = 1_000_000


def links(folder):
    def link(table, key, time, parent):
        start = f"{parent}." if parent else ""
        return f"{folder / table}.parquet on {start}{key}" + (f" at {time}" if time else "")

    return [link(**x) for x in json.loads((folder / "task.json").read_text())["related"]]


def make(folder):
    """Prints the CPU seconds that it takes to read the tables, plan and make every column."""
    tiny = duckdb.connect().execute("CREATE TABLE t AS SELECT 1 AS id, DATE '2020-01-01' AS day")
    with opened(tiny, {"table": "t", "related": "t on id at day", "as_of": "day"}):
        started = time.process_time()  # Everything is imported now, as it is for the peer.
    with opened(folder / "base.parquet", {"related": links(folder), "as_of": "as_of"}):
        print(time.process_time() - started)


def task(folder, peer):
    from sklearn.metrics import roc_auc_score

    base = duckdb.read_parquet(str(folder / "base.parquet"))
    training, tested = (
        base.filter(f"split = '{x}'").select("* EXCLUDE (split, row_id)").to_arrow_table()
        for x in ("train", "test")
    )
    options = {"related": links(folder), "as_of": "as_of"}
    found = roughsql.reduce(training, "y", **options)
    card = roughsql.fit(training, "y", model="scorecard", columns=found.columns, **options)
    auc = roc_auc_score(tested["y"], card.predict(tested, label=1)["probability"])
    ours = run([sys.executable, __file__, "make", folder])
    theirs = run([peer, Path(__file__).with_name("related_peer.py"), folder])
    rival, seconds = json.loads(theirs.output), float(ours.output)
    return [
        folder.name,
        f"{len(found.columns)} of {len(found.columns) + len(found.redundant)}",
        f"{100 * auc:.1f}",
        f"{seconds:.1f} s, {ours.megabytes:.0f} MB",
        rival["columns"],
        f"{rival['auc']:.1f}",
        f"{rival['seconds']:.1f} s, {rival['megabytes']:.0f} MB",
        f"{rival['seconds'] / seconds:.1f}",
    ]


def shop(events):
    """Customers, and orders in no order over two years, a tenth of them after the as-of date.

    Customers leave if they had no order in the last 30 days, or returned one.
    """
    customers, orders = (CACHE / f"shop_{events}/{x}.parquet" for x in ("customers", "orders"))
    if not customers.exists():
        customers.parent.mkdir(parents=True, exist_ok=True)
        with duckdb.connect() as connection:
            connection.execute(f"""
                SET enable_progress_bar = false;
                COPY (
                  SELECT (hash(i, 1) % {CUSTOMERS})::BIGINT AS customer_id,
                    TIMESTAMP '2023-01-01' + to_seconds(hash(hash(i), 2) % 63072000) AS placed,
                    (hash(hash(i + 1), 3) % 20000) / 100 AS amount,
                    CASE WHEN hash(hash(i + 2), 4) % {events // CUSTOMERS * 4} = 0 THEN 'returned'
                      ELSE ['web', 'shop', 'phone'][(i % 3) + 1] END AS kind
                  FROM range({events}) AS r(i)) TO '{orders}';
                COPY (
                  SELECT i AS customer_id, DATE '2024-10-20' AS snapshot, hash(i) % 60 + 18 AS age,
                    hash(hash(i), 5) % 100 < 5 + 30 * (NOT coalesce(recent, false))::INT
                      + 30 * coalesce(returned, false)::INT AS churned
                  FROM range({CUSTOMERS}) AS r(i) LEFT JOIN (
                    SELECT customer_id, bool_or(placed >= '2024-09-20') AS recent,
                      bool_or(kind = 'returned') AS returned
                    FROM '{orders}' WHERE placed < '2024-10-20' GROUP BY 1) ON i = customer_id
                  ) TO '{customers}'""")
    return customers, orders


def scale(events):
    import resource

    customers, orders = shop(events)
    related = ["--related", f"{orders} on customer_id at placed", "--as-of", "snapshot"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = run([*ROUGHSQL, "reduce", customers, *related, "--memory-limit", "2GB", "--json"])
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    kept = "; ".join(json.loads(done.output)["columns"])
    return [f"{events:,}", f"{cpu:.1f}", f"{done.seconds:.1f}", f"{done.megabytes:.0f}", kept]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # Later rows have longer histories, and predict says so.
    match sys.argv[1:]:
        case ["make", folder]:
            make(Path(folder))
        case ["tasks", data, peer]:
            ours, theirs = ["Kept", "AUC", "Making all"], ["featuretools", "AUC", "Making them"]
            folders = sorted(Path(data, "related").iterdir())
            markdown(["Task", *ours, *theirs, "Ratio"], (task(x, peer) for x in folders))
        case ["scale"]:
            sizes = (5 * CUSTOMERS, 50 * CUSTOMERS)
            markdown(["Events", "CPU s", "Wall s", "MB", "Kept"], map(scale, sizes))
        case _:
            sys.exit(__doc__)
