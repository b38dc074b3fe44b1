"""Rough sets: relations between rows, positive regions, reducts and the concept tree."""
