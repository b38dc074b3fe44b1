"""SQLite, through the portable engine."""
