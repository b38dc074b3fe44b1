"""The `roughsql` command: a thin layer over the functions of the same names."""

from roughsql.cli.app import main

__all__ = ["main"]
