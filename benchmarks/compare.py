"""Whether `compare` names the columns of a planted change, and stays quiet without one.

    python benchmarks/compare.py --rows 5000 --seeds 200 225
    python benchmarks/compare.py --speed 10000000
    pip install wise-pizza; python benchmarks/compare.py --wise-pizza --seeds 200 205

A table has two periods of equal size and 16 columns, 12 of them junk. The rate is 15%, plus 25
points for one channel and 8 for one plan. An answer is *right* if it names the planted columns and
no others, and where nothing changed, if it raises no alarm.
"""

import argparse
import contextlib
import io
import resource
import warnings

import numpy as np
import pandas as pd
from common import CACHE, ROUGHSQL, markdown, run
from mixed import write_mixed

PLANTED = {
    "No change": "",
    "Mix": "channel",
    "Two-condition rate": "device region",
    "Both": "channel device region",
    "Simpson": "channel",
    "Cancelling": "device",
    "New category": "plan",
    "Uniform": "",
    "Heavy tail": "device region",
    "Irrelevant mix": "",
    "No change, customers with an id": "",
    "No change, customers with no id": "",
    "No change, the same customers": "",
    "Mix, customers with an id": "channel",
}
ROWS_A_CUSTOMER = 10


def period(case, rows, rng, after):
    """Customers keep their channel, plan, region and half of the junk, and have their own rate."""
    size = ROWS_A_CUSTOMER if "customers" in case else 1
    own = rng if "same" not in case else np.random.default_rng(rng.bit_generator.seed_seq)
    kind = case.split(",")[0] if after else "No change"

    def draw(values, shares=None, personal=True):
        if personal:
            return own.choice(values, rows // size, p=shares).repeat(size)
        return rng.choice(values, rows, p=shares)

    paid = 0.4 if kind in ("Mix", "Both", "Simpson") else 0.2
    new = 0.15 * (kind == "New category")
    table = {
        "channel": draw(["paid", "organic", "email"], [paid, 0.6 * (1 - paid), 0.4 * (1 - paid)]),
        "plan": draw(["pro", "basic", "new"], [0.3 * (1 - new), 0.7 * (1 - new), new]),
        "region": draw(["north", "east", "south", "west"]),
        "device": draw(["phone", "desk"], personal=False),
    }
    for j, count in enumerate([2, 2, 3, 3, 5, 8, 12, 20]):
        shares = [0.75, 0.25] if kind == "Irrelevant mix" and j == 0 else None
        table[f"junk{j}"] = draw([f"v{k}" for k in range(count)], shares, j % 2)
    table |= {f"junk{j}": draw(np.arange(1000) / 10, None, j % 2) for j in range(8, 12)}
    table = pd.DataFrame(table)

    eighth = (table.region == "north") & (table.device == "phone")
    rate = 0.15 + 0.25 * (table.channel == "paid") + 0.08 * (table.plan == "pro")
    rate += {
        "Two-condition rate": 0.25 * eighth,
        "Both": 0.25 * eighth,
        "Simpson": -0.03,
        "Cancelling": np.where(table.device == "phone", 0.06, -0.06),
        "New category": 0.25 * (table.plan == "new"),
        "Uniform": 0.3 * rate,
    }.get(kind, 0)
    if size > 1:
        rate = own.beta(2 * rate[::size], 2 * (1 - rate[::size])).repeat(size)
        if "no id" not in case:
            table["customer_id"] = np.arange(rows) // size + after * rows * ("same" not in case)
    y = (rng.random(rows) < rate).astype(int)
    if case == "Heavy tail":
        y = (rng.lognormal(3, 1.5, rows) * (1 + after * eighth)).round(2)
    return table.assign(period=after, y=y)


def planted(case, rows, seed):
    rng = np.random.default_rng([seed, list(PLANTED).index(case)])
    rng.random(10 * rows)  # The same customers start this stream again.
    return pd.concat([period(case, rows // 2, rng, after) for after in (0, 1)], ignore_index=True)


def by_roughsql(table):
    """The columns that it names, and whether it raises an alarm."""
    import roughsql

    found = roughsql.compare(table, "y", by="period")
    named = {name for segment in found.segments for name in segment.columns}
    return named, found.evidence == "clear"


def by_wise_pizza(table, segments):
    """Its default solver, the lasso, which takes no numbers and is slow on many columns. So it gets
    only three of the junk columns, and is judged on as many first `segments` as the truth needs."""
    from wise_pizza import explain_changes_in_average

    dimensions = list(table)[:7]
    before, after = (table[table.period == t].assign(n=1.0) for t in (0, 1))
    with contextlib.redirect_stdout(io.StringIO()):
        found = explain_changes_in_average(before, after, dimensions, "y", "n").segments
    return {name for x in found[:segments] for name in x["segment"]}, bool(found)


def score(case, rows, seeds, is_peer):
    truth, right, found = set(PLANTED[case].split()), 0, 0
    for seed in seeds:
        table, segments = planted(case, rows, seed), 1 + (case == "Both")
        named, alarm = by_wise_pizza(table, segments) if is_peer else by_roughsql(table)
        right += not alarm if case.startswith("No change") else named == truth
        found += named >= truth
    return [case, f"{right} of {len(seeds)}", found if truth else ""]


def speed(rows):
    CACHE.mkdir(exist_ok=True)
    if not (path := CACHE / f"mixed_{rows}.parquet").exists():
        write_mixed(path, rows)
    for job in (
        ["reduce"],
        ["compare", "--by", "kind0"],
        ["compare", "--by", "day0", "--before", "2022", "--after", "2023..2024"],
    ):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = run([*ROUGHSQL, job[0], path, *job[1:]])
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        yield [" ".join(job), f"{seconds:.1f}", f"{done.megabytes:.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--seeds", type=int, nargs=2, default=[200, 225])
    parser.add_argument("--cases", nargs="+", default=list(PLANTED), choices=list(PLANTED))
    parser.add_argument("--wise-pizza", action="store_true")
    parser.add_argument("--speed", type=int, metavar="ROWS")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    if given.speed:
        markdown(["Command", "CPU seconds", "MB"], speed(given.speed))
    else:
        lines = (score(x, given.rows, range(*given.seeds), given.wise_pizza) for x in given.cases)
        markdown(["Case", "Right", "Planted columns found"], lines)
