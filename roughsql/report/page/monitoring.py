"""The page of `monitor`: new rows, beside those that a model learnt from."""

from collections.abc import Mapping, Sequence
from typing import Any

from roughsql.models.model import Model
from roughsql.models.monitoring.alerts import LEAST_PSI
from roughsql.models.monitoring.verdict import Verdict
from roughsql.report.alerts import told_apart
from roughsql.report.blocks import Grid, amount, percent, plural, rows_text
from roughsql.report.drivers import round_percent
from roughsql.report.page.parts import (
    Axis,
    Chart,
    Figure,
    Figures,
    Folded,
    Page,
    Panel,
    Phrase,
    Plot,
    Plots,
    Points,
    Row,
    Scale,
    Section,
    Text,
)
from roughsql.report.page.phrases import Outcome, phrases
from roughsql.report.page.trust import AUC, R2, axis, curves, rate_axis, score
from roughsql.sql.engines.dialect import Dialect
from roughsql.table.concepts.findings import Quality

Json = Mapping[str, Any]
ALERTS_OPEN, COLUMNS_OPEN, MOST_RULES, MOST_GROUPS = 8, 2, 10, 24
LARGE_PSI = 0.25
"""By custom, a stability index from here on is a large shift. It fills a column's bar."""


def monitoring_page(
    model: Model,
    found: Json,
    quality: Quality | None,
    periods: Grid | None,
    source: str | None,
    dialect: Dialect,
) -> Page:
    """`found` is the report's JSON, and `quality` that on the new rows."""
    outcome = Outcome(model.decision, found["label"], found["expected_rate"])
    sections = [Section("trust", "How it does now", _quality(model, found, quality, outcome))]
    if periods:
        sections.append(Section("periods", "By period", [*_trend(found, outcome), periods]))
    if found["columns"]:
        sections.append(Section("columns", "How the columns moved", _columns(found)))
    if len(found["rules"]) > 1:
        rules = _rules(model, found["rules"], outcome, dialect)
        sections.append(Section("rules", "How the rules moved", rules))
    facts = [
        f"{rows_text(found['rows'])} to check",
        f"a {model.kind} learnt from {rows_text(model.counts.rows)}",
    ]
    title = f"Does the model of {model.decision} still hold{f' in {source}' if source else ''}?"
    gaps = [Text(line, "note", "Not checked.") for line in found["unchecked"]]
    return Page(title, facts, [*_verdict(found), *_alerts(found["alerts"]), *gaps], sections)


def _verdict(found: Json) -> list[Text]:
    verdict = Verdict(found["verdict"])
    role = "lead" if verdict is Verdict.HOLDS else "warning"
    return [Text(found["advice"], role, f"Verdict: {verdict}.")]


def _alerts(alerts: Sequence[Json]) -> list[object]:
    """An alert that recurs in other periods is folded away, so as not to crowd out the others."""
    if not alerts:
        return []
    meaning = "An alert is a change that is large, and beyond chance."
    count = Text(meaning, "", f"{plural(len(alerts), 'alert')}.")
    first: dict[object, str] = {}
    for x in alerts:
        first.setdefault((x["kind"], x["column"], x["rule_id"]), x["message"])
    shown = list(first.values())[:ALERTS_OPEN]
    rest = [x["message"] for x in alerts if x["message"] not in shown]
    return [count, Points(shown), *[Folded(f"{len(rest):,} more", [Points(rest)])] * bool(rest)]


def _quality(model: Model, found: Json, now: Quality | None, outcome: Outcome) -> list[object]:
    if now is None or found["observed_rate"] is None:
        return [Text(f"These rows have no {model.decision}, so its predictions can't be checked.")]
    then = model.findings and model.findings.quality
    rate, predicted = told_apart(found["observed_rate"], found["predicted_rate"], outcome.label)
    figures = [Figure(outcome.event, rate, f"The model predicts {predicted}")]
    for name, key, text in (
        ("Right on", "accuracy", percent),
        (AUC, "auc", score),
        (R2, "r2", score),
        ("Average error", "mae", amount),
    ):
        if (value := getattr(now, key)) is not None:
            before = getattr(then, key, None)
            was = "Not tested before" if before is None else f"Was {text(before)} when tested"
            figures.append(Figure(name, text(value), was))
    return [Figures(figures), *curves(now, outcome)]


