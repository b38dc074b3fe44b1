"""What `reduce` reports under the default method."""

from roughsql.api.background import notes_on, wording_for
from roughsql.api.job import Request
from roughsql.learn.auto.answer import Answer
from roughsql.report.answer import AnswerReport
from roughsql.report.notes import doubt_notes, identifier_notes
from roughsql.rough.method import Task


def answer_report(task: Task, found: Answer, request: Request, verbose: bool) -> AnswerReport:
    """Where a leak is suspected, this also gets the answer that excluding it would give."""

    def report(task: Task, found: Answer) -> AnswerReport:
        study, quality = found.study, found.findings.quality
        notes = [
            *doubt_notes(found.doubts),
            *notes_on(study, not quality or quality.signal, quality, found.choice.kept.predictions),
            *identifier_notes(study.table),
        ]
        wording = wording_for(study, found.findings.conditions())
        return AnswerReport.of_answer(task, found, wording, notes, request.searching.label, verbose)

    if found.leak is None:
        return report(task, found)
    table, preparing = found.study.table, request.preparing
    suspects = table.names(column for column in found.giveaways if column not in table.keep)
    for name in suspects:
        preparing = preparing.without(name)
    again = task.method.task(table.source, preparing, task.workspace)
    second = again.select()
    assert isinstance(second, Answer)
    without = report(again, second)
    return report(task, found).and_without(suspects, without)
