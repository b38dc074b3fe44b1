"""The result of `monitor`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from roughsql.errors import listed
from roughsql.models.model import Model
from roughsql.models.monitoring import alerts
from roughsql.models.monitoring.columns import ColumnShift
from roughsql.models.monitoring.verdict import Verdict, quiet_range
from roughsql.models.monitoring.watch import Watch
from roughsql.report.alerts import alert_text
from roughsql.report.base import Report
from roughsql.report.document import (
    Detail,
    Document,
    Figure,
    Figures,
    Part,
    Plots,
    Points,
    Row,
    Section,
    Table,
    Text,
    Words,
)
from roughsql.report.keys import quality_dict
from roughsql.report.numbers import (
    amount,
    figure,
    percent,
    plural,
    rows_figure,
    rows_text,
    told_apart,
)
from roughsql.report.phrases import Outcome, Wording
from roughsql.report.sections.plots import trend
from roughsql.report.sections.quality import METRICS, curves, score
from roughsql.report.sections.shifts import columns_section, rules_section
from roughsql.report.verdict import MEANINGS, advice, cause, unchecked
from roughsql.sql.engines.registry import dialect_named
from roughsql.table.concepts.condition import conjunction_text
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.findings import Quality

ALERTS_OPEN = 8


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
            "cause": cause(self.model, self.watch),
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

    def _figures(self, figures: alerts.PeriodFigures) -> dict[str, Any]:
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
                "condition": group.condition.text
                if group.condition
                else f"{shift.column} has no branch",
                "within": conjunction_text(spread.within) if spread.within else None,
                "is_unseen": group.is_unseen,
                "expected_share": change.expected,
                "observed_share": change.observed,
            }
            for spread, group, change in shift.groups()
        ]
        return {"column": shift.column, "psi": shift.psi, "unseen": shift.unseen, "groups": groups}

    def _alert(self, alert: alerts.Alert) -> dict[str, Any]:
        period = None if alert.period is None else self._period_names[alert.period]
        text = alert_text(alert, self._wording, self.watch.examples.get(alert.column or "", ()))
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

    @cached_property
    def _wording(self) -> Wording:
        return Wording.of(self.model)

    def _rows(self, evidence: float) -> float:
        return whole(round(evidence * self.watch.weight, 6))

    @cached_property
    def _quiet_range(self) -> tuple[float, float] | None:
        return quiet_range(self.watch.overall.rules[0], self.label, self.watch.least)

    def _quality(self, figures: alerts.PeriodFigures) -> Quality | None:
        quality = figures.measured and figures.measured.quality
        return quality and replace(quality, rows=self._rows(quality.rows))

    def document(self) -> Document:
        model, watch, outcome = self.model, self.watch, Outcome.of(self.model, self.label)
        sql, gaps = model.condition_sql(dialect_named(self.dialect)), unchecked(model, watch)
        rows = rows_text(self._rows(watch.overall.rows)) + f" by {self.weight}" * bool(self.weight)
        about = (
            f"{plural(len(watch.alerts), 'alert') if watch.alerts else 'No alert'} in {rows}, for a"
            f" {model.noun} of {model.decision} that learnt from {rows_text(model.counts.rows)}."
        )
        role = "lead" if watch.verdict is Verdict.HOLDS else "warning"
        summary: list[Part] = [
            Text(MEANINGS[watch.verdict], role, f"Verdict: {watch.verdict}."),
            Text(about, "note"),
            self._rates(outcome),
            *(Text(x, "lead", "Likely cause:") for x in [cause(model, watch)] if x),
            Text(advice(model, watch), "lead", "What to do:"),
        ]
        if (found := model.findings) and found.quality and not found.quality.signal:
            doubt = "When it was tested, the model didn't clearly beat a guess."
            summary.insert(1, Text(doubt, "warning", "Don't rely on its scores."))
        alerted = {alert.column for alert in watch.alerts}
        sections = [
            self._alerts(),
            Section("unchecked", "Not checked", [Points(gaps)] if gaps else []),
            Section("trust", "How it does now", self._trust(outcome)),
            Section("periods", "By period", self._periods(outcome)),
            columns_section(watch.overall.columns, alerted, self._wording),
            rules_section(watch.overall.rules[1:], outcome, self._wording, sql),
        ]
        if not any(alert.rule for alert in watch.alerts) and sections[-1].parts:
            sections[-1] = sections[-1].in_detail()
        where = f" in {self.source}" if self.source else ""
        return Document(f"Does the model of {model.decision} still hold{where}?", summary, sections)

    def _rates(self, outcome: Outcome) -> Text:
        everyone, is_share = self.watch.overall.rules[0], self.label is not None
        rate, predicted = everyone.observed(self.label), everyone.predicted(self.label) or 0.0
        now, expected, usual = (figure(x or 0, is_share) for x in (rate, predicted, outcome.usual))
        if rate is None:
            head = f"The model expects that in {outcome.stated(expected, 'these rows')}"
            return Text(f"Training had {usual}.", "lead", head)
        if is_off := self.watch.verdict is Verdict.REFIT:
            now, expected = told_apart(rate, predicted, is_share)
        text = f"The model predicted {expected}, and training had {usual}."
        if not is_off and (quiet := self._quiet_range) and quiet != (0, 1):
            text += (
                f" Anything from {' to '.join(told_apart(*quiet, is_share))} would raise no alert."
            )
        return Text(text, "lead", f"In {outcome.stated(now, 'these rows')}")

    def _alerts(self) -> Section:
        """One that recurs in other periods is folded away, so as not to crowd out the others."""
        alike: dict[object, list[str]] = {}
        for x in self.watch.alerts:
            alike.setdefault(x.subject, []).append(self._alert(x)["message"])
        shown = [first for first, *_ in alike.values()][:ALERTS_OPEN]
        rest = [message for some in alike.values() for message in some if message not in shown]
        parts: list[Part] = [
            Detail([Text("An alert is a change that is large, and beyond chance.")])
        ]
        parts += [
            Points(shown),
            *[Detail([Points(rest)], plural(len(rest), "more alert"))] * bool(rest),
        ]
        return Section("alerts", "Alerts", parts if shown else [])

    def _trust(self, outcome: Outcome) -> list[Part]:
        if (now := self._quality(self.watch.overall)) is None:
            return []
        then, figures = self.model.findings and self.model.findings.quality, []
        for name, key, text in (
            (METRICS[now.metric], now.metric, score),
            ("Average error", "mae", lambda x: amount(x.mae)),
            ("Predicted right", "accuracy", lambda x: percent(x.accuracy)),
        ):
            if getattr(now, key) is not None:
                was = f"Was {text(then)} when tested" if then else "Not tested before"
                figures.append(Figure(name, text(now), was))
        return [Figures(figures), Detail(curves(now, outcome))]

    def _periods(self, outcome: Outcome) -> list[Part]:
        metric, by = "r2" if self.model.is_numeric else "auc", self.by or ""
        rows, gaps, scores = [], {}, {}
        for place, (name, x) in enumerate(self.watch.periods.items()):
            own = [alert for alert in self.watch.alerts if alert.period == place]
            moved = dict.fromkeys(
                y.column for y in own if y.column and y.column != outcome.decision
            )
            rate, predicted = x.rules[0].observed(self.label), x.rules[0].predicted(self.label)
            if rate is not None and predicted is not None:
                gaps[name] = rate - predicted
            if (quality := self._quality(x)) and getattr(quality, metric) is not None:
                scores[name] = quality.value
            cells = [name, rows_figure(self._rows(x.rows)), *map(outcome.text, (rate, predicted))]
            cells += [f"{scores[name]:.2f}" if name in scores else "", str(len(own) or "")]
            rows.append(Row([*cells, listed(moved, 2)]))
        plots = []
        if len(gaps) > 1:
            caption = "On the dashed line, the model predicted just what happened."
            plots.append(trend("Actual minus predicted", caption, by, gaps, 0, bool(self.label)))
        if len(scores) > 1 and (found := self.model.findings) and found.quality:
            caption = "The dashed line is what it was when tested."
            plots.append(trend(METRICS[metric], caption, by, scores, found.quality.value, False))
        headers = [Words(by), "Rows", outcome.event, "Predicted", METRICS[metric], "Alerts"]
        table = Table([*headers, Words("Shifted")], rows)
        return [Detail([Plots(plots)] if plots else []), table] if rows else []

    def __repr__(self) -> str:
        found = f"{self.watch.verdict}, {plural(len(self.watch.alerts), 'alert')}"
        return f"<Monitoring of {self.model.decision!r}: {found}>"
