"""Random families of tables whose truth is known. A family can draw fresh rows without end."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

AXES = {
    "rows": {60: 16, 120: 18, 300: 20, 700: 16, 2000: 14, 6000: 7, 40_000: 6, 300_000: 2.5},
    "columns": {3: 15, 6: 25, 12: 30, 30: 18, 60: 9, 300: 3},
    "kind": {"flags": 1, "categories": 1, "numbers": 1, "mixed": 1.5},
    "truth": {"none": 8, "one": 4, "many weak": 3, "small group": 2, "parity": 2, "change": 1},
    "outcome": {
        **{"even": 6, "rare": 3, "many labels": 2},
        **{"normal": 2, "skewed": 1.5, "mostly 0": 1.5, "whole": 1},
    },
    "dependence": {"none": 6, "copies": 1, "people": 1, "people, no id": 1, "weights": 1},
    "option": {"none": 8, "caps": 1, "monotone": 1, "time": 1, "costs": 0.5},
}
"""Each axis's values, with how often each is drawn."""
AXES["rows"][2_000_000] = 0.5
MOST_CELLS = 12_000_000
NUMBERS = ("normal", "skewed", "mostly 0", "whole")
MONTHS = 8


@dataclass(frozen=True)
class Column:
    """Made from a uniform number. The truth reads only what the cell shows."""

    kind: str
    values: int = 2
    missing: float = 0.0

    def draw(self, rng, rows):
        """The cells, and each one's place from 0 to 1, which is 0 for a missing one."""
        u = rng.random(rows)
        if self.kind == "number":
            cells, place = pd.Series((100 * u**2).round(3)), u
        elif self.kind == "date":
            days = (u * 700).astype(int)
            cells, place = pd.Series(np.datetime64("2022-01-01") + days), days / 700
        else:
            shares = 1 / np.arange(1, self.values + 1) ** (self.kind == "zipf")
            ends = np.cumsum(shares / shares.sum())
            codes = np.minimum(np.searchsorted(ends, u), self.values - 1)
            place = (ends - shares / shares.sum() / 2)[codes]
            names = np.array([f"v{code}" for code in range(self.values)], dtype=object)
            cells = pd.Series(codes if self.kind == "flag" else names[codes])
        gone = rng.random(rows) < self.missing
        return (cells.mask(gone), np.where(gone, 0.0, place)) if self.missing else (cells, place)


