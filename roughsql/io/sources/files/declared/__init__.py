"""Text formats that declare their attributes. Each has a parser, and `load.py` loads them all."""
