"""Trino, through the portable engine."""
