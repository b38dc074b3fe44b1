"""The statements that a run starts with. All later ones depend on what these find."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.io.sources.fields import Source
from roughsql.sql import syntax as q
from roughsql.table.decision_table import value_name
from roughsql.table.draft import cells_of, unmeasured_conditions
from roughsql.table.labels import count_values
from roughsql.table.profile import summary
from roughsql.table.roles import Roles
from roughsql.table.scans import COLUMNS_A_STATEMENT
from roughsql.table.survey import filter_hash, telling_fields
from roughsql.table.weights import Weights, summarise_weights


@dataclass(frozen=True)
class Scan:
    purpose: str
    columns: list[str] | None
    """None for those that the search will choose."""
    only_if: str | None = None


def first_statements(source: Source, roles: Roles, surveys: bool = False) -> dict[str, str]:
    """Each statement under its purpose. `surveys` says that the run starts with `survey`."""
    if roles.weight:
        weights = summarise_weights(source, roles.weight, roles.labelled)
        return {"Check the weights": source.engine.sql(weights)}
    row_hash = filter_hash(roles, seed=0) if surveys else None
    decision = roles.decision
    counts = count_values(source, decision, roles.kind(decision), Weights(), row_hash)
    statements = {"Count the labels": counts}
    if not surveys:
        statements["Measure the columns"] = _first_measures(source, roles)
    return {purpose: source.engine.sql(query) for purpose, query in statements.items()}


def expected_scans(source: Source, roles: Roles, then: Sequence[str] | None) -> list[Scan]:
    """`then` is as for `plan` in `api.dry_run`."""
    special = [field for field in (roles.weight, roles.group, roles.time) if field]
    used = {field.name: field for field in (*roles.conditions, *special, roles.decision)}
    labels = [field.name for field in (roles.decision, roles.weight) if field]
    scans = []
    if texts := [name for name, f in used.items() if f.type.is_type(*exp.DataType.TEXT_TYPES)]:
        if source.engine.dialect.bills_first_rows:
            scans.append(Scan("Sum up the first rows of text", texts))
            scans.append(Scan("Fetch the first rows of text", texts, "they hold numbers or dates"))
        scans.append(Scan("Check text", texts, "its first rows hold numbers or dates"))
    if roles.weight:
        scans.append(Scan("Check the weights", labels))
    if then is None:
        return [*scans, Scan("Count the labels", labels), Scan("Measure the columns", [*used])]
    hashed = [*dict.fromkeys([*labels, *(field.name for field in telling_fields(roles))])]
    scans += Scan("Count the labels", hashed), Scan("Draw the sample", [*used])
    return scans + [Scan(purpose, None, "the table outgrows the sample") for purpose in then]


def _first_measures(source: Source, roles: Roles) -> q.Query:
    attributes = unmeasured_conditions(roles)[: COLUMNS_A_STATEMENT - 1]
    cells = cells_of(source, {value_name(column): a for column, a in enumerate(attributes)})
    renamed = q.select([q.named(cell, name) for name, cell in cells.items()], source.relation)
    summaries = [item for column, a in enumerate(attributes) for item in summary(column, a)]
    return q.select([q.count(), *summaries], renamed)
