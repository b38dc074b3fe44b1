"""What `reduce` reports under the default method."""

from roughsql.api.background import notes_on, outcome_of, wording_for
from roughsql.api.job import Request
from roughsql.learn.auto.answer import Answer
from roughsql.report.answer import AnswerReport
from roughsql.report.notes import doubt_notes, identifier_notes
from roughsql.rough.method import Task


def answer_report(task: Task, found: Answer, request: Request, verbose: bool) -> AnswerReport:
    sample, quality = found.sample, found.findings.quality
    notes = [
        *doubt_notes(found.doubts),
        *notes_on(sample, not quality or quality.signal, quality, found.choice.kept.predictions),
        *identifier_notes(sample.table),
    ]
    outcome = outcome_of(sample, found.findings.rate, request.searching.label is not None)
    wording = wording_for(sample, found.findings.conditions())
    report = AnswerReport.of_answer(task, found, outcome, wording, notes, verbose)
    if found.without_leak is None:
        return report
    second = answer_report(task, found.without_leak, request, verbose)
    return report.and_without(sample.table.names(found.suspects), second)
