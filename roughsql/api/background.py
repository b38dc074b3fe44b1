"""What a report needs to know beyond its result. It is counted here, since reports run no SQL."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from roughsql.io.sources.fields import Kind
from roughsql.learn.power import faintest_effect
from roughsql.learn.sample import Sample
from roughsql.models.metrics.predictions import Prediction
from roughsql.report import notes
from roughsql.report.phrases import Wording
from roughsql.sql import syntax as q
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.findings import Quality
from roughsql.table.decision_table import value
from roughsql.table.scans import group_columns


def notes_on(
    sample: Sample,
    is_clear: bool,
    quality: Quality | None = None,
    predictions: Sequence[Prediction] = (),
) -> list[str]:
    """Of which rows a result speaks, and unless it `is_clear`, how small an effect could show."""
    found = [*notes.case_notes(sample), *notes.copies_notes(sample)]
    found += notes.wild_notes(sample, predictions)
    return (
        found
        if is_clear
        else [*found, notes.faintest_note(sample, *faintest_effect(sample, quality))]
    )


def wording_for(sample: Sample, conditions: Iterable[Condition]) -> Wording:
    """Counts the categories of the columns whose conditions list several, or all but some.

    A warehouse bills for a scan, so there they are counted on the sample, which may lack some.
    """
    names = {x.column for x in conditions if x.kind is Kind.NOMINAL and (x.negated or x.values[1:])}
    table = sample.table if sample.table.engine.is_local else sample.drawn
    cells = {k: value(k) for k, x in enumerate(table.attributes) if x.name in names}
    found = group_columns(
        table.engine, table.relation, table.rows, cells, aggregates=[q.total(q.col("w"))]
    )
    categories = defaultdict(list)
    for column, category, _ in sorted(found, key=lambda row: (-row[2], row[1])):
        categories[table.attributes[column].name].append(category)
    return Wording(
        dict(categories), names if table is sample.table or not sample.is_sampled else ()
    )
