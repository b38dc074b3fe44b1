"""Compressed files and zip archives."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from roughsql.errors import InputError, listed, unknown


def _open_zstandard(path: Path) -> Any:
    import pyarrow as pa

    return pa.input_stream(path, compression="zstd")


CODECS: dict[str, tuple[bytes, Callable[[Path], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY|\x17rE)", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "Zstandard": (rb"(\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)", _open_zstandard),
}
"""How each kind of file starts, and what opens it as a stream."""
CONTENT_TYPES = "[Content_Types].xml"
"""The list of an xlsx file's parts, whose names are up to the program that wrote it."""
PACKED_SUFFIX = re.compile(r"(?i)\.(gz|bz2|xz|zst|zstd)$")
NOT_A_TABLE = re.compile(
    r"(?i)^(readme|licen[cs]e|index$)|\.(md|pdf|docx?|html?|png|jpe?g|names|hdr|sas7bcat)$"
)


def codec_of(head: bytes) -> str | None:
    return next((name for name, (mark, _) in CODECS.items() if re.match(mark, head)), None)


def plain_name(name: str) -> PurePosixPath:
    """`t.csv` for `t.csv.gz`."""
    return PurePosixPath(PACKED_SUFFIX.sub("", name))


def is_workbook(archive: zipfile.ZipFile) -> bool:
    names = archive.namelist()
    return "mimetype" in names or CONTENT_TYPES in names or "xl/workbook.xml" in names


def members(archive: zipfile.ZipFile, name: str, pattern: str | None) -> list[str]:
    """The members that match a pattern, or else the archive's one table."""
    files = sorted(
        member
        for member in archive.namelist()
        if not member.endswith("/") and not re.search(r"(^|/)(\.[^/]|__MACOSX/)", member)
    )
    if pattern is not None:
        if (
            found := [pattern]
            if pattern in files
            else [f for f in files if fnmatchcase(f, pattern)]
        ):
            return found
        raise unknown("file", pattern, files, name)
    tables = [file for file in files if not NOT_A_TABLE.search(PurePosixPath(file).name)] or files
    if not tables:
        raise InputError(f"{name} is empty.")
    if len(tables) > 1:
        raise InputError(
            f"{name} holds several files: {listed(tables)}. Name one as"
            f" {f'{name}/{tables[0]}'!r}, or some with a quoted pattern."
        )
    return tables
