"""The one path that loads the rows of every declared format."""

from collections.abc import Collection, Iterator, Sequence

from roughsql.errors import InputError
from roughsql.io.sources.files.declared.arff import parse_arff
from roughsql.io.sources.files.declared.c45 import parse_c45
from roughsql.io.sources.files.declared.jmaf import parse_jmaf
from roughsql.io.sources.files.declared.lers import parse_lers
from roughsql.io.sources.files.declared.orange import parse_orange
from roughsql.io.sources.files.declared.rseslib import parse_rseslib
from roughsql.io.sources.files.declared.syntax import Declaration, Declared, Parser, Role, TextLine
from roughsql.io.sources.files.formats import Format
from roughsql.io.sources.files.inputs import InputFile
from roughsql.io.sources.files.names import refuse_repeats
from roughsql.io.sources.files.records import TextRecord
from roughsql.io.sources.files.staging import Staging

PARSERS: dict[Format, Parser] = {
    Format.ARFF: parse_arff,
    Format.ORANGE: parse_orange,
    Format.C45: parse_c45,
    Format.LERS: parse_lers,
    Format.JMAF: parse_jmaf,
    Format.RSESLIB: parse_rseslib,
}


def load_declared(file: InputFile, staging: Staging) -> None:
    copy, parse = staging.in_utf8(file), PARSERS[file.format]
    companion = staging.in_utf8(file.companion) if file.companion else None

    def parsed() -> Declared:
        lines = _lines(copy)
        return parse(_lines(companion) if companion else lines, lines)

    attributes, header = parsed().attributes, (companion or copy).name
    names = [attribute.name for attribute in attributes]
    if not names:
        raise InputError(f"{header} declares no attributes.")
    refuse_repeats(names, header)
    if not staging.names:
        _declare(attributes, staging)

    def records() -> Iterator[TextRecord]:
        for line, values in parsed().rows:
            yield TextRecord(line.number, _row(line, values, attributes, staging.missing))

    staging.append_records(file.name, names, records)


def _lines(file: InputFile) -> Iterator[TextLine]:
    with file.open() as text:
        for number, line in enumerate(text, 1):
            yield TextLine(file.name, number, line)


def _declare(attributes: Sequence[Declaration], staging: Staging) -> None:
    """Of several decisions the first is the default, and the others don't explain it."""
    staging.declared = {position: a.kind for position, a in enumerate(attributes) if a.kind}
    decisions = [a.name for a in attributes if a.role is Role.DECISION]
    others = [a.name for a in attributes if a.role in (Role.IGNORED, Role.WEIGHT)]
    conditions = [a.name for a in attributes if a.role is Role.CONDITION]
    if decisions or others:
        staging.decision = next(iter(decisions + conditions[::-1]), None)
    staging.ignored = (*others, *(decisions if len(decisions) > 1 else ()))
    for weight in (a.name for a in attributes if a.role is Role.WEIGHT):
        staging.warn(f"{staging.name} marks {weight!r} as a weight. It counts only with --weight.")


def _row(
    line: TextLine, values: list[str], attributes: Sequence[Declaration], missing: Collection[str]
) -> list[str]:
    if len(values) < len(attributes) or any(values[len(attributes) :]):
        raise InputError(
            f"{line.place}: {len(values)} values, but the header declares {len(attributes)}"
            " attributes. Correct or delete the row."
        )
    row = []
    for attribute, value in zip(attributes, values, strict=False):
        try:
            row.append(attribute.cell(value, missing))
        except ValueError as error:
            raise InputError(
                f"{line.place}: {value[:60]!r} is not a {attribute.kind}, as {attribute.name!r} is"
                " declared to hold. Correct it, or list it in --missing."
            ) from error
    return row
