"""What `fit` says of a model: how it does on new rows, what it rests on, and its rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from roughsql.errors import listed
from roughsql.models.model import Model
from roughsql.models.tree.model import Tree
from roughsql.report.blocks import Block, Paragraph, Report, percent, plural, rows_text
from roughsql.report.findings import WEAK, drivers_list, quality_dict, quality_text, segments_list
from roughsql.report.page.parts import Page
from roughsql.report.reduction import MOST_NAMES, set_aside_lines
from roughsql.report.rules import rule_blocks, shown_label
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.findings import Evidence

RULES_SHOWN = 15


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
            "baseline": _baseline(model),
            "set_aside": dict(self.set_aside),
            "tables": list(self.tables),
        }

    def blocks(self) -> list[Block]:
        model = self.model
        size = f"{plural(len(model.rules), 'rule')} for {self.decision}"
        size = size if isinstance(model, Tree) else f"A {model.kind} of {size}"
        ids, title = self._shown()
        return [
            Paragraph([f"{size}, from {rows_text(model.counts.rows)}."], True),
            Paragraph([*self._trust(), self._needs()]),
            *rule_blocks(model, ids, title=title),
            Paragraph([*set_aside_lines(self.set_aside), *self.notes]),
        ]

    def _page(self) -> Page:
        from roughsql.report.page.model import model_page

        notes = [*set_aside_lines(self.set_aside), *self.notes]
        return model_page(self.model, dialect_named(self.dialect), notes)

    def _trust(self) -> list[str]:
        """Held-out figures come before any from the training rows."""
        model, found, lines = self.model, self.model.findings, []
        if found and found.quality:
            lines.append(f"On new rows: {quality_text(found.quality, found.label)}")
            if found.quality.evidence is Evidence.WEAK:
                lines.append(f"Could be chance. {WEAK}")
            if found.quality.evidence is Evidence.NONE:
                lines.append("No signal found: that is no better than a guess.")
        elif found:
            lines.append("There are too few rows to tell how it does on new ones.")
        guess = f"he commonest label alone gets {percent(_baseline(model) or 0)}."
        if isinstance(model, Tree) and model.accuracy is not None:
            lines.append(f"Right on {percent(model.accuracy)} of these rows; t{guess}")
            lines[-1] += "" if found else " For new rows, see roughsql evaluate."
        elif not model.is_numeric:
            lines.append(f"T{guess}")
        return lines

    def _needs(self) -> str:
        model = self.model
        if not self.columns:
            same = "the mean" if model.is_numeric else "the commonest label"
            return f"No split does better than chance, so every row gets {same}."
        shares = {x.column: x.importance for x in model.findings.drivers} if model.findings else {}
        if not set(self.columns) <= set(shares):
            return f"Prediction needs: {listed(self.columns, MOST_NAMES)}"
        names = [f"{x} ({share:.0%})" for x, share in shares.items() if x in self.columns]
        return f"Prediction needs, by importance: {listed(names, MOST_NAMES)}"

    def _shown(self) -> tuple[list[int], str]:
        """A tree that ranks rows shows its highest rules, which its strongest seldom are."""
        model, label, most = self.model, shown_label(self.model), RULES_SHOWN
        rules, which = list(model.rules), f"The {most} strongest rules"
        if not isinstance(model, Tree):
            which = f"The first {most} rules"
        elif label is not None or model.is_numeric:
            rules.sort(key=lambda rule: -rule.counts.rate(label))
            which = f"The {most} rules with the highest {f'rate of {label}' if label else 'mean'}"
        return [rule.id for rule in rules[:most]], which if len(rules) > most else "Rules"

    def __repr__(self) -> str:
        rules, kind = plural(len(self.model.rules), "rule"), self.model.kind.capitalize()
        return f"<{kind} for {self.decision!r}: {rules} on {listed(self.columns) or 'no column'}>"


def _baseline(model: Model) -> float | None:
    return max(map(model.counts.share, model.counts.by_label), default=None)
