"""What ClickHouse spells differently."""

from sqlglot import exp

from roughsql.engines.dialect import Dialect, Rules
from roughsql.engines.rules import nan_differs, no_collation

RULES: Rules = {exp.Collate: no_collation, exp.Nullif: nan_differs}

CLICKHOUSE = Dialect("clickhouse", "ClickHouse", RULES)
