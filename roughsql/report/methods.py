"""What a report says of a method's answer: why the search ended, and what it proved.

A claim that holds only on the bins says so in the sentence that makes it.
"""

from dataclasses import dataclass, field
from typing import Any

from roughsql.errors import listed
from roughsql.options import Comparing
from roughsql.report.document import Note
from roughsql.report.notes import identifier_notes
from roughsql.report.numbers import plural
from roughsql.rough.costs import Costs
from roughsql.rough.method import Task
from roughsql.rough.neighborhood_search.method import Fuzzy, MaxNrs, Nmcbrs, Nrs, TestCost, VpNrs
from roughsql.rough.relations.base import RowRelation
from roughsql.rough.relations.dominance import Dominance
from roughsql.rough.relations.matching import Tolerance
from roughsql.rough.relations.method import Related
from roughsql.rough.selection import (
    Bound,
    ExactSelection,
    GreedySelection,
    NeighborhoodSelection,
    Objective,
    RelationSelection,
    Selection,
)

ON_BINS = " on these bins"
SEARCH_LONGER = "To search longer, raise --time-limit."
BETTER: dict[Objective, str] = {
    "size": "has fewer columns",
    "granules": "has fewer granules",
    "cost": "costs less",
}
MEANINGS = {
    VpNrs: "is certain when at least the share β of its neighborhood has its label",
    MaxNrs: "counts as certain when no other label outnumbers its own nearby",
    Nmcbrs: "is certain when a largest block of mutual neighbours through it is pure",
}
RELATIONS = {
    "tolerance": "Under tolerance a missing value, or *, matches any other.",
    "characteristic": "Under the characteristic relation * matches any value. A missing one is"
    " lost: it is ignored in its own row, and matches no known value of another.",
    "dominance": "Under dominance two rows contradict each other if one is at least as good in"
    " every column, and yet has the worse label.",
}
FUZZY = (
    "The dependency is fuzzy: a row is certain in proportion to its distance from the nearest row"
    " of another label, and wholly from one standard deviation. Enough columns of noise reach 100%"
    " too."
)


@dataclass
class Explanation:
    stopped: str = ""
    """Why the search ended, as a sentence."""
    advice: str = ""
    """How to get a better answer."""
    notes: list[str] = field(default_factory=list)
    cost: float | None = None
    optimal: bool | None = None
    figures: dict[str, Any] = field(default_factory=dict)
    """The JSON keys of this method alone."""


def explain(task: Task, selection: Selection) -> Explanation:
    said = Explanation(notes=identifier_notes(task.table))
    match selection:
        case GreedySelection(tolerance=tolerance):
            said.stopped = _why_greedy_stopped(selection)
            said.figures["tolerance"] = float(tolerance)
            said.figures["sample"] = selection.sample
        case RelationSelection() if isinstance(task.method, Related):
            on_bins = ON_BINS * bool(selection.coded.binned())
            said.stopped = f"These columns make as many rows certain as all columns do{on_bins}."
            notes, said.figures = describe_relation(selection.relation, task.method.comparing)
            said.notes += notes
            _add_cost(said, selection, selection.costs)
            if selection.bound:
                _add_bound(said, selection.bound, selection.costs, on_bins)
        case NeighborhoodSelection() if isinstance(task.method, Fuzzy):
            said.stopped = "These columns reach the fuzzy dependency of all columns."
            said.notes.append(Note.of(FUZZY, "Test the choice with evaluate --method fuzzy."))
        case ExactSelection():
            binned = bool(selection.coded.binned())
            _add_cost(said, selection, selection.costs)
            _add_bound(said, selection.bound, selection.costs, ON_BINS * binned)
            if binned:
                raw = "The raw numbers may allow a better reduct: try --bins none."
                said.advice = f"{said.advice} {raw}".lstrip()
        case NeighborhoodSelection() if isinstance(task.method, Nrs):
            _add_cost(said, selection, selection.costs)
            _add_neighborhoods(said, task.method, selection, task.table.rows)
            if selection.bound:
                _add_bound(said, selection.bound, selection.costs, f" at δ = {selection.delta:g}")
    return said


def better_than(objective: Objective, bound: float) -> str:
    """`has fewer than 3 columns`, or `costs less than 7`. Empty if any reduct meets the bound."""
    if objective == "cost":
        return f"costs less than {bound:,.12g}" * (bound > 0)
    things = "columns" if objective == "size" else "granules"
    return f"has fewer than {bound:,.0f} {things}" * (bound > 1)


