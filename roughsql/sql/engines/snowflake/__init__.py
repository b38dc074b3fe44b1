"""Snowflake, through the portable engine."""
