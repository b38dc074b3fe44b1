"""Snowflake's regular expressions are POSIX's extended ones, with Perl's \\d, \\s and \\w."""

import re

SPECIAL = r".[]\(){}*+?|^$"
PIECE = re.compile(r"\\(.)|\[\^?\]?(?:\\.|[^]])*\]|\(\?:", re.DOTALL)
"""An escape, a list of characters, or the start of a group that captures nothing."""


def posix(pattern: str) -> str:
    """Every group captures, and only characters with a meaning of their own are escaped."""

    def respelled(piece: re.Match[str]) -> str:
        if escaped := piece[1]:
            return piece[0] if escaped in SPECIAL or escaped.isalnum() else escaped
        return "(" if piece[0] == "(?:" else piece[0]

    return PIECE.sub(respelled, pattern)
