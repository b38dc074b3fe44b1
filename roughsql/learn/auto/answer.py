"""From a choice of columns to an answer: their effects, their quality, and what to doubt."""

from dataclasses import dataclass

from roughsql.learn.auto.candidates import Candidate
from roughsql.learn.auto.choice import Choice
from roughsql.learn.auto.figures import figures_of, in_granules
from roughsql.learn.auto.frontier import Frontier
from roughsql.learn.census import take_census
from roughsql.learn.drivers import Drivers
from roughsql.learn.marginals import Marginals
from roughsql.learn.sample import Sample
from roughsql.rough.granules.counts import count
from roughsql.rough.granules.rows import Rows
from roughsql.rough.selection import Measures, Selection
from roughsql.table.coded import CodedTable
from roughsql.table.concepts.findings import Findings, Quality
from roughsql.table.doubts import Doubts


@dataclass(frozen=True)
class Answer(Selection):
    """`full` and `steps` are the sample's. Without `coded`, no rough set figure means anything."""

    sample: Sample
    coded: CodedTable | None
    choice: Choice
    findings: Findings
    best: Quality | None
    """With all columns."""
    exact: bool
    giveaways: dict[int, float | None]
    """Each with the share of rows that it gets right alone."""
    doubts: Doubts
    frontier: Frontier | None
    is_rationed: bool
    """Whether a cap or a price may have kept useful columns out."""
    without_leak: "Answer | None" = None
    """The answer without the `suspects`, unless that is all but perfect too."""

    @property
    def suspects(self) -> list[int]:
        """The columns that give the outcome away, but for those that the user keeps."""
        return [column for column in self.giveaways if column not in self.sample.table.keep]


def answer(
    sample: Sample,
    choice: Choice,
    most: int | None,
    doubts: Doubts,
    frontier: Frontier | None,
) -> Answer:
    marginals = Marginals.of(sample)
    drivers = Drivers.of(marginals, choice.kept.gains)
    coded = choice.reducts.coded if choice.reducts else None
    has_more = drivers.groups and sample.is_sampled
    merged = in_granules(sample.table, coded, drivers.groups) if coded and has_more else None
    census = take_census(sample, drivers.concepts, merged=merged)
    rate = census.counts(census.of[()]).rate(sample.label)
    findings = Findings(sample.label, rate, quality(sample, choice.kept), drivers.counted(census))
    columns = [sample.axis(driver.column).column for driver in findings.drivers]

    kept, full, steps, exact = Measures(0), Measures(0), list[tuple[int, Measures]](), False
    if coded and choice.reducts:
        counts = choice.reducts.search.searches[-1].full
        is_screened = len(choice.reducts.runs[-1].columns) < len(coded.codings)
        if counts.rows < coded.table.rows or (is_screened and counts.positive < counts.rows):
            [counts] = count(Rows.of(coded, coded.table.columns), [coded.table.columns])
        kept, full, steps, exact = figures_of(census, coded, columns, counts)

    giveaways = {c: marginals.accuracy(c) for c in sample.table.columns if marginals.gives_away(c)}
    return Answer(
        columns=columns,
        kept=kept,
        full=full,
        steps=steps,
        sample=sample,
        coded=coded,
        choice=choice,
        findings=findings,
        best=quality(sample, choice.best),
        exact=exact,
        giveaways=giveaways,
        doubts=doubts,
        frontier=frontier,
        is_rationed=frontier is not None or len(columns) == most,
    )


def quality(sample: Sample, candidate: Candidate) -> Quality | None:
    return sample.quality(candidate.predictions, candidate.gain)
