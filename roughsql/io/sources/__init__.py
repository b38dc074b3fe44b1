"""Turns what a user points at into a `Source`: a relation in an engine, and its fields."""
