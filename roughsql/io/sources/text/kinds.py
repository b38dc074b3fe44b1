"""Decides the kind and the form of a column of text from its distinct cells."""

import re
from collections.abc import Collection
from dataclasses import replace

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.dates import judge_dates, judge_times
from roughsql.io.sources.text.judgement import CellNote, Hints, Judgement
from roughsql.io.sources.text.months import judge_months
from roughsql.io.sources.text.numbers import judge_numbers
from roughsql.io.sources.text.shapes import NOT_AVAILABLE, ORDERED, either, whole_cell

MOST_WORDS = 20
"""A column with more different words than this is text, whatever numbers stand among them."""
VALUES_PER_WORD = 4
"""With fewer different values for each word, as in 2, 4 and more, all of them are just labels."""
MANY_VALUES = 10
"""More different values than this are no set of labels, so they may have half as many words."""
TRUTHS = (
    *(("false", "true"), ("f", "t"), ("no", "yes"), ("n", "y")),
    *(("falsch", "wahr"), ("nein", "ja"), ("faux", "vrai"), ("non", "oui"), ("falso", "verdadero")),
)
"""Each pair is false, then true."""


def judge(cells: Collection[str], hints: Hints) -> Judgement:
    """`cells` are without the table's own missing marks."""
    gaps, values = _without_gaps(cells)
    words, ordered = 0, re.compile(whole_cell(ORDERED))
    for cell in values:
        words += not ordered.fullmatch(cell)
        if words > max(MOST_WORDS, len(values) // 2) and not hints.date_format:
            return Judgement(Kind.NOMINAL)
    found = _best(values, hints)
    fitting, words = len(values) - len(found.strays), len(found.strays)
    if found.kind is Kind.NOMINAL and not words:
        return replace(found, settled=None)
    is_ordered = fitting >= words * (2 if fitting > MANY_VALUES else VALUES_PER_WORD)
    if found.kind is Kind.NOMINAL or not (fitting and is_ordered) or words > MOST_WORDS:
        return _as_text(cells, found, fitting)

    form, note = replace(found.form, missing=gaps), found.note
    if words and found.kind is Kind.NUMBER:
        form = replace(form, words=found.strays)
        text = "{cell} is not a number like the rest of {name}, so it counts as a value of its own."
        note = note or CellNote(found.strays[0], text)
    elif words:
        form = replace(form, missing=(*gaps, *found.strays))
        text = f"{{cell}} is not a {found.kind} like the rest of {{name}}, so it counts as missing."
        note = CellNote(found.strays[0], text)
    return replace(found, form=form, note=note)


def judge_as(kind: Kind, cells: Collection[str], hints: Hints) -> Judgement:
    """How new cells spell a kind that is settled. The strays are those that can't be read."""
    trained = hints.trained or Form()
    gaps, values = _without_gaps(set(cells) - {*trained.missing, *trained.words})
    if kind is Kind.NUMBER:
        found = judge_numbers(values, hints)
    else:
        found = judge_times(values) if kind is Kind.TIME else judge_dates(values, hints)
    form = replace(found.form, missing=(*trained.missing, *gaps), words=trained.words)
    if found.kind is Kind.NOMINAL:  # Here 007 is a number.
        found = replace(found, note=None)
    return replace(found, kind=kind, form=form)


def _without_gaps(cells: Collection[str]) -> tuple[tuple[str, ...], list[str]]:
    """The cells that are missing in an ordered column, and the others."""
    gaps = {cell for cell in cells if cell.strip().upper() in ("", *NOT_AVAILABLE)}
    return tuple(sorted(gaps)), [cell for cell in cells if cell not in gaps]


def _best(values: Collection[str], hints: Hints) -> Judgement:
    """The ordered kind with the fewest strays. A given format of dates wins, even for 20240102."""
    if hints.date_format:
        dates = judge_dates(values, hints)
        if dates.form.dates and not dates.strays:
            return dates
    found = judge_numbers(values, hints)
    if found.strays:
        dates = judge_dates(values, replace(hints, date_format=""))
        found = min(found, dates, judge_times(values), key=lambda verdict: len(verdict.strays))
    return judge_months(values, hints, found)


def _as_text(cells: Collection[str], found: Judgement, fitting: int) -> Judgement:
    """A nominal column. While it has few cells, further ones may yet make it ordered."""
    spelled = {cell.lower(): cell for cell in cells if cell.strip()}
    truths = (tuple(map(spelled.__getitem__, t)) for t in TRUTHS if set(t) == set(spelled))
    words = len(found.strays)
    is_open = found.kind is not Kind.NOMINAL and words <= (MOST_WORDS if fitting else 1)
    note = None
    if fitting > words and found.kind is not Kind.NOMINAL:
        text = f"{{cell}} is not a {found.kind} like most of {{name}}, so that column is text."
        is_stray = fitting > MANY_VALUES or not re.search("[0-9]", found.strays[0])
        note = CellNote(found.strays[0], text) if is_stray else None
    return Judgement(
        Kind.NOMINAL,
        Form(truths=next(truths, ())),
        settled=either(*map(re.escape, cells)) if is_open else None,
        note=note,
    )
