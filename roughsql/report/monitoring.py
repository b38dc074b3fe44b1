"""The result of `monitor`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from roughsql.models.model import Model
from roughsql.models.monitoring.alerts import Alert, Figures
from roughsql.models.monitoring.columns import ColumnShift
from roughsql.models.monitoring.rules import RuleShift
from roughsql.models.monitoring.verdict import quiet_range
from roughsql.models.monitoring.watch import Watch
from roughsql.report.alerts import alert_text, told_apart
from roughsql.report.blocks import Block, Grid, Paragraph, Report, percent, plural, rows_text
from roughsql.report.findings import quality_dict, quality_text, rate_text
from roughsql.report.page.parts import Page
from roughsql.report.verdict import advice, unchecked
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.condition import conjunction_text
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Quality

ALERTS_SHOWN, COLUMNS_SHOWN, RULES_SHOWN = 12, 15, 8


@dataclass(frozen=True, repr=False)
class Monitoring(Report):
    model: Model
    watch: Watch
    label: str | None
    """The label that rates speak of. None for a number."""
    by: str | None
    weight: str | None
    source: str | None
    dialect: str
    """That of the new rows, for the SQL on the page."""

    def to_dict(self) -> dict[str, Any]:
        found = self.model.findings
        periods = self.watch.periods.items()
        return {
            "verdict": self.watch.verdict.value,
            "advice": advice(self.model, self.watch),
            "unchecked": unchecked(self.model, self.watch),
            "decision": self.model.decision,
            "label": self.label,
            "by": self.by,
            "weight": self.weight,
            **self._figures(self.watch.overall),
            "expected_rate": self.model.counts.rate(self.label),
            "quiet_range": self._quiet_range and list(self._quiet_range),
            "expected_quality": found and found.quality and quality_dict(found.quality),
            "periods": [{"period": name, **self._figures(figures)} for name, figures in periods],
            "alerts": list(map(self._alert, self.watch.alerts)),
        }

    def _figures(self, figures: Figures) -> dict[str, Any]:
        quality = self._quality(figures)
        return {
            "rows": self._rows(figures.rows),
            "predicted_rate": figures.rules[0].predicted(self.label),
            "observed_rate": figures.rules[0].observed(self.label),
            "quality": quality and quality_dict(quality),
            "columns": list(map(self._column, figures.columns)),
            "rules": [
                {
                    "rule_id": x.rule.id,
                    "conditions": conjunction_text(x.rule.conditions),
                    "rows": self._rows(x.seen.rows),
                    "expected_share": x.share.expected,
                    "observed_share": x.share.observed,
                    "expected_rate": x.rule.counts.rate(self.label),
                    "predicted_rate": x.predicted(self.label),
                    "observed_rate": x.observed(self.label),
                }
                for x in figures.rules[1:]
            ],
        }

    def _column(self, shift: ColumnShift) -> dict[str, Any]:
        groups = [
            {
                "condition": group.text,
                "within": spread.within,
                "is_unseen": group.is_unseen,
                "expected_share": change.expected,
                "observed_share": change.observed,
            }
            for spread in shift.spreads
            for group, change in spread.changes()
            if spread.rows and (group.expected or group.observed)
        ]
        return {"column": shift.column, "psi": shift.psi, "unseen": shift.unseen, "groups": groups}

    def _alert(self, alert: Alert) -> dict[str, Any]:
        period = None if alert.period is None else self._period_names[alert.period]
        text = alert_text(alert, self.watch.examples.get(alert.column or "", ()))
        return {
            "kind": alert.what.value,
            "column": alert.column,
            "rule_id": alert.rule and alert.rule.id,
            "period": period,
            "expected": alert.change.expected,
            "observed": alert.change.observed,
            "message": text if period is None else f"{period}: {text}",
        }

    @cached_property
    def _period_names(self) -> list[str]:
        return list(self.watch.periods)

    def _rows(self, evidence: float) -> float:
        return whole(round(evidence * self.watch.weight, 6))

    @cached_property
    def _quiet_range(self) -> tuple[float, float] | None:
        return quiet_range(self.watch.overall.rules[0], self.label, self.watch.least)

    def _quality(self, figures: Figures) -> Quality | None:
        quality = figures.measured and figures.measured.quality
        return quality and replace(quality, rows=self._rows(quality.rows))

    def blocks(self) -> list[Block]:
        alerts, overall = self.watch.alerts, self.watch.overall
        rows = rows_text(self._rows(overall.rows)) + (f" by {self.weight}" if self.weight else "")
        count = plural(len(alerts), "alert") if alerts else "No alert"
        gaps = [f"- {line}" for line in unchecked(self.model, self.watch)]
        counted = f"{count} in {rows}, for the {self.model.kind} of {self.model.decision}."
        return [
            Paragraph([f"Verdict: {self.watch.verdict}. {advice(self.model, self.watch)}"], True),
            Paragraph([counted, *self._alert_lines()]),
            Paragraph(["Not checked:", *gaps] if gaps else []),
            Paragraph(self._outcome_lines()),
            *([self._periods_grid()] if self.watch.periods else []),
            *([self._columns_grid()] if overall.columns else []),
            *([self._rules_grid()] if len(overall.rules) > 2 else []),
        ]

    def _alert_lines(self) -> list[str]:
        """One line stands for all periods, or a seasonal column would crowd out every other."""
        alike: dict[object, list[dict[str, Any]]] = {}
        for alert in map(self._alert, self.watch.alerts):
            alike.setdefault((alert["kind"], alert["column"], alert["rule_id"]), []).append(alert)
        lines, left = [], len(self.watch.alerts)
        for first, *others in list(alike.values())[:ALERTS_SHOWN]:
            also = f" Also in {plural(len(others), 'other period')}." if others else ""
            lines.append(f"- {first['message']}{also}")
            left -= 1 + len(others)
        return [*lines, f"And {left:,} more: see --json."] if left else lines

    def _page(self) -> Page:
        from roughsql.report.page.monitoring import monitoring_page

        found = self.to_dict()
        found["rules"] = [found["rules"][x.rule.id - 1] for x in self._most_moved()]
        periods = replace(self._periods_grid(), title="") if self.watch.periods else None
        quality, dialect = self._quality(self.watch.overall), dialect_named(self.dialect)
        return monitoring_page(self.model, found, quality, periods, self.source, dialect)

    def _outcome_lines(self) -> list[str]:
        model, overall, label = self.model, self.watch.overall, self.label
        quality, rate = self._quality(overall), overall.rules[0].observed(label)
        predicted, usual = overall.rules[0].predicted(label) or 0.0, model.counts.rate(label)
        if quality is None or rate is None:
            now, then = told_apart(predicted, usual, label)
            return [f"The predicted {self._rate_name} is {now}, against {then} in training."]
        now, expected = told_apart(rate, predicted, label)
        lines = [
            f"The {self._rate_name} is {now}. The model predicts {expected} for these rows, and"
            f" training had {told_apart(usual, predicted, label)[0]}."
        ]
        if (quiet := self._quiet_range) and quiet != (0, 1) and quiet[0] <= rate <= quiet[1]:
            low, high = told_apart(*quiet, label)
            lines.append(f"Anything from {low} to {high} would raise no alert.")
        lines.append(f"On these rows: {quality_text(quality, label)}")
        if (found := model.findings) and found.quality:
            lines.append(f"Held out in training: {quality_text(found.quality, found.label)}")
        return lines

    @property
    def _rate_name(self) -> str:
        return "mean" if self.label is None else f"rate of {self.label}"

    def _rate_cells(self, shift: RuleShift) -> list[str]:
        """The observed rate, and the predicted."""
        rates = shift.observed(self.label), shift.predicted(self.label)
        return ["" if rate is None else rate_text(rate, self.label) for rate in rates]

    def _periods_grid(self) -> Grid:
        rows = []
        for place, (name, x) in enumerate(self.watch.periods.items()):
            alerts = sum(alert.period == place for alert in self.watch.alerts)
            others = [c for c in x.columns if c.column != self.by and c.psi is not None]
            most = max(others, key=lambda column: column.psi or 0, default=None)
            quality = x.measured and x.measured.quality
            is_known = quality and (quality.auc, quality.r2) != (None, None)
            rows.append(
                [
                    *(name, f"{self._rows(x.rows):,.0f}", str(alerts or "")),
                    *self._rate_cells(x.rules[0]),
                    f"{quality.value:.2f}" if quality and is_known else "",
                    f"{most.psi:.2f} {most.column}" if most else "",
                ]
            )
        metric = "R²" if self.model.is_numeric else "AUC"
        header = [
            self.by or "",
            "rows",
            "alerts",
            self._rate_name,
            "predicted",
            metric,
            "highest PSI",
        ]
        return _without_empty_columns(Grid(header, rows, "<>>>>><", "Periods"))

    def _columns_grid(self) -> Grid:
        shifts = sorted(self.watch.overall.columns, key=lambda x: 1 if x.psi is None else -x.psi)
        rows = [
            [
                x.column,
                "unknown" if x.psi is None else f"{x.psi:.2f}",
                percent(x.unseen) if x.unseen else "",
            ]
            for x in shifts[:COLUMNS_SHOWN]
        ]
        title = (
            "Columns" if len(rows) == len(shifts) else f"The {len(rows)} columns that moved most"
        )
        title += " (a PSI below 0.10 is stable)"
        return _without_empty_columns(Grid(["column", "PSI", "unseen"], rows, "<>>", title))

    def _most_moved(self) -> list[RuleShift]:
        def surprise(shift: RuleShift) -> float:
            rate = shift.rate(self.label)
            return max(shift.share.surprise, rate.surprise if rate else 0)

        return sorted(self.watch.overall.rules[1:], key=surprise, reverse=True)

    def _rules_grid(self) -> Grid:
        shifts, rows = self._most_moved(), []
        for x in shifts[:RULES_SHOWN]:
            shares = percent(x.share.observed), percent(x.share.expected)
            rows.append(
                [str(x.rule.id), *shares, *self._rate_cells(x), conjunction_text(x.rule.conditions)]
            )
        title = "Rules" if len(rows) == len(shifts) else f"The {len(rows)} rules that moved most"
        header = ["rule", "rows", "was", self._rate_name, "predicted", "when"]
        return _without_empty_columns(Grid(header, rows, ">>>>><", title))

    def __repr__(self) -> str:
        found = f"{self.watch.verdict}, {plural(len(self.watch.alerts), 'alert')}"
        return f"<Monitoring of {self.model.decision!r}: {found}>"


def _without_empty_columns(grid: Grid) -> Grid:
    kept = [k for k in range(len(grid.headers)) if any(row[k] for row in grid.rows)]
    header, *rows = ([row[k] for k in kept] for row in (grid.headers, *grid.rows))
    return Grid(header, rows, "".join(grid.align[k] for k in kept), grid.title)
