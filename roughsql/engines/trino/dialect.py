"""What Trino spells differently."""

from sqlglot import exp

from roughsql.engines.dialect import Dialect, Hiding, Rules
from roughsql.engines.rules import nan_differs, no_collation

RULES: Rules = {exp.Collate: no_collation, exp.Nullif: nan_differs}

TRINO = Dialect("trino", "Trino", RULES, hiding=Hiding.LATERAL)
ATHENA = Dialect("athena", "Athena", RULES, hiding=Hiding.LATERAL)
