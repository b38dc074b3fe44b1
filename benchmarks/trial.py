"""Sets what roughsql claims about random tables against fresh rows from the same generator.

    pip install pandas scikit-learn
    python benchmarks/trial.py --seeds 11000 11104 --results trial.jsonl

Each table gets a tree or a scorecard, which is scored on fresh rows and monitored. Some also get
`reduce`, `segments`, `rank` or `compare`. Tables that `--results` already holds are not run again.
"""

import argparse
import json
import math
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from common import markdown
from families import AXES, Family
from sklearn.metrics import r2_score, roc_auc_score

import roughsql
from roughsql.api.job import opened
from roughsql.models.model import Ask
from roughsql.models.scoring import Scored
from roughsql.sql import syntax as q

FRESH_CELLS, FRESH_ROWS, MONITORED_ROWS = 2_000_000, 60_000, 3000
ENOUGH_OF_A_LABEL = 300
STRONG = 40
"""A signal counts as missed where the true effects explain so many times one row's noise."""
FEWEST_IN_A_FAMILY = 15
OTHER_JOBS = ["reduce", "compare", "reduce", "segments", None, "reduce", "rank"]
FAULTS = {
    "false signal": "Noise called clear",
    "missed signal": "A strong signal not called clear",
    "uncovered": "The interval misses the figure on fresh rows",
    "overclaim": "A clear AUC over 0.05 above its truth, with 300 rows a label",
    "R² overclaim": "A clear R² over 0.05 above its truth, with 600 rows",
    "group missed": "A true group's mean prediction over 3 standard errors off",
    "clear group missed": "The same, where the verdict is clear",
    "junk": "`reduce` keeps a junk column beside a clear signal",
    "false alert": "`monitor` alerts on unchanged rows",
    "missed alert": "`monitor` misses a rise of every row's effect by 1",
    "false change": "`compare` calls two draws of one table clearly different",
    "missed change": "`compare` misses a rise of every row's effect by 1",
}


def try_family(family, jobs=None):
    """A record for each job. A fault is missing from one that couldn't have made it."""
    model = "scorecard" if family.seed % 2 or family.axes["option"] == "monotone" else "tree"
    other = "reduce" if family.axes["option"] == "costs" else OTHER_JOBS[family.seed % 7]
    trial = Trial(family)
    records = []
    for job in jobs or filter(None, [model, other]):
        started = time.process_time()
        try:
            found = trial.model(job) if job in ("tree", "scorecard") else getattr(trial, job)()
        except roughsql.InputError as error:
            found = {"refused": str(error)}
        seconds = time.process_time() - started
        records.append(
            {"seed": family.seed, "job": job, **family.axes, **found, "seconds": seconds}
        )
    return records


