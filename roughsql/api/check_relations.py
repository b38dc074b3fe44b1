"""`roughsql.check` row by row: other relations than equality, `--regions` and `--label`."""

from dataclasses import replace
from typing import Any

from roughsql.api.inspection import Regions, wrote
from roughsql.io.outputs.destinations import RowsFile
from roughsql.io.sources.files.names import free_name
from roughsql.options import Comparing
from roughsql.report.check import Approximation, Union
from roughsql.report.methods import describe_relation
from roughsql.rough.relations.base import RowRelation
from roughsql.rough.relations.regions import ThreeWay, approximate, region_rows
from roughsql.sql import syntax as q
from roughsql.table.concepts.values import label_named
from roughsql.table.labels import label_texts


def relation_regions(
    relation: RowRelation, comparing: Comparing, output: RowsFile | None
) -> Regions:
    table, progress = relation.table, relation.table.engine.progress
    progress.stage("Finding the approximations")
    approximations = [
        Approximation(table.labels[y].text, rows, lower, upper)
        if direction is None
        else Union(table.labels[y].text, rows, lower, upper, direction)
        for y, direction, rows, lower, upper in approximate(relation)
    ]
    positive = relation.full.positive
    progress.stage("Finding the core")
    core = relation.core(table.columns) if positive else []
    notes, details = describe_relation(relation, comparing)
    if output is not None:
        progress.stage("Writing the boundary rows")
        _write(relation, None, output, only_boundary=True)
        notes.append(wrote(table, table.rows - positive, "boundary row", output))
    return Regions(approximations, positive, core, notes=notes, details=details)


def with_each_row(
    regions: Regions, relation: RowRelation, label: Any, shares: ThreeWay, file: RowsFile | None
) -> Regions:
    """Adds the three-way decisions for `label`, and writes each row's region to `file`."""
    decision, notes, details = None, list(regions.notes), dict(regions.details)
    if label is not None:
        texts = label_texts(relation.table)
        decision = replace(shares, label=texts.index(label := label_named(texts, label)))
        details |= {"label": label, "accept": float(shares.accept), "reject": float(shares.reject)}
        details["decisions"] = decision.counts(relation)
    if file is not None:
        relation.table.engine.progress.stage("Writing the regions")
        _write(relation, decision, file)
        notes.append(f"Wrote each row's region to {file}.")
    return replace(regions, notes=notes, details=details)


def _write(
    relation: RowRelation, decision: ThreeWay | None, file: RowsFile, only_boundary: bool = False
) -> None:
    source, rows = relation.table.source, region_rows(relation, decision, only_boundary)
    taken = [field.name for field in source.fields]
    added = {free_name(name, taken): cell for name, cell in rows.added.items()}
    file.write(source, rows.fields, extra=added, relation=q.subquery(rows.query))
