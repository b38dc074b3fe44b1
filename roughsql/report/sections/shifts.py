"""How the columns and the rules of new rows differ from those of the training rows."""

from collections.abc import Collection, Sequence

from roughsql.errors import listed
from roughsql.models.monitoring.alerts import LEAST_PSI
from roughsql.models.monitoring.columns import ColumnShift
from roughsql.models.monitoring.rules import RuleShift
from roughsql.models.monitoring.surprise import Difference
from roughsql.report.document import (
    Cell,
    Detail,
    Panel,
    Panels,
    Part,
    Phrase,
    Row,
    Scale,
    Section,
    Table,
    Text,
    When,
)
from roughsql.report.numbers import round_percent
from roughsql.report.phrases import Outcome, Wording
from roughsql.table.concepts.condition import ConditionSQL

COLUMNS_OPEN, MOST_GROUPS, MOST_RULES, RULES_ON_A_SCREEN = 2, 24, 10, 5
LARGE_PSI = 0.25
"""By custom, a stability index from here on is a large shift. It fills a column's bar."""


def columns_section(
    shifts: Sequence[ColumnShift], alerted: Collection[str | None], wording: Wording
) -> Section:
    known = [x for x in shifts if x.psi is not None]
    known.sort(key=lambda x: (x.column not in alerted, -(x.psi or 0)))
    moved = sum(x.column in alerted or (x.psi or 0) >= LEAST_PSI for x in known)
    panels, shown = [_panel(x, wording) for x in known], min(moved, COLUMNS_OPEN)
    how = (
        "Each bar is a share of the new rows, and its upright line that of the training rows. The"
        f" stability index (PSI) sums up the gaps: below {LEAST_PSI} a column is steady."
    )
    parts: list[Part] = [Detail([Text(how)]), Panels(panels[:shown], "PSI")]
    for name, some in (("Also moved", panels[shown:moved]), ("Steady", panels[moved:])):
        if some:
            parts.append(Detail([Panels(some, "PSI")], f"{name}: {listed(x.title for x in some)}"))
    return Section("columns", "How the columns moved", parts if panels else [])


def _panel(shift: ColumnShift, wording: Wording) -> Panel:
    groups = shift.groups()[:MOST_GROUPS]
    scale, rows = _scale([change for _, _, change in groups]), []
    for spread, group, change in groups:
        phrase = Phrase("", "", ["a value never seen before"])
        if group.condition and not group.condition.negated:
            phrase = wording.phrase(group.condition).alone()
        where = When([phrase, *map(wording.phrase, spread.within)])
        rows.append(Row([where, *_shares(change, scale)]))
    size = Scale(0, LARGE_PSI).bar(min(shift.psi or 0, LARGE_PSI), f"{shift.psi:.2f}")
    return Panel(shift.column, Table(["Where", "Share of rows", "Was"], rows), size)


def rules_section(
    shifts: Sequence[RuleShift], outcome: Outcome, wording: Wording, sql: ConditionSQL
) -> Section:
    def surprise(shift: RuleShift) -> float:
        rate = shift.rate(outcome.label)
        return max(shift.share.surprise, rate.surprise if rate else 0)

    shown = sorted(shifts, key=surprise, reverse=True)[:MOST_RULES]
    scale, rows = _scale([x.share for x in shown]), []
    for x in shown:
        tests, rates = x.rule.conditions, (x.observed(outcome.label), x.predicted(outcome.label))
        cells = [wording(*tests), *_shares(x.share, scale), *map(outcome.text, rates)]
        rows.append(Row(cells, sql(*tests), x.rule.id))
    headers = ["When", "Share of rows", "Was", outcome.event, "Predicted"]
    table = Table(headers, rows, RULES_ON_A_SCREEN)
    return Section("rules", "The rules that moved most", [table] if rows[1:] else [])


def _scale(changes: Sequence[Difference]) -> Scale:
    return Scale.of([share for x in changes for share in (x.expected, x.observed)])


def _shares(change: Difference, scale: Scale) -> list[Cell]:
    now, then = change.observed, change.expected
    return [scale.bar(now, round_percent(now), then), round_percent(then)]
