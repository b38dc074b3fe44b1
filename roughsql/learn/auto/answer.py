"""From a choice of columns to an answer: their effects, their quality, and what to doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

from roughsql.learn.auto.choice import Choice, choose, is_all_but_perfect
from roughsql.learn.auto.figures import figures_of
from roughsql.learn.auto.frontier import Frontier
from roughsql.learn.auto.witnesses import Verdict
from roughsql.learn.census import take_census
from roughsql.learn.drivers import Drivers
from roughsql.learn.marginals import Marginals
from roughsql.learn.study import Study
from roughsql.learn.validation import runs_of
from roughsql.rough.granules.counts import count
from roughsql.rough.granules.rows import Rows
from roughsql.rough.selection import Measures, Selection
from roughsql.table.coded import CodedTable
from roughsql.table.concepts.findings import Findings, Quality
from roughsql.table.doubts import Doubts


@dataclass(frozen=True)
class Leak:
    """The answer without the columns that give the outcome away."""

    columns: Sequence[int]
    quality: Quality | None


@dataclass(frozen=True)
class Answer(Selection):
    """`full` and `steps` are the sample's. Without `coded`, no rough set figure means anything."""

    study: Study
    coded: CodedTable | None
    choice: Choice
    findings: Findings
    best: Quality | None
    """With all columns."""
    exact: bool
    giveaways: dict[int, float | None]
    """Each with the share of rows that it gets right alone."""
    leak: Leak | None
    doubts: Doubts
    frontier: Frontier | None
    is_rationed: bool
    """Whether a cap or a price may have kept useful columns out."""


def answer(
    study: Study,
    coded: CodedTable | None,
    choice: Choice,
    most: int | None,
    doubts: Doubts,
    frontier: Frontier | None,
) -> Answer:
    marginals = Marginals.of(study.binned)
    drivers = Drivers.of(marginals, choice.kept.gains)
    census = take_census(study, drivers.concepts)
    rate = census.counts(census.of[()]).rate(study.label)
    findings = Findings(study.label, rate, quality(study, choice.kept), drivers.counted(census))
    columns = [study.binned.column(driver.column) for driver in findings.drivers]

    kept, full, steps, exact = Measures(0), Measures(0), list[tuple[int, Measures]](), False
    if coded and choice.granules:
        counts = choice.granules.witness.searches[-1].full
        is_screened = len(choice.granules.runs[-1].columns) < len(coded.codings)
        if counts.rows < coded.table.rows or (is_screened and counts.positive < counts.rows):
            [counts] = count(Rows.of(coded, coded.table.columns), [coded.table.columns])
        kept, full, steps, exact = figures_of(study, coded, columns, counts)

    giveaways = {c: marginals.accuracy(c) for c in study.table.columns if marginals.gives_away(c)}
    return Answer(
        columns=columns,
        kept=kept,
        full=full,
        steps=steps,
        study=study,
        coded=coded,
        choice=choice,
        findings=findings,
        best=quality(study, choice.best),
        exact=exact,
        giveaways=giveaways,
        leak=_leak(study, coded, choice, set(giveaways).difference(study.table.keep), most),
        doubts=doubts,
        frontier=frontier,
        is_rationed=frontier is not None or len(columns) == most,
    )


def quality(study: Study, verdict: Verdict) -> Quality | None:
    return study.quality(verdict.predictions, verdict.fall)


def _leak(
    study: Study, coded: CodedTable | None, choice: Choice, giveaways: set[int], most: int | None
) -> Leak | None:
    others = [column for column in study.table.columns if column not in giveaways]
    if not (others and giveaways.intersection(choice.kept.columns)):
        return None
    study.binned.engine.progress.stage("Trying again without a likely leak")
    without = choose(study, study.thrifty(runs_of(study.folds, others)), coded, most)
    if not study.table.numeric and is_all_but_perfect(study, without.kept):  # An easy table.
        return None
    return Leak(without.kept.ranked, quality(study, without.kept))
