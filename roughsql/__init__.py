"""Rough sets as SQL."""
