"""What MySQL spells differently."""

from sqlglot import exp

from roughsql.engines.dialect import Dialect, Hiding, Rules
from roughsql.engines.rules import nan_differs, no_collation

RULES: Rules = {exp.Collate: no_collation, exp.Nullif: nan_differs}

MYSQL = Dialect("mysql", "MySQL", RULES, hiding=Hiding.LATERAL, fence={"limit": 2**63 - 1})