def describe_relation(
    relation: RowRelation, comparing: Comparing
) -> tuple[list[str], dict[str, Any]]:
    """What the relation means, as notes and as JSON keys."""
    notes: list[str] = [Note.of(RELATIONS[comparing.relation])]
    figures: dict[str, Any] = {"relation": comparing.relation}
    if isinstance(relation, Dominance):
        figures["consistency"] = comparing.consistency
        if comparing.consistency:
            share = f"{100 * comparing.consistency:.4g}%"
            notes.append(Note.of(f"Up to {share} of the rows outside a union may contradict one."))
        if equal := relation.table.names(
            c for c in relation.columns if c not in relation.directions
        ):
            notes.append(f"Not in --monotone, so compared for equality: {listed(equal)}")
    elif isinstance(relation, Tolerance) and (empty := relation.empty_rows):
        caution = f"{plural(empty, 'row')} {'has' if empty == 1 else 'have'} no known value"
        advice = "Leaving out the rows with no known value may make many more rows certain."
        notes.append(Note.of(f"{caution}, and so can't be told from any other.", advice))
    return notes, figures


def describe_neighborhoods(method: Nrs, delta: float) -> tuple[str, dict[str, Any]]:
    """The values in use, as a note and as JSON keys."""
    figures = {"delta": delta, "delta_auto": method.delta is None}
    named = f"δ = {delta:g}{' (auto)' if method.delta is None else ''}"
    if isinstance(method, VpNrs):
        figures["beta"] = float(method.beta)
        named += f", β = {float(method.beta):g}"
    if isinstance(method, TestCost):
        figures["rho"] = float(method.rho)
        named += f", ρ = {float(method.rho):g}"
    meaning = MEANINGS.get(type(method), "is certain when all its neighbours share its label")
    return f"Neighborhoods: {named}, on columns scaled to 0..1. A row {meaning}.", figures


def _why_greedy_stopped(selection: GreedySelection) -> str:
    rows, binned = selection.coded.table.rows, selection.coded.binned()
    on_bins = ON_BINS if binned else ""
    if selection.tolerance:
        return f"Accuracy is within {float(selection.tolerance):g} of that of all columns{on_bins}."
    if not selection.columns:
        return (
            f"No column is needed{on_bins}: all of them together make no row certain, and get no"
            " more rows right than the commonest label does."
        )
    if selection.full.positive == rows:
        return "Every row is certain."
    return (
        f"No other column can do better{on_bins}: {rows - selection.full.positive:,} rows agree"
        f" with a row of another label in every column{', once binned' if binned else ''}."
    )


def _add_neighborhoods(
    said: Explanation, method: Nrs, selection: NeighborhoodSelection, rows: int
) -> None:
    if selection.kept.positive == rows:
        said.stopped = "Every row is certain."
    elif selection.kept.positive > selection.full.positive:
        said.stopped = "These columns make more rows certain than all columns do."
    else:
        said.stopped = "These columns make as many rows certain as all columns do."
    note, figures = describe_neighborhoods(method, selection.delta)
    said.notes.append(note)
    said.figures |= figures
    if selection.one_sided:
        caution = (
            "All the certain rows have one label: it outnumbers the others everywhere, so these"
            " columns may tell nothing about the rest."
        )
        said.notes.append(Note.of(caution, "Lower --delta, or use --method nrs."))


def _add_bound(said: Explanation, bound: Bound, costs: Costs | None, where: str) -> None:
    lower = costs.amount(bound.lower) if costs else bound.lower
    said.optimal, said.figures["lower_bound"] = bound.optimal, lower
    if bound.optimal:
        said.stopped = f"Proven{where}: no reduct {BETTER[bound.objective]}."
    else:
        better = better_than(bound.objective, lower)
        said.stopped = (
            f"Not proven: {bound.stopped_by} ended the search. This is the best reduct found"
            + (f"; none{where} {better}." if better else ".")
        )
        said.advice = SEARCH_LONGER
    if bound.optimal and bound.stopped_by:
        said.notes.append(
            f"Another reduct may be as good: {bound.stopped_by} ended the search among ties."
        )


def _add_cost(said: Explanation, selection: Selection, costs: Costs | None) -> None:
    if costs is None:
        return
    paid, full = costs.total(selection.columns), costs.total(range(len(costs.full)))
    saving = (full - paid) / full if full else 0.0
    said.cost = costs.amount(paid)
    said.figures |= {"full_cost": costs.amount(full), "saving": saving}
    cost = (
        f"Cost: {said.cost:,.12g}, against {costs.amount(full):,.12g} for all columns:"
        f" a saving of {costs.amount(full - paid):,.12g} ({saving:.1%})."
    )
    said.notes.append(Note.of(cost))
