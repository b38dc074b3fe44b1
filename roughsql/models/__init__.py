"""Fitted models, in the user's own names and values: stored as tables, applied as SQL."""
