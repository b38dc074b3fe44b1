"""Redshift, through the portable engine."""
