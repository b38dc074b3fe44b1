"""Columns from related tables: lookups, and aggregates of the events before an as-of time."""
