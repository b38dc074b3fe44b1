"""The user's text, made harmless to show."""

import re

CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Text that can't steer a terminal: control characters are spelled out."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)
