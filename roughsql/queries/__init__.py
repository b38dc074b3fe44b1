"""Pure functions that return sqlglot trees. Nothing here runs a statement."""
