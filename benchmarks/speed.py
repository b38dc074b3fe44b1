"""The default method and the models on tables as they really are, as whole processes.

pip install lightgbm
python benchmarks/speed.py [reduce] [fit] [small] [growth] [limits] [billion] [--data FOLDER]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import duckdb
import mixed
from common import CACHE, ROUGHSQL, group_by_all, markdown, run, synthetic
from sklearn.metrics import roc_auc_score

import roughsql

MILLION = 1_000_000
LIGHTGBM = """
import sys, lightgbm, pandas as pd
def load(path):
    frame = pd.read_parquet(path).drop(columns="id")
    for name in frame.columns[frame.columns.str.startswith("day")]:
        frame[name] = pd.to_datetime(frame[name]).astype("int64")
    labels = frame.pop("outcome") == "yes"
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category")), labels
model = lightgbm.LGBMClassifier(verbose=-1).fit(*load(sys.argv[1]))
if sys.argv[2:]:
    from sklearn.metrics import roc_auc_score
    rows, labels = load(sys.argv[2])
    print(roc_auc_score(labels, model.predict_proba(rows)[:, 1]))
"""


def mixed_table(rows, seed=0):
    path = CACHE / f"mixed_{rows}_{seed}.parquet"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        mixed.write_mixed(path.with_name("draft.parquet"), rows, seed).rename(path)
    return path


def ours(*arguments):
    done = run([*ROUGHSQL, *arguments, "--json"])
    return done, json.loads(done.output)


def figures(done):
    return f"{done.seconds:.1f}", f"{done.megabytes:,.0f}"


def reduce(arguments):
    def lines():
        for rows in (MILLION, 10 * MILLION):
            path = mixed_table(rows)
            done, result = ours("reduce", path)
            if rows == MILLION:
                name, other = "LightGBM", run([sys.executable, "-c", LIGHTGBM, path])
            else:
                name, other = "One GROUP BY", group_by_all(path)
            is_right = set(result["columns"]) == set(mixed.TRUE_COLUMNS)
            ratio = f"{done.seconds / other.seconds:.2f}"
            yield (
                f"{rows:,}",
                "yes" if is_right else "no",
                *figures(done),
                name,
                *figures(other),
                ratio,
            )

    markdown(["Rows", "The seven columns", "s", "MB", "Beside", "s", "MB", "Ratio"], lines())


def fit(arguments):
    path, new = mixed_table(MILLION), mixed_table(200_000, seed=1)
    theirs = run([sys.executable, "-c", LIGHTGBM, path])

    def lines(store):
        area = float(run([sys.executable, "-c", LIGHTGBM, path, new]).output)
        yield "LightGBM", *figures(theirs), "", "", f"{100 * area:.2f}", ""
        for model in ("tree", "scorecard"):
            done, result = ours("fit", path, "--model", model, "--into", store, "--replace")
            scored = roughsql.predict(store, new, label="yes").to_pandas()
            area = roc_auc_score(scored["outcome"] == "yes", scored["probability"])
            evaluated, _ = ours("evaluate", path, "--model", model)
            ratios = done.seconds / theirs.seconds, evaluated.seconds / done.seconds
            yield (
                model,
                *figures(done),
                f"{ratios[0]:.2f}",
                result["rules"],
                f"{100 * area:.2f}",
                f"{ratios[1]:.1f}",
            )

    with tempfile.TemporaryDirectory() as folder:
        headers = ["Model", "s", "MB", "Ratio", "Rules", "AUC on new rows", "`evaluate` / `fit`"]
        markdown(headers, lines(Path(folder, "models.duckdb")))


def small(arguments):
    def line(path):
        auto, gain = (ours("reduce", path, "--method", x)[0].seconds for x in ("auto", "gain"))
        return path.stem, f"{auto:.1f}", f"{gain:.1f}", f"{auto / gain:.1f}"

    paths = [Path(__file__).parent.parent / "datasets/churn.csv", synthetic(MILLION)]
    paths += [arguments.data / "tables/adult.parquet"] if arguments.data else []
    markdown(["Table", "`auto`, s", "`gain`, s", "Ratio"], map(line, paths))


def growth(arguments):
    def categories(count):
        path = CACHE / f"categories_{count}.parquet"
        cells = f"'k' || i % {count} AS kind, hash(i) % 3 AS junk, hash(i % {count}) % 2 AS class"
        duckdb.sql(f"SELECT {cells} FROM range(80000) AS t(i)").write_parquet(str(path))
        return path

    def line(name, *paths):
        one, ten = (ours("reduce", path)[0] for path in paths)
        ratios = ten.seconds / one.seconds, ten.megabytes / one.megabytes
        return name, *figures(ten), *(f"{x:.1f}" for x in ratios)

    cases = [
        ("500 to 5,000 columns of 1,000 rows", *(synthetic(1000, columns=n) for n in (500, 5000))),
        ("2,000 to 20,000 categories in 80,000 rows", *map(categories, (2000, 20_000))),
    ]
    markdown(["Growth", "s", "MB", "Times the time", "Times the memory"], (line(*x) for x in cases))


def uniform_rows(count, columns, per_thousand):
    """Columns x0, x1… from 0 to 1,000, and a label whose rate is the SQL `per_thousand`."""
    cells = ", ".join(f"(hash(i * 64 + {j}) % 4000) / 4 AS x{j}" for j in range(columns))
    return f"SELECT {cells}, hash(-i) % 1000 < {per_thousand} AS class FROM range({count}) AS t(i)"


def hard(name, rows, file, limit, planted):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file)
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"COPY ({rows}) TO ?", [str(path)])
        done, result = ours("reduce", path, "--memory-limit", limit)
        size = f"{path.stat().st_size / 2**20:,.0f}"
    return name, size, limit, "yes" if set(result["columns"]) == planted else "no", *figures(done)


HARD = ["Table", "File, MB", "`--memory-limit`", "The planted columns", "s", "MB"]
CLEAR = "100 + 300 * (x1 > 700)::INT + 200 * (x4 < 200 AND x6 > 500)::INT"


def limits(arguments):
    faint = uniform_rows(5 * MILLION, 20, "200 + 10 * (x1 > 500)::INT")
    clear = uniform_rows(6 * MILLION, 20, CLEAR)
    cases = [
        ("A rate of 21% against 20%, in 5M rows of 20 columns", faint, "t.parquet", "2GB", {"x1"}),
        ("A CSV of 6M rows of 20 columns", clear, "t.csv", "256MB", {"x1", "x4", "x6"}),
    ]
    markdown(HARD, (hard(*case) for case in cases))


def billion(arguments):
    """It needs 15 GB of disk."""
    name, rows = "A billion rows of 8 columns, as Parquet", uniform_rows(10**9, 8, CLEAR)
    markdown(HARD, [hard(name, rows, "t.parquet", "2GB", {"x1", "x4", "x6"})])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reduce, fit, small, growth, limits, billion)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, help="a folder with the public tables in tables/")
    given = parser.parse_args()
    for part in given.parts:
        parts[part](given)
