"""The result of `--dry-run`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from roughsql.errors import listed
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.report.base import Report
from roughsql.report.document import Code, Document, Row, Section, Table, Text, Words
from roughsql.report.numbers import plural
from roughsql.report.related import matches_of, related_notes, size_notes
from roughsql.table.first_statements import Scan
from roughsql.table.related.checks import Match
from roughsql.table.roles import Roles

DECISION = "decision"
MOST_LISTED = 4


@dataclass(frozen=True)
class Treatment:
    column: str
    type: str
    kind: str | None
    role: str
    """`decision`, `keep`, `condition` or `set aside`."""
    reason: str | None


@dataclass(frozen=True)
class DryRun(Report):
    """How a run would treat each column, and the statements that it would start with."""

    source: str
    engine: str
    decision: str
    columns: list[Treatment]
    statements: dict[str, str]
    scans: list[Scan]
    """Of a warehouse's table. Empty for a local one."""
    most_scans: int | None
    """None if further scans depend on what these find."""
    note: str | None = None
    related: Sequence[Match] = ()

    @classmethod
    def of(
        cls,
        source: Source,
        roles: Roles,
        statements: dict[str, str],
        scans: list[Scan],
        is_all: bool,
    ) -> Self:
        def treatment(field: Field) -> Treatment:
            type_ = str(field.type.args.get("kind") or field.type.this.name).lower()
            type_ = "decimal" if type_ == "decfloat" else type_
            if reason := roles.set_aside.get(field.name):
                return Treatment(field.name, type_, None, "set aside", reason)
            role = "keep" if field.name in roles.keep else "condition"
            role = DECISION if field is roles.decision else role
            return Treatment(field.name, type_, roles.kind(field).value, role, None)

        columns = [treatment(field) for field in source.fields]
        engine, decision = source.engine, roles.decision.name
        most = len(scans) if scans and is_all else None
        return cls(
            source.name,
            engine.dialect.name,
            decision,
            columns,
            statements,
            scans,
            most,
            engine.copy_note,
            matches_of(source),
        )

    def to_dict(self) -> dict[str, Any]:
        statements = [{"purpose": purpose, "sql": sql} for purpose, sql in self.statements.items()]
        return asdict(self) | {"statements": statements}

    def document(self) -> Document:
        used = sum(column.role in ("keep", "condition") for column in self.columns)
        headline = f"Dry run: {plural(used, 'column')} of {self.source} to explain {self.decision}."
        rows = [Row([column.column, column.type, _described(column)]) for column in self.columns]
        unknown = (
            "Only the rows can tell which columns are empty, constant or identifiers, and which"
            " have enough values to be binned."
        )
        table = Table([*map(Words, ["Column", "Type", "Treatment"])], rows)
        statements = [Code(f"-- {purpose}\n{sql};") for purpose, sql in self.statements.items()]
        texts = [*related_notes(self.related), *size_notes(self.related), unknown, self.note]
        return Document(
            headline,
            [Text("", "lead", headline), table, *(Text(x) for x in texts if x)],
            [self._scans(), Section("statements", "The first statements", statements)],
        )

    def _scans(self) -> Section:
        least = sum(scan.only_if is None for scan in self.scans)
        if self.most_scans is None:
            total = f"{least}, and more that depend on what those find: a dozen or so"
        else:
            total = f"{least} to {self.most_scans}" if least < self.most_scans else str(least)
        rows = [Row([scan.purpose, _read(scan), scan.only_if or ""]) for scan in self.scans]
        table = Table([*map(Words, ["Scan", "Columns", "Only if"])], rows)
        return Section("scans", f"Scans of the table: {total}", [table] if rows else [])


def _read(scan: Scan) -> str:
    return "those chosen" if scan.columns is None else listed(scan.columns, MOST_LISTED)


def _described(column: Treatment) -> str:
    if column.role == "set aside":
        return f"set aside: {column.reason}"
    if column.role == DECISION:
        return "the decision"
    values = "categories" if column.kind == Kind.NOMINAL else f"{column.kind}s, in order"
    return f"{values}, always kept" if column.role == "keep" else values
