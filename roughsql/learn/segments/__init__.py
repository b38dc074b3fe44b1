"""Segments: a few short, different rules where the outcome stands out."""
