"""Tells a file's format. Content counts for more than the name: `.dat` may be KEEL or plain."""

import re
from enum import StrEnum

from roughsql.errors import InputError
from roughsql.io.sources.files.declared.jmaf import is_jmaf
from roughsql.io.sources.files.declared.lers import is_lers
from roughsql.io.sources.files.declared.orange import is_orange
from roughsql.io.sources.files.declared.rseslib import has_rseslib_header
from roughsql.io.sources.lake.remote import Remote
from roughsql.io.sources.lake.secrecy import reading


class Format(StrEnum):
    DELIMITED = "delimited text"
    EXCEL = "a spreadsheet"
    JSON = "JSON Lines"
    PARQUET = "a Parquet file"
    ARROW = "an Arrow file"
    ARFF = "an ARFF or KEEL file"
    ORANGE = "an Orange file"
    C45 = "a C4.5 file"
    LERS = "a LERS file"
    JMAF = "a jMAF file"
    RSESLIB = "an Rseslib file"
    SPSS = "an SPSS file"
    SPSS_PORTABLE = "an SPSS portable file"
    STATA = "a Stata file"
    SAS = "a SAS file"
    SAS_TRANSPORT = "a SAS transport file"


STATISTICAL = (Format.SPSS, Format.SPSS_PORTABLE, Format.STATA, Format.SAS, Format.SAS_TRANSPORT)
MARKS = {
    Format.PARQUET: rb"PAR1\x15",
    Format.ARROW: rb"ARROW1\0|FEA1\0|\xff{4}..\0\0",
    Format.EXCEL: rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    Format.SPSS: rb"\$FL[23]@",
    Format.STATA: rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0",
    Format.SAS: rb"\0{12}\xc2\xea\x81\x60",
    Format.SAS_TRANSPORT: rb"HEADER RECORD\*{7}LIB",
}
"""How the binary formats start."""
SUFFIXES = {
    Format.PARQUET: (".parquet", ".pq"),
    Format.ARROW: (".arrow", ".arrows", ".feather", ".ipc"),
    Format.EXCEL: (".xlsx", ".xlsm", ".xlsb", ".ods"),
    Format.SPSS_PORTABLE: (".por",),
    Format.ARFF: (".arff",),
    Format.JSON: (".jsonl", ".ndjson", ".json"),
}
"""A file with such a name that has no mark is better called damaged than read as text."""
UNREADABLE = {
    rb"SQLite format 3": "is a SQLite database. Export the table as CSV or Parquet.",
    rb"%PDF-": "is a PDF document, not a table.",
    rb"(?i)\s*<(!doctype html|html[\s>])": "is a web page, not a table.",
    rb".{257}ustar[\0 ]": "is a tar archive. Unpack it first.",
    rb"7z\xbc\xaf|Rar!\x1a": "is a 7z or RAR archive. Unpack it first.",
    rb"ORC[\0-\x1f]|Obj\x01": "is an ORC or Avro file. Save the table as Parquet.",
    rb"\0{12}\xc2\xea\x81\x63": "is a catalog of SAS formats. Name the .sas7bdat file beside it.",
}


def format_of(name: str, suffix: str, head: bytes) -> Format:
    lines = first_lines(head)
    start = "".join(lines).lstrip()
    if not start:
        raise InputError(f"{name} is empty.")
    for format_, mark in MARKS.items():
        if re.match(mark, head, re.DOTALL):
            return format_
    for mark, advice in UNREADABLE.items():
        if re.match(mark, head, re.DOTALL):
            raise InputError(f"{name} {advice}")
    for format_, suffixes in SUFFIXES.items():
        if suffix in suffixes:
            return format_
    if re.search(r"(?i)(?:^|[\r\n])[ \t]*@attribute\s", start):
        return Format.ARFF
    if re.match(r'(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*"\s*:', start):
        return Format.JSON
    if is_jmaf(lines):
        return Format.JMAF
    if is_lers(lines):
        return Format.LERS
    if has_rseslib_header(lines):
        return Format.RSESLIB
    return Format.ORANGE if is_orange(lines, suffix == ".tab") else Format.DELIMITED


def scannable_format(file: Remote) -> Format | None:
    """The format of a file that can stay on its server, and give up a few columns at a time."""
    with reading(str(file)):
        if (opened := file.open_seekable()) is None:
            return None
        with opened:
            head = opened.read(6)
    return {b"PAR1\x15": Format.PARQUET, b"ARROW": Format.ARROW}.get(head[:5])


def first_lines(head: bytes) -> list[str]:
    """The marks of the text formats are ASCII, which this leaves bare in any Unicode form."""
    bare = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return [line.decode("latin-1") for line in bare.splitlines(keepends=True)]
