r"""Rseslib: a line for each attribute, between \beginheader and \endheader or in a .hdr file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.files.declared.syntax import Declaration, Declared, Role, TextLine, filled

KEYWORDS: dict[str, Role | Kind] = {
    "conditional": Role.CONDITION,
    "decision": Role.DECISION,
    "text": Role.IGNORED,
    "skip": Role.IGNORED,
    "numeric": Kind.NUMBER,
    "nominal": Kind.NOMINAL,
}
"""Each may be cut short, as long as that leaves no doubt."""
WORD = re.compile(r'"([^"]*)"|([^\s,]+)')


def has_rseslib_header(lines: list[str]) -> bool:
    first = next(filled((TextLine("", 0, text) for text in lines), "#"), None)
    return first is not None and first.text.lower() == r"\beginheader"


def is_rseslib_header(lines: list[str]) -> bool:
    """Whether a .hdr file is Rseslib's. Images have such files too."""
    try:
        return bool(parse_rseslib((TextLine("", 0, text) for text in lines), iter(())).attributes)
    except InputError:
        return False


def parse_rseslib(header: Iterator[TextLine], body: Iterator[TextLine]) -> Declared:
    attributes, missing = [], []
    for line in filled(header, "#"):
        name, *words = _words(line.text.partition("{")[0]) or [""]
        if name.lower() == r"\endheader":
            break
        if name.lower() == "missing_value":
            missing += words
        elif name.lower() != r"\beginheader":
            attributes.append(_attribute(name, words, line))
    rows = ((line, _words(line.text)) for line in filled(body, "#"))
    return Declared([replace(a, missing=missing) for a in attributes], rows)


def _attribute(name: str, words: list[str], line: TextLine) -> Declaration:
    found = [[v for key, v in KEYWORDS.items() if key.startswith(word.lower())] for word in words]
    if not found or any(len(meanings) != 1 for meanings in found):
        raise line.unexpected(r"a name with its role and kind, or \endheader")
    kind = next((meaning for [meaning] in found if isinstance(meaning, Kind)), None)
    role = next((meaning for [meaning] in found if isinstance(meaning, Role)), Role.CONDITION)
    return Declaration(name, kind, role)


def _words(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in WORD.findall(text)]
