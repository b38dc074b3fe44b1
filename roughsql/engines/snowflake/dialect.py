"""What Snowflake spells differently."""

from sqlglot import exp

from roughsql.engines.dialect import Dialect, Rules
from roughsql.engines.rules import no_collation

RULES: Rules = {exp.Collate: no_collation}

SNOWFLAKE = Dialect("snowflake", "Snowflake", RULES)
