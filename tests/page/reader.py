"""Reads a condition's words as a person would, knowing nothing of how they were written."""

import re
from datetime import date

QUOTED = "“(.*?)”"


def number(text):
    return float(text.replace(",", "").replace("−", "-"))


def holds(words, row, known=()):
    """`known` are the values that training had."""
    column, _, rest = words.partition(" is ")
    value, names = row[column], re.findall(QUOTED, rest)
    places = iter(range(len(names)))
    rest = re.sub(QUOTED, lambda _: f"#{next(places)}", rest)
    if rest in ("anything", "not missing", "nothing"):
        return rest == "anything" or (rest == "not missing" and value is not None)
    if but := re.fullmatch("(missing or )?any (known )?value but (.*)", rest):
        if value is None:
            return bool(but[1])
        return (value in known or not but[2]) and not _any(but[3], names, value)
    return _any(rest, names, value)


def _any(alternatives, names, value):
    for one in re.split(", or |, | or (?!more|later)", alternatives):
        if one == "missing" or value is None:
            if one == "missing" and value is None:
                return True
        elif isinstance(value, str):
            if value == (names[int(one[1:])] if one.startswith("#") else one):
                return True
        elif _within(one, value):
            return True
    return False


def _within(words, value):
    read = date.fromisoformat if isinstance(value, date) else number
    for pattern, test in {
        "(?:over|after) (.*) and up to (.*)": lambda low, high: low < value <= high,
        "(?:over|after) (.*)": lambda low: low < value,
        "up to (.*)": lambda high: value <= high,
        "(.*) or (?:more|later)": lambda low: low <= value,
        "(.*) to (.*)": lambda low, high: low <= value <= high,
        "(.*)": lambda only: value == only,
    }.items():
        if found := re.fullmatch(pattern, words):
            return test(*map(read, found.groups()))
