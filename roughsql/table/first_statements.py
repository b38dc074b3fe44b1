"""The statements that a run starts with. All later ones depend on what these find."""

from roughsql.queries import syntax as q
from roughsql.sources.fields import Source
from roughsql.table.decision_table import value_name
from roughsql.table.draft import cells_of, unmeasured_conditions
from roughsql.table.labels import count_values
from roughsql.table.profile import summary
from roughsql.table.roles import Roles
from roughsql.table.scans import COLUMNS_A_STATEMENT
from roughsql.table.weights import Weights


def first_statements(source: Source, roles: Roles) -> dict[str, str]:
    """Each statement under its purpose."""
    decision = roles.decision
    attributes = unmeasured_conditions(roles)[: COLUMNS_A_STATEMENT - 1]
    cells = cells_of(source, {value_name(column): a for column, a in enumerate(attributes)})
    renamed = q.select([q.named(cell, name) for name, cell in cells.items()], source.relation)
    summaries = [item for column, a in enumerate(attributes) for item in summary(column, a)]
    statements = {
        "Count the labels": count_values(source, decision, roles.kind(decision), Weights()),
        "Measure the columns": q.select([q.count(), *summaries], renamed),
    }
    return {purpose: source.engine.sql(query) for purpose, query in statements.items()}
