"""The rough concept tree: grown by GROUP BY, stored as tables, applied as SQL."""
