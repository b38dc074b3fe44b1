"""Small tables from the literature. A word is a row, and a letter a cell. The label is last."""

import os
from pathlib import Path

import pyarrow as pa
import pytest


def table(columns, rows):
    """`columns` maps each name to the values that its letters stand for."""
    cells = zip(*rows.split(), strict=True)
    return pa.table(
        {
            name: [{"?": None, "*": "*"}.get(x, values.get(x)) for x in letters]
            for (name, values), letters in zip(columns.items(), cells, strict=True)
        }
    )


def initials(*values):
    return {value[0]: value for value in values}


YES = initials("yes", "no", "maybe")
HEAT = initials("high", "very_high", "normal")
LEVEL = initials("low", "medium", "high")

FLU = table(
    {"temperature": HEAT, "headache": YES, "nausea": YES, "flu": YES},
    "hyny vnny vynn nnnn hnym nyym hynn",
)
FLU_GAPS = table(
    {"temperature": HEAT, "headache": YES, "cough": YES, "flu": YES},
    "*yyy n?ny ?n*y hnny h*?n ny*n nynn n?yn",
)
"""Both are Grzymala-Busse's."""
CARS = table(
    {"price": LEVEL, "mileage": LEVEL, "size": initials("full", "compact"), "max_speed": LEVEL}
    | {"verdict": initials("good", "poor", "excellent")},
    "hhflg l*flg **chp h*fhg **fhe lhf*g",
)
"""Kryszkiewicz's."""
GOLF = table(
    {
        "outlook": initials("sunny", "overcast", "rain"),
        "temperature": initials("hot", "mild", "cool"),
    }
    | {"humidity": HEAT, "wind": initials("weak", "strong"), "play": YES},
    "shhwn shhsn ohhwy rmhwy rcnwy rcnsn ocnsy smhwn scnwy rmnwy smnsy omhsy ohnwy rmhsn",
)
"""Quinlan's."""
TRIP = table(
    {"humidity": LEVEL, "temperature": LEVEL, "trip": YES}, "lmy lly mmy mhm lmm hln hhn hhn"
).add_column(0, "wind", [[4, 8, 4, 8, 12, 16, 30, 12]])
BUSES = pa.table(
    {
        "symptom1": [
            40,
            35,
            32.5,
            31,
            27.5,
            24,
            22.5,
            30.8,
            27,
            21,
            18,
            10.5,
            9.75,
            17.5,
            11,
            10,
            5,
        ],
        "symptom2": [17.8, 30, 39, 35, 17.5, 17.5, 20, 19, 25, 9.5, 12.5, 25.5, 17, 5, 2, 9, 13],
        "state": [2] * 7 + [1] * 6 + [0] * 4,
    }
)
"""From the tests of ruleLearn."""


def public(path):
    """A table that isn't bundled, in the folder that the benchmarks take as --data."""
    if not os.environ.get("ROUGHSQL_DATA"):
        pytest.skip("ROUGHSQL_DATA doesn't name the folder of public tables")
    return Path(os.environ["ROUGHSQL_DATA"], path)