class Trial:
    def __init__(self, family):
        self.family, (self.table, self.effects) = family, family.training()
        rows = min(FRESH_ROWS, FRESH_CELLS // len(family.columns))
        self.fresh, self.fresh_effects, self.places = family.fresh(rows)
        self.weight = {"weight": "wt"} if family.dependence == "weights" else {}
        self.options = {"numeric": ["y"]} if family.numeric else {}
        self.options |= self.weight | ({"time": "month"} if family.axes["option"] == "time" else {})
        self.inflation = self._inflation()

    def model(self, kind):
        family, options = self.family, dict(self.options)
        if family.axes["option"] == "caps":
            options |= {"max_rules": 8, "min_rows": max(5, family.rows // 10)}
        if family.axes["option"] == "monotone" and kind == "scorecard":
            ordered = [x for x in family.names if pd.api.types.is_numeric_dtype(self.table[x])]
            options |= {"monotone": dict.fromkeys(ordered[:2], "up")}
            options |= {"label": "yes"} if family.outcome in ("even", "rare") else {}
            options = self.options if family.outcome == "many labels" else options
        fitted = roughsql.fit(self.table, "y", model=kind, **options)
        quality, scores = fitted.to_dict()["quality"], _scores(fitted.model, self.fresh)
        found = {"rules": len(fitted.model.rules)}
        if quality:
            truth = self._figure(scores)
            found |= self._verdict(quality["signal"]) | self._claim(
                quality, quality["value"], truth
            )
            low, high = quality.get("interval") or (math.nan, math.nan)
            # The figure on fresh rows has a little error of its own.
            found["uncovered"] = not low - 0.002 <= truth <= high + 0.002
        is_free = family.axes["option"] in ("none", "costs")
        if family.numeric and is_free and family.truth in ("none", "one", "small group", "parity"):
            found["group error"] = self._worst_group(scores)
            found["group missed"] = found["group error"] > 3
            if quality and quality["signal"]:
                found["clear group missed"] = found["group missed"]
        if family.axes["option"] != "time" or family.truth != "change":
            found |= self._monitored(fitted)
        return found

    def reduce(self):
        family, options = self.family, dict(self.options)
        if family.axes["option"] == "caps":
            options["max_columns"] = 3
        if family.axes["option"] == "costs":
            costs = [1 + j % 4 for j in range(len(family.names))]
            options["costs"] = dict(zip(family.names, costs, strict=True))
            options["costs"] |= {"month": 1} if family.has_month else {}
        result = roughsql.reduce(self.table, "y", **options)
        found = self._verdict(bool(result.signal))
        if quality := result.to_dict()["quality"]:
            found |= self._claim(quality, quality["kept"], self._best_with(result.columns))
        if result.signal and family.relevant:
            relevant = {"month", *(family.names[j] for j in family.relevant)}
            found["junk"] = not relevant.issuperset(result.columns)
        return found

    def segments(self):
        return self._verdict(bool(roughsql.segments(self.table, "y", **self.options).segments))

    def rank(self):
        ranking = roughsql.rank(self.table, "y", **self.options).ranking
        return self._verdict(any(x.beats_shuffled for x in ranking))

    def compare(self):
        def is_clear(part, shift):
            later, _ = self.family.training(part, shift=shift)
            rows = pd.concat([self.table.assign(draw=1), later.assign(draw=2)], ignore_index=True)
            label = {"label": "a"} if self.family.outcome == "many labels" else {}
            found = roughsql.compare(rows, "y", by="draw", **self.weight, **label)
            return found.evidence == "clear"

        found = {"false change": is_clear(3, 0.0)}
        if self.family.rows / self.inflation >= 2000:
            found["missed change"] = not is_clear(4, 1.0)
        return found

    def _verdict(self, is_clear):
        if self.family.truth == "none":
            return {"false signal": is_clear}
        y = self.fresh.y if self.family.numeric else self.fresh.y == self.fresh.y.max()
        explained = np.corrcoef(self.fresh_effects, y)[0, 1] ** 2
        is_strong = explained * self.family.rows / self.inflation >= STRONG
        return {"missed signal": not is_clear} if is_strong else {}

    def _claim(self, quality, claimed, truth):
        found = {"claimed": claimed, "true": truth, "interval": quality.get("interval")}
        found["evidence"] = quality.get("evidence")
        fewest = len(self.table) / 2 if self.family.numeric else self.table.y.value_counts().min()
        if quality["signal"] and fewest >= ENOUGH_OF_A_LABEL:
            found["R² overclaim" if self.family.numeric else "overclaim"] = claimed - truth > 0.05
        return found

    def _figure(self, scores):
        """`scores` are predicted numbers, or a column of chances for each label."""
        y = self.fresh.y
        if self.family.numeric:
            return r2_score(y, scores)
        return float(np.mean([roc_auc_score(y == label, scores[label]) for label in scores]))

    def _best_with(self, columns):
        """The figure of the best model on these columns, which no claim for them can exceed."""
        family, rng, y = self.family, np.random.default_rng(0), self.fresh.y
        known = [name in columns for name in family.names]
        month = self.fresh.get("month", pd.Series(np.zeros(len(y)))).to_numpy()

        def guessed():
            places = [
                x if k else rng.permutation(x) for x, k in zip(self.places, known, strict=True)
            ]
            return family.effect(places, month)

        effect = np.mean([guessed() for _ in range(40)], axis=0) if columns else np.zeros(len(y))
        if not any(known[j] for j in family.relevant):
            effect = np.zeros(len(y))
        part = pd.Series(effect).rank(method="min") * 50 // len(y)
        outcomes = y if family.numeric else pd.get_dummies(y)
        return self._figure(outcomes.groupby(part).transform("mean"))

    def _worst_group(self, predictions):
        """In standard errors of the group's mean in the training table."""
        errors = []
        for effect in np.unique(self.fresh_effects):
            own, rows = self.fresh_effects == effect, np.sum(self.effects == effect)
            if rows:
                error = self.fresh.y[own].std() * math.sqrt(self.inflation / rows + 1 / own.sum())
                errors.append(abs(predictions[own].mean() - self.fresh.y[own].mean()) / error)
        return float(max(errors))

    def _monitored(self, fitted):
        def alerts(part, shift):
            rows, _ = self.family.training(part, MONITORED_ROWS, shift)
            return bool(roughsql.monitor(fitted, rows, **self.weight).alerts)

        found = {"false alert": alerts(3, 0.0)}
        if self.family.rows / self.inflation >= 2000:
            found["missed alert"] = not alerts(4, 1.0)
        return found

    def _inflation(self):
        """How many of the table's rows tell as much about a mean as one independent row."""
        family, table = self.family, self.table
        if family.dependence == "weights":
            return len(table) * (table.wt**2).sum() / table.wt.sum() ** 2
        if family.dependence == "copies":
            return 3 if family.size % 2 else (2 * family.size + 1) / 3
        if family.dependence == "none":
            return 1.0
        y = table.y if family.numeric else table.y == table.y.max()
        y = y - y.groupby(self.effects).transform("mean") if family.truth != "many weak" else y
        sums = (y - y.mean()).groupby(np.arange(len(y)) // family.size).sum()
        return max(1.0, (sums**2).sum() / (y.var() * len(y)))


def _scores(model, table):
    ask = Ask(every_label=not model.is_numeric)
    with opened(table.drop(columns="y"), {}) as (rows, _):
        scored = Scored.of_source(model, rows, ask)
        items = [q.named(value, f"its_{name}") for name, value in scored.added.items()]
        added = rows.engine.fetch_arrow(q.select(items, scored.relation)).to_pandas()
    if model.is_numeric:
        return added["its_prediction"].astype(float)
    chances = ask.probabilities(model.labels).items()
    return pd.DataFrame({label: added[f"its_{name}"].astype(float) for name, label in chances})


def summarise(records):
    """A family here is all the tables that share one value of one axis, or one job."""
    frame = pd.DataFrame(records)

    def line(fault):
        own = frame.dropna(subset=fault) if fault in frame else frame[:0].assign(**{fault: []})
        made = own[fault].astype(bool)
        families = [
            (some.mean(), len(some), f"{axis}: {name}")
            for axis in ("job", *AXES)
            for name, some in made.groupby(own[axis])
            if len(some) >= FEWEST_IN_A_FAMILY
        ]
        share, count, name = max(families, default=(0, 0, ""))
        worst = f"{name} ({round(share * count)} of {count})" if share else ""
        return [FAULTS[fault], f"{made.sum()} of {len(made)}", f"{made.mean():.1%}", worst]

    print(
        f"{frame.seed.nunique()} tables, {len(frame)} jobs, {frame.seconds.sum():.0f} CPU seconds."
    )
    print(f"Refused: {frame.get('refused', pd.Series()).count()}.", end=" ")
    print(f"Rules: {frame.rules.median():.0f} at the median, and {frame.rules.max():.0f} at most.")
    markdown(["Fault", "Jobs", "Share", "Worst family"], map(line, FAULTS))


def _of_seed(seed):
    warnings.simplefilter("ignore")
    return try_family(Family(seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[11000, 11104])
    parser.add_argument("--results", type=Path, default=Path("trial.jsonl"))
    parser.add_argument("--workers", type=int, default=2)
    given = parser.parse_args()
    given.results.touch()
    done = [json.loads(line) for line in given.results.read_text().splitlines()]
    seeds = sorted(set(range(*given.seeds)) - {record["seed"] for record in done})
    with ProcessPoolExecutor(given.workers) as pool, given.results.open("a") as file:
        for records in pool.map(_of_seed, seeds):
            done += records
            file.writelines(json.dumps(x, default=lambda x: x.item()) + "\n" for x in records)
            file.flush()
    summarise([record for record in done if record["seed"] in range(*given.seeds)])
