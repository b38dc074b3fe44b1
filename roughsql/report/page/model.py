"""The page of a model."""

from collections.abc import Sequence

from roughsql.errors import listed
from roughsql.models.model import Model
from roughsql.models.tree.model import Tree
from roughsql.report.blocks import percent, plural, rows_text
from roughsql.report.page.findings import (
    UNTESTED,
    drivers_section,
    segments_section,
    summary,
    title,
    trust_section,
)
from roughsql.report.page.parts import Page, Points, Section, Text
from roughsql.report.page.phrases import Outcome
from roughsql.report.page.rules import rule_sections
from roughsql.sql.engines.dialect import Dialect

MOST_COLUMNS_NAMED = 60
NEARLY_PERFECT, NEARLY_ALL = 0.99, 0.9
"""A model this good, with this much of its importance in one column, may rest on a leak."""


def model_page(model: Model, dialect: Dialect, notes: Sequence[str] = ()) -> Page:
    found, labels, label = model.findings, len(model.labels), model.rated_label
    outcome = Outcome(model.decision, label, model.counts.rate(label))
    baseline = max(map(model.counts.share, model.labels), default=None)
    needed = [column.name for column in model.needed]
    sections, opening = [], _untested(model, outcome, baseline)
    if found:
        opening = [*_leak(model), *summary(found, outcome, baseline, labels)]
        sections += trust_section(found, outcome, baseline, labels)
        sections += drivers_section(found, outcome, labels, asked="label" in model.options)
        sql = model.findings_sql(dialect)
        sections += segments_section(found, outcome, [sql(*x.conditions) for x in found.segments])
    sections += rule_sections(model, outcome, dialect)
    needs = f"To predict, it needs: {listed(needed, MOST_COLUMNS_NAMED) or 'no column'}"
    sections.append(Section("notes", "Notes", [Points([needs, *notes])]))
    weight, size = model.options.get("weight"), plural(len(model.rules), "rule")
    facts = [
        rows_text(model.counts.rows) + (f", weighted by {weight}" if weight else ""),
        f"a {model.kind} of {size}",
        f"on {len(needed):,} of {plural(len(model.source_columns), 'column')}",
    ]
    ranked = [driver.column for driver in found.drivers] if found else needed
    return Page(
        title(model.decision, model.options.get("source"), ranked), facts, opening, sections
    )


def _untested(model: Model, outcome: Outcome, baseline: float | None) -> list[object]:
    """A whole tree, or one from the first release, has no held-out figures and no drivers."""
    warning = "Nor does it record which columns matter most."
    if isinstance(model, Tree) and model.accuracy is not None:
        warning += (
            f" It gets {percent(model.accuracy)} of its own rows right, against"
            f" {percent(baseline or 0)} for a guess, but may have learnt them by heart."
        )
    advice = "For those figures, run roughsql evaluate, or fit it again without --full."
    overall = [Text("", "lead", outcome.overall)] * (len(model.labels) <= 2)
    return [Text(f"{warning} {advice}", "warning", UNTESTED), *overall]


def _leak(model: Model) -> list[Text]:
    found = model.findings
    if not (found and found.quality and found.drivers):
        return []
    if found.quality.value < NEARLY_PERFECT or found.drivers[0].importance < NEARLY_ALL:
        return []
    warning = (
        f"{found.drivers[0].column} alone all but gives {model.decision} away. If it isn't known"
        " beforehand, this model predicts nothing: fit it again without that column."
    )
    return [Text(warning, "warning", "Possible leak.")]
