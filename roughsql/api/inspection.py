"""The work of `check`: regions, conflicts and suspects, gathered into a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from roughsql.errors import listed
from roughsql.io.outputs.destinations import RowsFile
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.files.names import free_name
from roughsql.report.check import REMARKS, Approximation, Check, Suspect
from roughsql.report.document import Note
from roughsql.report.numbers import plural
from roughsql.report.table_report import table_fields
from roughsql.rough.granules.approximations import approximate
from roughsql.rough.granules.conflicts import NUMBER, Example, conflicting_rows, largest_conflicts
from roughsql.rough.granules.relation import Granules
from roughsql.rough.granules.rows import Rows
from roughsql.rough.granules.suspects import giveaways, stand_ins
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.binning import Binning, bin_columns
from roughsql.table.coded import CodedTable
from roughsql.table.codings import Bins, Dictionary
from roughsql.table.decision_table import FEW_VALUES, DecisionTable
from roughsql.table.identifier_clues import has_id_name

EXAMPLES = 3
EXAMPLE_COLUMNS = 5


@dataclass(frozen=True)
class Regions:
    """What one model of the table finds. Columns are given by index."""

    approximations: list[Approximation]
    positive: int
    core: list[int]
    conflicts: int | None = None
    errors: int | None = None
    examples: "list[Example]" = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)


def by_label(
    table: DecisionTable, lower: Sequence[int], upper: Sequence[int]
) -> list[Approximation]:
    sizes = zip(table.labels, lower, upper, strict=True)
    return [Approximation(label.text, label.rows, *own) for label, *own in sizes]


def wrote(table: DecisionTable, rows: int, what: str, output: RowsFile) -> str:
    return f"Wrote {plural(rows, what)}{', by weight,' if table.weight else ''} to {output}."


def classical_regions(
    coded: CodedTable, rows: Rows, output: RowsFile | None, workspace: Workspace
) -> Regions:
    table = coded.table
    workspace.progress.stage("Looking for conflicts")
    boundary = rows.boundary({0: table.columns})
    found = approximate(boundary, [label.rows for label in table.labels])
    workspace.progress.stage("Finding the core")
    core = Granules(rows, found.positive).core(table.columns) if found.positive else []
    examples, notes = [], [*_gaps(coded), *_fine_columns(coded)]
    if found.conflicts:
        reasons = table.set_aside.items()
        names = [name for name, why in reasons if why == "identifier" or has_id_name(name)]
        names = [name for name in names if table.source.field(name).kind][:2]
        used = set(table.names(table.columns))
        names += [field.name for field in table.source.fields if field.name in used]
        examples = largest_conflicts(coded, boundary, names[:EXAMPLE_COLUMNS], EXAMPLES)
    if output is not None:
        workspace.progress.stage("Writing the conflicting rows")
        _write_conflicts(coded, boundary, output)
        notes.append(wrote(table, table.rows - found.positive, "conflicting row", output))
    elif found.conflicts:
        notes.append("To get the conflicting rows, pass --output FILE.")
    sizes = by_label(table, found.lower, found.upper)
    return Regions(sizes, found.positive, core, found.conflicts, found.errors, examples, notes)


def _write_conflicts(coded: CodedTable, boundary: Rows, output: RowsFile) -> None:
    source = coded.table.source
    rows = conflicting_rows(coded, boundary, source.fields)
    number = q.col(NUMBER)
    cells = [field.read(field.kind) for field in rows.fields if field.kind is not None]
    in_order = q.subquery(q.select([q.star()], rows.relation, order=[number, *cells]))
    name = free_name(NUMBER, [field.name for field in source.fields])
    output.write(source, rows.fields, extra={name: number}, relation=in_order)


def _suspects(coded: CodedTable, rows: Rows) -> list[Suspect]:
    table = coded.table
    table.engine.progress.stage("Looking for suspect columns")
    alike = [Suspect("stand-in", table.names(group)) for group in stand_ins(rows)]
    # A number gives the label away by its range, which its raw values don't show.
    codings = list(coded.codings)
    unbinned = _many_valued(coded)
    for column, coding in bin_columns(table, unbinned, Binning()).items():
        codings[column] = coding
    binned = CodedTable(table, tuple(codings), coded.binning)
    judged = Rows.of(binned, table.columns) if unbinned else rows
    votes = giveaways(judged)
    leaks = [Suspect("giveaway", table.names([c]), n / table.rows) for c, n in votes.items()]
    unused = [Suspect(why, [name]) for name, why in table.set_aside.items() if why in REMARKS]
    return [*leaks, *alike, *sorted(unused, key=lambda suspect: suspect.columns)]


def _many_valued(coded: CodedTable) -> list[int]:
    """The ordered columns that `reduce` would bin, but that aren't binned here."""
    return [
        column
        for column, coding in enumerate(coded.codings)
        if coded.table.attributes[column].kind is not Kind.NOMINAL
        and not isinstance(coding, Bins)
        and coding.count > FEW_VALUES
    ]


def _fine_columns(coded: CodedTable) -> list[str]:
    table = coded.table
    fine = [c for c in _many_valued(coded) if 2 * coded.codings[c].count > table.rows]
    if not fine:
        return []
    return [
        f"Most rows have a value of their own in {listed(table.names(fine), 5)}, so few can"
        " conflict. To compare ranges as reduce does, pass --bins mdlp."
    ]


def inspect(coded: CodedTable, rows: Rows, regions: Regions) -> Check:
    table, suspects = coded.table, _suspects(coded, rows)
    return Check(
        positive=regions.positive,
        boundary=table.rows - regions.positive,
        dependency=regions.positive / table.rows,
        core=table.names(regions.core),
        conflicts=regions.conflicts,
        unavoidable_errors=regions.errors,
        suspects=suspects,
        approximations=regions.approximations,
        examples=regions.examples,
        notes=regions.notes,
        details=regions.details,
        **table_fields(coded),
    )


def _gaps(coded: CodedTable) -> list[str]:
    """Gaps that count as values make a table look more consistent than it may be."""
    names = [
        attribute.name
        for attribute, coding in zip(coded.table.attributes, coded.codings, strict=True)
        if attribute.missing
        or "*" in attribute.words
        or (isinstance(coding, Dictionary) and "*" in coding.values)
    ]
    caution = f"A missing value counts as a value of its own, in {listed(names, 5)}."
    advice = "To let it match other values, pass --relation tolerance or characteristic."
    return [Note.of(caution, advice)] if names else []
