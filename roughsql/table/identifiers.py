"""Tells identifiers, which name a row and so explain any label, from measurements."""

import re

from roughsql.sources.fields import Kind
from roughsql.table.decision_table import Attribute

DISTINCT_SHARE = 0.9
FEWEST_ROWS = 5
FEWEST_ROWS_FOR_TEXT = 20
ID_WORDS = {"id", "uid", "uuid", "guid", "pk"}
ID_ENDINGS = {"no", "nr", "num", "number", "key", "code", "idx", "index", "serial"}


def may_be_identifier(attribute: Attribute, rows: int) -> bool:
    """Whether the column is an identifier if nearly all its values differ."""
    if rows < FEWEST_ROWS:
        return False
    if attribute.kind is Kind.NOMINAL:
        return rows >= FEWEST_ROWS_FOR_TEXT or has_id_name(attribute.name)
    if attribute.kind is not Kind.NUMBER or not attribute.whole:
        return False
    span = attribute.high - attribute.low + 1
    # A counter may have gaps, but in a short table only a nearly full range is evidence of one.
    counter = rows >= span * (0.5 if rows >= 50 else 0.9)
    return span >= DISTINCT_SHARE * rows and (counter or has_id_name(attribute.name))


def is_identifier(attribute: Attribute, rows: int) -> bool:
    distinct = attribute.distinct or 0
    return may_be_identifier(attribute, rows) and distinct >= DISTINCT_SHARE * rows


def has_id_name(name: str) -> bool:
    """True for names such as `id`, `order_no`, `customerKey` and `ID_client`."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    return bool(words) and (not ID_WORDS.isdisjoint(words) or words[-1] in ID_ENDINGS)
