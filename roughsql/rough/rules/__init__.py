"""Minimal decision rules: LEM2, MLEM2 and DomLEM."""