def _trend(found: Json, outcome: Outcome) -> list[Plots]:
    known = [x for x in found["periods"] if x["observed_rate"] is not None]
    if len(known) < 2:
        return []
    places = [(k + 0.5) / len(known) for k in range(len(known))]
    named = sorted({0, len(known) // 2, len(known) - 1})
    across = Axis(found["by"], [(places[k], known[k]["period"][:12]) for k in named])

    def plot(title: str, values: list[float], then: float, up: tuple[Axis, Scale]) -> Plot:
        points = list(zip(places, map(up[1].place, values), strict=True))
        caption = "The dashed line is what it was in training."
        return Plot(title, caption, across, up[0], points, (up[1].place(then),) * 2)

    rates = [x["observed_rate"] for x in known]
    up = rate_axis("", [outcome.usual, *rates], outcome)
    plots = [plot(outcome.event, rates, outcome.usual, up)]
    if then := found["expected_quality"]:
        scores = [x["quality"] and x["quality"][then["metric"]] for x in known]
        if None not in scores:
            title, guess = (R2, 0) if outcome.label is None else (AUC, 0.5)
            up = axis("", [guess, 1, then["value"], *scores], "{:.2g}".format)
            plots.append(plot(title, scores, then["value"], up))
    return [Plots(plots)]


def _columns(found: Json) -> list[object]:
    named = {alert["column"] for alert in found["alerts"]}
    shifts = [x for x in found["columns"] if x["psi"] is not None]
    shifts.sort(key=lambda x: (x["column"] not in named, -x["psi"]))
    panels = list(map(_column, shifts))
    moved = max(COLUMNS_OPEN, sum(x["psi"] >= LEAST_PSI or x["column"] in named for x in shifts))
    steady = panels[moved:]
    text = (
        "Each bar is a share of the new rows, and its upright line that of the training rows. The"
        f" stability index (PSI) sums up the gaps: below {LEAST_PSI} a column is steady."
    )
    more = [Folded(f"{plural(len(steady), 'more steady column')}", steady)] * bool(steady)
    return [Text(text), *panels[:moved], *more]


def _column(shift: Json) -> Panel:
    groups = shift["groups"][:MOST_GROUPS]
    scale = Scale.of([x[key] for x in groups for key in ("expected_share", "observed_share")])
    rows = [
        Row(
            [Phrase("", _group_text(shift["column"], x))],
            _share_cells(x, scale),
        )
        for x in groups
    ]
    size = Scale(0, LARGE_PSI).bar(min(shift["psi"], LARGE_PSI), f"PSI {shift['psi']:.2f}")
    unseen = [f"{percent(shift['unseen'])} of the rows have a new value."] * bool(shift["unseen"])
    return Panel(shift["column"], size, unseen, Chart(["Where", "Share of rows", "Was"], rows))


def _group_text(column: str, group: Json) -> str:
    is_new = group["is_unseen"] and group["condition"] != f"{column} is missing"
    text = "a value never seen before" if is_new else group["condition"]
    return f"{text}, where {group['within']}" if group["within"] else text


def _share_cells(x: Json, scale: Scale) -> list[Any]:
    now, then = x["observed_share"], x["expected_share"]
    return [scale.bar(now, round_percent(now), then), round_percent(then)]


def _rules(
    model: Model, shifts: Sequence[Json], outcome: Outcome, dialect: Dialect
) -> list[object]:
    """`shifts` start with the rule that moved most."""
    shown, sql = shifts[:MOST_RULES], model.condition_sql(dialect)
    scale = Scale.of([x[key] for x in shown for key in ("expected_share", "observed_share")])
    has_rates, rows = any(x["observed_rate"] is not None for x in shown), []
    for x in shown:
        tests = model.rules[x["rule_id"] - 1].conditions
        rates = (x["observed_rate"], x["predicted_rate"]) if has_rates else ()
        cells = [*_share_cells(x, scale), *("" if r is None else outcome.text(r) for r in rates)]
        rows.append(Row(phrases(tests), cells, sql(*tests), x["rule_id"]))
    headers = ["When", "Share of rows", "Was", *[outcome.event, "Predicted"] * has_rates]
    which = "The rules" if len(shown) == len(shifts) else f"{len(shown)} of {len(shifts):,} rules"
    return [Text(f"{which}, from the one that moved most."), Chart(headers, rows)]
