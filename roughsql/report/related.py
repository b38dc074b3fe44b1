"""What a report says of related tables: how many rows each matched, and what isn't cut off."""

from collections.abc import Sequence

from roughsql.io.sources.fields import Source
from roughsql.report.document import Note
from roughsql.report.numbers import plural, round_percent, series
from roughsql.table.related.checks import Match
from roughsql.table.related.source import Joined


def matches_of(source: Source) -> list[Match]:
    return list(source.matches) if isinstance(source, Joined) else []


def related_notes(matches: Sequence[Match]) -> list[str]:
    notes: list[str] = [*map(_matched, matches)]
    if lookups := [x.table for x in matches if x.events is None]:
        notes.append(
            f"Not cut off, for want of a time: {series(lookups)}. If a column there was filled in"
            " after the outcome, pass it to --exclude."
        )
    return notes


def size_notes(matches: Sequence[Match]) -> list[str]:
    return [
        f"Joining {x.table} makes at most {plural(x.joined_rows or 0, 'row')}, of"
        f" {plural(x.events, 'event')}."
        for x in matches
        if x.events is not None
    ]


def _matched(match: Match) -> str:
    share = f" ({round_percent(match.matched / match.rows)})" if match.rows else ""
    rows = f"{match.matched:,} of {plural(match.rows, 'row')}{share}"
    rows += f" of {match.parent}" if match.parent else ""
    what = "a match" if match.events is None else "an earlier event"
    text = f"{rows} have {what} in {match.table}."
    if match.matched or not match.rows:
        return text
    causes = "its keys" if match.events is None else "its keys, and --as-of"
    return Note.of(text, f"Nothing matched {match.table}, so check {causes}.", "No match.")
