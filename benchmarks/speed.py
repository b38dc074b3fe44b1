"""The default method and the models on tables as they really are, as whole processes.

pip install lightgbm
python benchmarks/speed.py [reduce] [fit] [small] [growth] [limits] [billion] [--data FOLDER]
    [--peer PYTHON] [--before PYTHON]

The peer has `scikit-rough 'scikit-learn<1.6' 'pyarrow<21'`, and the other an earlier roughsql.
"""

import argparse
import json
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
import each_engine
import mixed
from common import CACHE, ROUGHSQL, TRUE_COLUMNS, group_by_all, markdown, run, synthetic
from sklearn.metrics import roc_auc_score

import roughsql

MILLION, REPEATS = 1_000_000, 3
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


def ours(*arguments, repeats=1):
    done = run([*ROUGHSQL, *arguments, "--json"], repeats)
    return done, json.loads(done.output)


def figures(done):
    return f"{done.seconds:.1f}", f"{done.megabytes:,.0f}"


def reduce(arguments):
    def lightgbm(path):
        return run([sys.executable, "-c", LIGHTGBM, path], REPEATS)

    def scikit_rough(path):
        return run([arguments.peer, Path(__file__).with_name("peer.py"), path, 0, 16], REPEATS)

    def group_by(path):
        return group_by_all(path, REPEATS)

    def line(name, path, planted, rival):
        (done, result), other = ours("reduce", path, repeats=REPEATS), rival(path)
        is_right = "yes" if set(result["columns"]) == set(planted) else "no"
        ratio = f"{done.seconds / other.seconds:.2f}"
        return name, is_right, *figures(done), rival.__name__, *figures(other), ratio

    cases = [
        ("Mixed, 10M rows", mixed_table(10 * MILLION), mixed.TRUE_COLUMNS, group_by),
        ("Clean, 10M rows", synthetic(10 * MILLION), TRUE_COLUMNS, group_by),
        ("Mixed, 1M rows", mixed_table(MILLION), mixed.TRUE_COLUMNS, lightgbm),
    ]
    if arguments.peer:
        cases.append(("Clean, 1M rows", synthetic(MILLION), TRUE_COLUMNS, scikit_rough))
    headers = ["Table", "The planted columns", "s", "MB", "Beside", "s", "MB", "Ratio"]
    markdown(headers, (line(*case) for case in cases))


def fit(arguments):
    path, new = mixed_table(MILLION), mixed_table(200_000, seed=1)
    theirs = run([sys.executable, "-c", LIGHTGBM, path], REPEATS)

    def lines(store):
        area = float(run([sys.executable, "-c", LIGHTGBM, path, new]).output)
        yield "LightGBM", *figures(theirs), "", "", f"{100 * area:.2f}", ""
        for model in ("tree", "scorecard"):
            done, result = ours(
                "fit", path, "--model", model, "--into", store, "--replace", repeats=REPEATS
            )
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
        auto, gain = (
            ours("reduce", path, "--method", x, repeats=REPEATS)[0].seconds
            for x in ("auto", "gain")
        )
        return path.stem, f"{auto:.1f}", f"{gain:.1f}", f"{auto / gain:.1f}"

    paths = [Path(__file__).parent.parent / f"datasets/{x}.csv" for x in ("iris", "churn")]
    paths += [arguments.data / "tables/adult.parquet"] if arguments.data else []
    markdown(["Table", "`auto`, s", "`gain`, s", "Ratio"], map(line, paths))


def growth(arguments):
    """Each case at a tenth of its size, and at all of it."""

    @contextmanager
    def categories(count):
        cells = f"'k' || i % {count} AS kind, hash(i) % 3 AS junk, hash(i % {count}) % 2 AS class"
        with written(f"SELECT {cells} FROM range({10 * count}) AS t(i)") as path:
            yield [path]

    @contextmanager
    def noise(rows):
        with written(uniform_rows(rows, 20, 200)) as path:
            yield [path]

    @contextmanager
    def wide(columns, *options):
        yield [synthetic(1000, columns=columns), *options]

    @contextmanager
    def in_postgres(rows):
        loaded = contextmanager(each_engine.postgres)
        with tempfile.TemporaryDirectory() as folder, loaded(mixed_table(rows), Path(folder)) as x:
            yield [x.address, "--table", "mixed", "--sample", "all"]

    def measured(source, size, *options):
        with source(size, *options) as given:
            return ours("reduce", *given)

    def line(name, source, size, *options):
        (one, _), (ten, result) = (measured(source, n, *options) for n in (size // 10, size))
        times = f"{one.seconds:.1f}", *figures(ten), f"{ten.seconds / one.seconds:.1f}"
        return name, len(result["columns"]), *times

    cases = [
        ("200,000 categories of ten rows each", categories, 200_000),
        ("5M rows of noise, in 20 columns", noise, 5 * MILLION),
        ("5,000 columns of 1,000 rows", wide, 5000),
        ("The same under `gain`", wide, 5000, "--method", "gain"),
        ("100,000 mixed rows in PostgreSQL, under `--sample all`", in_postgres, 100_000),
    ]
    headers = ["Table", "Kept", "A tenth, s", "s", "MB", "Times the time"]
    markdown(headers, (line(*case) for case in cases))


@contextmanager
def written(rows, file="t.parquet"):
    with tempfile.TemporaryDirectory() as folder:
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"COPY ({rows}) TO ?", [str(path := Path(folder, file))])
        yield path


def uniform_rows(count, columns, per_thousand):
    """Columns x0, x1… from 0 to 1,000, and a label whose rate is the SQL `per_thousand`."""
    cells = ", ".join(f"(hash(i * 64 + {j}) % 4000) / 4 AS x{j}" for j in range(columns))
    return f"SELECT {cells}, hash(-i) % 1000 < {per_thousand} AS class FROM range({count}) AS t(i)"


def hard(name, path, limit, planted, command=ROUGHSQL):
    done = run([*command, "reduce", path, "--memory-limit", limit, "--json"])
    is_right = "yes" if set(json.loads(done.output)["columns"]) == planted else "no"
    return name, f"{path.stat().st_size / 2**20:,.0f}", limit, is_right, *figures(done)


HARD = ["Table", "File, MB", "`--memory-limit`", "The planted columns", "s", "MB"]
CLEAR = "100 + 300 * (x1 > 700)::INT + 200 * (x4 < 200 AND x6 > 500)::INT"


def limits(arguments):
    def lines():
        with written(uniform_rows(5 * MILLION, 20, "200 + 10 * (x1 > 500)::INT")) as path:
            yield hard("A rate of 21% against 20%, in 5M rows of 20 columns", path, "2GB", {"x1"})
        with written(uniform_rows(6 * MILLION, 20, CLEAR), "t.csv") as path:
            yield hard("A CSV of 6M rows of 20 columns", path, "256MB", {"x1", "x4", "x6"})

    markdown(HARD, lines())


def billion(arguments):
    """It needs 15 GB of disk."""

    def lines(path):
        yield hard("A billion rows of 8 columns", path, "2GB", {"x1", "x4", "x6"})
        if arguments.before:
            command = [arguments.before, "-P", "-m", "roughsql"]
            yield hard("The same, by the earlier release", path, "2GB", {"x1", "x4", "x6"}, command)

    with written(uniform_rows(10**9, 8, CLEAR)) as path:
        markdown(HARD, lines(path))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reduce, fit, small, growth, limits, billion)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, help="a folder with the public tables in tables/")
    parser.add_argument("--peer")
    parser.add_argument("--before")
    given = parser.parse_args()
    for part in given.parts:
        parts[part](given)
