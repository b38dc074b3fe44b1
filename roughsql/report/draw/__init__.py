"""Draws a `Document`. Nothing here knows what a result is."""
