"""BigQuery, through the portable engine."""
