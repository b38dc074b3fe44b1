"""Equivalence classes: what is positive, and what a vote gets right, under a set of columns."""
