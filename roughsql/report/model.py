"""What `fit` says of a model: how it does on new rows, what it rests on, and its rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from roughsql.errors import listed
from roughsql.models.model import Model
from roughsql.models.rules.model import RuleSet
from roughsql.models.scorecard.bands import bands_of
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.tree.model import Tree
from roughsql.report.base import Report
from roughsql.report.document import Document, Note, Part, Text
from roughsql.report.keys import drivers_list, quality_dict, segments_list
from roughsql.report.notes import POSSIBLE_LEAK, giveaway_notes, model_leak_notes, set_aside_notes
from roughsql.report.numbers import MOST_NAMES, percent, plural
from roughsql.report.phrases import Outcome, Wording
from roughsql.report.sections import findings, quality
from roughsql.report.sections.rules import mailable, rule_sections
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.findings import Driver, Findings
from roughsql.table.leaks import gives_label_away

FEW_ROWS = 5
"""Of two even labels, fewer rows than this all agree by chance at least once in eight."""
NEARLY_ALL = 0.9
"""A model with this much of its importance in one column rests on it."""


@dataclass(frozen=True, repr=False)
class ModelReport(Report):
    model: Model
    set_aside: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    tables: Sequence[str] = ()
    """The tables that `fit(into=…)` wrote."""
    dialect: str = "duckdb"
    """The dialect of `conditions_sql`, and of `export` by default: that of the model's store."""

    @property
    def decision(self) -> str:
        return self.model.decision

    @property
    def columns(self) -> list[str]:
        """The columns that prediction needs."""
        return [column.name for column in self.model.needed]

    def to_dict(self) -> dict[str, Any]:
        model, found = self.model, self.model.findings
        tree = model if isinstance(model, Tree) else None
        sql = model.findings_sql(dialect_named(self.dialect))
        return {
            "kind": model.kind,
            "method": model.method,
            "decision": model.decision,
            "rows": model.counts.rows,
            "columns": self.columns,
            "label": found and found.label,
            "quality": found and found.quality and quality_dict(found.quality),
            "evidence": found and found.quality and found.quality.evidence.value,
            "drivers": drivers_list(found, sql) if found else [],
            "segments": segments_list(found, sql) if found else [],
            "levels": [x.column for x in tree.levels] if tree and tree.levels else self.columns,
            "rules": len(model.rules),
            "nodes": tree and len(tree.nodes),
            "depth": tree and max(leaf.depth for leaf in tree.leaves),
            "accuracy": tree and tree.accuracy,
            "baseline": Outcome.of(model).baseline,
            **(_lending(model) if isinstance(model, Scorecard) else {}),
            "set_aside": dict(self.set_aside),
            "tables": list(self.tables),
        }

    def document(self) -> Document:
        model, dialect = self.model, dialect_named(self.dialect)
        outcome, wording = Outcome.of(model), Wording.of(model)
        found = model.findings or Findings(outcome.label, outcome.usual, None)
        write = model.findings_sql(dialect)
        sql = [write(*segment.conditions) for segment in found.segments]
        sections = [
            quality.trust_section(found.quality, outcome),
            findings.drivers_section(found, outcome, wording),
            findings.segments_section(found, outcome, wording, sql),
        ]
        sections[1:] = [section.in_detail() for section in sections[1:] if section.parts]
        ranked = [driver.column for driver in found.drivers] or self.columns
        return Document(
            findings.title(model.decision, model.options.get("source"), ranked),
            self._summary(found, outcome, wording),
            [*sections, *rule_sections(model, outcome, dialect)],
            [
                *self._leak(found, outcome),
                *_memorized(model),
                *self._advice(),
                *set_aside_notes(self.set_aside),
                *self.notes,
            ],
        )

    def _summary(self, found: Findings, outcome: Outcome, wording: Wording) -> list[Part]:
        model, weight = self.model, self.model.options.get("weight")
        about = (
            f"A {model.noun} of {plural(len(model.rules), 'rule')} for {model.decision}, on"
            f" {len(self.columns):,} of {plural(len(model.source_columns), 'column')}"
            f"{f', weighted by {weight}' if weight else ''}."
        )
        action = quality.use_of(found.quality, outcome)
        parts = findings.summary(found, outcome, wording, model.counts.rows, about, action)
        if isinstance(model, Tree) and model.accuracy is not None and not found.quality:
            own = (
                f"It gets {percent(model.accuracy)} of its own rows right, against"
                f" {percent(outcome.baseline or 0)} for a guess, but may have learnt them by heart."
            )
            parts.append(Text(own))
        return parts

    def _leak(self, found: Findings, outcome: Outcome) -> list[str]:
        """From the stored figures alone, unless `fit` has already named a leak in the notes."""
        is_named = any(note.startswith(POSSIBLE_LEAK) for note in self.notes)
        if is_named or not (found.quality and found.quality.signal):
            return []
        rests_on = [x.column for x in found.drivers if x.importance >= NEARLY_ALL]
        giveaways = [x.column for x in found.drivers if _gives_away(x, self.model)]
        notes = model_leak_notes(rests_on, found.quality, outcome)
        return notes or giveaway_notes(giveaways, outcome.decision)

    def _advice(self) -> list[str]:
        model = self.model
        lines = [f"Prediction needs: {listed(self.columns, MOST_NAMES) or 'no column'}"]
        if not model.findings:
            lines.append("For new rows, run roughsql evaluate, or fit it again without --full.")
        if (shown := len(mailable(model))) < len(model.rules):
            lines.append(f"Only the first {shown:,} of {len(model.rules):,} rules are on the page.")
        return [*lines, "roughsql rules lists every rule, and with --output writes them to a file."]

    def __repr__(self) -> str:
        rules, kind = plural(len(self.model.rules), "rule"), self.model.noun.capitalize()
        return f"<{kind} for {self.decision!r}: {rules} on {listed(self.columns) or 'no column'}>"


def _memorized(model: Model) -> list[str]:
    """Minimal rules explain every row, so on a noisy table most of them explain only the noise."""
    if not isinstance(model, RuleSet) or not model.findings or not model.rules:
        return []
    caution = "The rules hold on the rows that they were learnt from, which are too few to test."
    if (held_out := model.findings.quality) and held_out.accuracy is not None:
        caution = (
            "The rules describe the rows that they were learnt from, noise included. Of held-out"
            f" rows they got {percent(held_out.accuracy)} right."
        )
    few = sum(rule.counts.rows < FEW_ROWS * model.unit_weight for rule in model.rules)
    if not (few and held_out):
        return [Note.of(caution)]
    caution += f" {few:,} of the rules rest on under {FEW_ROWS} rows, and may only memorize those."
    return [Note.of(caution, "For fewer and sturdier rules, pass --min-rows, or fit a tree.")]


def _lending(model: Scorecard) -> dict[str, Any]:
    card = model.card
    return {
        "points": card.scale and card.scale._asdict(),
        "bands": [band._asdict() for band in bands_of(model)],
        "folds": card.folds,
        "folds_entered": {name: card.entered.get(name, 0) for name in card.columns if card.folds},
    }


def _gives_away(driver: Driver, model: Model) -> bool:
    """A group stores one rate, which gives the rows of every label only if there are two."""
    one_row = model.unit_weight * model.design_effect
    groups = [(x.rows / one_row, x.rate) for x in driver.groups]
    by_label = [{0: rows * (1 - rate), 1: rows * rate} for rows, rate in groups]
    return len(model.labels) == 2 and gives_label_away(by_label)
