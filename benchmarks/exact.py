"""The exact searches: their answers, their times, and the ranks of the greedy methods.

    python benchmarks/exact.py --data FOLDER [small] [ranks] [clean] [hard]

FOLDER holds the public tables in tables/, each with its decision last. A wrong answer ends the run
with an error. Times are of the whole process.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import ROUGHSQL, TRUE_COLUMNS, group_by_all, markdown, run, synthetic

import roughsql

EXPECTED = {
    # reducts, columns in the core, columns of the shortest, fewest granules
    "zoo": (33, 2, 5, 20),
    "lymphography": (424, 0, 6, 113),
    "breast_cancer_wisconsin": (19, 1, 4, 287),
    "vote": (3, 7, 9, 227),
    "tic_tac_toe": (9, 0, 8, 958),
    "mushroom": (292, 0, 4, 30),
    "kr_vs_kp": (4, 27, 29, 2826),
    "letter": (61, 3, 11, 16841),
    "soybean_683": (None, None, 11, None),
}
GREEDY = ("gain", "rslrs", "quickreduct", "entropy")
PARTS = ("small", "ranks", "clean", "hard")

Row = list[object]


def command(*arguments: object, repeats: int = 1) -> tuple[dict[str, Any], float, float]:
    done = run([*ROUGHSQL, *arguments, "--json"], repeats)
    return json.loads(done.output), done.seconds, done.megabytes


def expect(what: str, found: object, wanted: object) -> None:
    if wanted is not None and found != wanted:
        raise SystemExit(f"Wrong answer. {what}: found {found}, expected {wanted}.")


def small(data: Path, repeats: int) -> Iterator[Row]:
    for name, (count, core, length, granules) in EXPECTED.items():
        table = [data / f"{name}.csv", "--bins", "none"]
        every, listing, _ = command("reducts", *table, repeats=repeats)
        shortest, proving, _ = command("reduce", *table, "--method", "shortest", repeats=repeats)
        astar, searching, _ = command("reduce", *table, "--method", "astar", repeats=repeats)
        proven = every["complete"], shortest["optimal"], astar["optimal"]
        expect(f"{name}, proven", proven, (True, True, True))
        expect(f"{name}, reducts", len(every["reducts"]), count)
        expect(f"{name}, core", len(every["core"]), core)
        expect(f"{name}, shortest", len(shortest["columns"]), length)
        expect(f"{name}, first listed", sorted(shortest["columns"]), every["reducts"][0])
        expect(f"{name}, granules", astar["granules"], granules)
        expect(f"{name}, fewest listed", astar["granules"], min(every["granules"]))
        yield [
            name,
            f"{every['rows']:,}",
            len(every["reducts"]),
            len(every["core"]),
            length,
            f"{astar['granules']:,}",
            *(f"{seconds:.2f}" for seconds in (listing, proving, searching)),
        ]


def ranks(data: Path) -> Iterator[Row]:
    """A reduct's rank is 1 plus the number of reducts with fewer granules."""
    for name in EXPECTED:
        path = data / f"{name}.csv"
        every = roughsql.reducts(path, bins="none")
        row: Row = [name, len(every.reducts)]
        for method in ("astar", *GREEDY):
            result = roughsql.reduce(path, bins="none", method=method)
            if sorted(result.columns) in every.reducts:
                rank = 1 + sum(granules < result.granules for granules in every.granules)
                row.append(f"{rank} ({result.granules:,})")
            elif result.full_dependency < 1 and method in ("gain", "entropy"):
                row.append(f"keeps more, for votes ({result.granules:,})")
            else:
                raise SystemExit(f"Wrong answer. {name}: {method} gave no listed reduct.")
        yield row


def large(tables: dict[str, Path], time_limit: float) -> Iterator[Row]:
    for name, path in tables.items():
        grouping = group_by_all(path).seconds
        for method in ("shortest", "astar"):
            options = ["--method", method, "--time-limit", time_limit]
            result, seconds, megabytes = command("reduce", path, *options)
            if name.endswith("clean"):
                expect(f"{name}, {method}", set(result["columns"]), TRUE_COLUMNS)
            if name.endswith("clean") and method == "shortest":
                expect(f"{name}, proven", result["optimal"], True)
            yield [
                name,
                method,
                len(result["columns"]),
                f"{result['granules']:,}",
                "yes" if result["optimal"] else f"no, at least {result['lower_bound']:,}",
                f"{seconds:.1f}",
                f"{seconds / grouping:.1f}",
                f"{megabytes:,.0f}",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}. Default: all.")
    parser.add_argument("--data", type=Path, help="A folder with the public tables in tables/.")
    parser.add_argument("--repeats", type=int, default=3, help="Runs of each small table.")
    parser.add_argument("--time-limit", type=float, default=60, help="For the large tables.")
    options = parser.parse_args()
    parts, data = options.parts or PARTS, options.data and options.data / "tables"
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    if data is None and set(parts) != {"clean"}:
        parser.error("every part but clean needs --data")
    if "small" in parts:
        answers = ["Table", "Rows", "Reducts", "Core", "Shortest", "Fewest granules"]
        times = ["`reducts`, s", "`shortest`, s", "`astar`, s"]
        markdown([*answers, *times], small(data, options.repeats))
    if "ranks" in parts:
        methods = [f"`{method}`" for method in ("astar", *GREEDY)]
        markdown(["Rank (granules)", "Reducts", *methods], ranks(data))
    tables = {"10M clean": synthetic(10_000_000)} if "clean" in parts else {}
    if "hard" in parts:
        tables |= {name: data / f"{name}.parquet" for name in ("connect_4", "fars")}
        tables["1M noisy"] = synthetic(1_000_000, noisy=True)
    if tables:
        headers = [
            "Table",
            "Method",
            "Columns",
            "Granules",
            "Proven",
            "Seconds",
            "× GROUP BY",
            "MB",
        ]
        markdown(headers, large(tables, options.time_limit))


if __name__ == "__main__":
    main()
