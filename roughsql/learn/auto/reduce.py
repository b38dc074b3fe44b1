"""The default `reduce`, from the source to the answer."""

from collections.abc import Sequence
from dataclasses import replace

from roughsql.errors import InputError
from roughsql.learn.auto.answer import Answer, answer
from roughsql.learn.auto.choice import Choice, choose, is_all_but_perfect
from roughsql.learn.auto.frontier import Frontier, OverBudgetError, weigh_costs
from roughsql.learn.auto.method import Auto
from roughsql.learn.design import Design
from roughsql.learn.sample import Sample
from roughsql.rough.costs import costs_of
from roughsql.rough.method import Task
from roughsql.table.runs import Run, runs_of


def reduce(design: Design, auto: Auto) -> Answer:
    """Where a kept column gives the outcome away, this also finds the answer without it."""
    found = _answer(design, auto)
    table, suspects, preparing = found.sample.table, found.suspects, design.preparing
    if set(suspects).isdisjoint(found.columns) or len(suspects) == len(table.columns):
        return found
    for name in table.names(suspects):
        preparing = preparing.without(name)
    try:
        second = _answer(replace(design, preparing=preparing), auto)
    except OverBudgetError:  # The report then shows what a real answer would cost.
        second = _answer(replace(design, preparing=preparing), replace(auto, budget=None))
    is_easy = not table.numeric and is_all_but_perfect(second.sample, second.choice.kept)
    return found if is_easy else replace(found, without_leak=second)


def _answer(design: Design, auto: Auto) -> Answer:
    sample = design.draw()
    runs = sample.thrifty(runs_of(sample.folds))
    with sample.meanwhile(design.doubts) as doubts:
        choice, frontier = choose_columns(design.task(sample.table), auto, sample, runs)
        longer = design.longer(sample, runs, choice.best.gain, {})
        if longer is None:
            return answer(sample, choice, auto.max_columns, doubts(), frontier)
    return _answer(longer, auto)


def choose_columns(
    task: Task, auto: Auto, sample: Sample, runs: Sequence[Run]
) -> tuple[Choice, Frontier | None]:
    """Within the user's cap and budget."""
    most, kept = auto.max_columns, len(sample.table.keep)
    if most is not None and kept > most:
        raise InputError(f"--keep names {kept} columns, and --max-columns allows {most}.")
    costs = costs_of(auto.costs, sample.table, task.workspace)
    choice = choose(sample, runs, task.binning, most)
    if costs is None:
        return choice, None
    return weigh_costs(sample, choice, task.binning, most, costs, auto.budget)
