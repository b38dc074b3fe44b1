"""The rough concept tree as a model: its nodes, and the SQL that routes a row."""
