"""Conditions, and what is found with them, in the user's own names and values."""
