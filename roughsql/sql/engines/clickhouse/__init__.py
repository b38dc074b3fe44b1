"""ClickHouse, through the portable engine."""
