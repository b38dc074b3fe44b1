"""Makes a decision table of a source, measuring every column on every row."""

from roughsql.io.sources.fields import Source
from roughsql.options import Preparing
from roughsql.table.decision_table import DecisionTable
from roughsql.table.draft import Draft
from roughsql.table.roles import assign_roles


def prepare(source: Source, options: Preparing) -> DecisionTable:
    """Check the decision, measure the other columns, and set aside those that can't explain it."""
    source.engine.progress.stage("Measuring the columns")
    draft = Draft.of(source, assign_roles(source, options))
    return draft.judged_on(draft.table)