class Family:
    def __init__(self, seed, **fixed):
        """`fixed` has the axes that aren't left to chance."""
        self.seed, rng = seed, np.random.default_rng([seed, 0])
        self.axes = {
            name: list(odds)[
                rng.choice(len(odds), p=np.array([*odds.values()]) / sum(odds.values()))
            ]
            for name, odds in AXES.items()
        } | fixed
        self.rows, self.truth = self.axes["rows"], self.axes["truth"]
        self.outcome, self.dependence = self.axes["outcome"], self.axes["dependence"]
        count = min(self.axes["columns"], MOST_CELLS // self.rows)
        self.columns = [_column(rng, self.axes["kind"]) for _ in range(count)]
        used = {"none": 0, "many weak": 8, "parity": rng.integers(2, 4)}.get(self.truth, 1)
        self.relevant = [int(j) for j in rng.permutation(count)[:used]]
        self.strength = rng.uniform(0.6, 2.0)
        self.rate = max(0.04, 10 / self.rows) if self.outcome == "rare" else 0.45
        self.size = int(rng.integers(3, min(10, self.rows // 15) + 1))
        """The rows of a person, or the most copies of a row."""
        self.personal = [*rng.permutation(count)[: max(2, 2 * count // 3)]]
        # People whom the columns can't tell apart look just like a real effect of those columns.
        while self.dependence in ("copies", "people, no id") and not self._tells_people_apart():
            self.personal.append(len(self.columns))
            self.columns.append(Column("number") if self.size % 3 else Column("category", 12))
        self.names = [f"x{j:03}" for j in range(len(self.columns))]
        self.has_month = self.truth == "change" or self.axes["option"] == "time"

    @property
    def numeric(self):
        return self.outcome in NUMBERS

    def training(self, part=1, rows=None, shift=0.0):
        """A table with the family's dependence, and each row's true effect."""
        rng, rows = np.random.default_rng([self.seed, part]), rows or self.rows
        if self.dependence == "copies":
            table, effect, _ = self._draw(rng, rows, shift=shift)
            times = rng.integers(1, self.size + 1, rows)
            times = np.full(rows, 3) if self.size % 2 else times
            taken = rng.permutation(np.repeat(np.arange(rows), times)[:rows])
            return table.iloc[taken].reset_index(drop=True), effect[taken]
        size = self.size if self.dependence.startswith("people") else 1
        table, effect, _ = self._draw(rng, rows, size, shift=shift)
        if self.dependence == "people":
            table.insert(0, "customer_id", part * 10**7 + np.arange(rows) // size)
        if self.dependence == "weights":
            table.insert(0, "wt", rng.lognormal(0, 0.7, rows).round(3))
        return table, effect

    def fresh(self, rows):
        """Rows of new people, their effects, and the places that those are made from."""
        later = self.axes["option"] == "time"
        return self._draw(np.random.default_rng([self.seed, 2]), rows, later=later)

    def effect(self, places, month):
        """In log odds, or in deviations of a number's noise."""
        own = [places[j] for j in self.relevant]
        match self.truth:
            case "none":
                return np.zeros(len(month))
            case "one":
                return self.strength * np.sign(own[0] - 0.5001) / 2
            case "many weak":
                return sum(self.strength * (place - 0.5) / 1.5 for place in own)
            case "small group":
                return 2.5 * self.strength * (own[0] > 0.93 - 0.2 * (own[0].max() < 0.93))
            case "parity":
                return self.strength * np.prod([np.sign(x - 0.5001) for x in own], axis=0)
        return self.strength * np.sign(own[0] - 0.5001) * np.where(month > MONTHS / 2, 0.7, 0.2)

    def _tells_people_apart(self):
        """Whether the personal columns allow as many patterns as there are pairs of rows."""
        sizes = {"number": 10**5, "date": 700, "zipf": 10}
        own = (self.columns[j] for j in self.personal)
        return math.prod(sizes.get(x.kind, x.values) for x in own) >= self.rows**2

    def _draw(self, rng, rows, size=1, later=False, shift=0.0):
        person = np.arange(rows) // size
        table, places = {}, []
        for j, column in enumerate(self.columns):
            cells, place = column.draw(rng, rows)
            same = person if j in self.personal else np.arange(rows)
            table[self.names[j]] = cells.iloc[same].reset_index(drop=True)
            places.append(place[same])
        month = np.full(rows, MONTHS) if later else rng.integers(1, MONTHS + 1, rows)
        table |= {"month": month} if self.has_month else {}
        effect = self.effect(places, month)
        own = rng.normal(0, 1.5, rows)[person] * self.dependence.startswith("people")
        table["y"] = self._outcomes(rng, effect + own + shift)
        return pd.DataFrame(table), effect, places

    def _outcomes(self, rng, effect):
        noise = rng.normal(size=len(effect))
        match self.outcome:
            case "normal":
                return (100 + 10 * (effect + noise)).round(2)
            case "skewed":
                return np.exp(4 + effect / 2 + noise).round(2)
            case "mostly 0":
                buys = rng.logistic(size=len(effect)) < effect - 1.7
                return (buys * np.exp(3 + 0.7 * noise)).round(2)
            case "whole":
                return rng.poisson(np.exp(2 + effect / 3))
            case "many labels":
                scores = np.outer(effect, [-1, -0.3, 0.3, 1]) + rng.gumbel(size=(len(effect), 4))
                return np.array(list("abcd"))[scores.argmax(axis=1)]
        hit = rng.logistic(size=len(effect)) < effect + math.log(self.rate / (1 - self.rate))
        return np.where(hit, "yes", "no")


def _column(rng, kind):
    if kind == "mixed":
        own = rng.choice(
            ["flag", "category", "zipf", "number", "date"], p=[0.2, 0.2, 0.15, 0.4, 0.05]
        )
        values = {"category": int(rng.integers(3, 9)), "zipf": 40}.get(own, 2)
        return Column(own, values, 0.15 * (rng.random() < 0.25))
    if kind == "categories":
        return Column("category", int(rng.choice([2, 3, 4, 5, 7, 12])))
    return Column(kind.removesuffix("s"))
