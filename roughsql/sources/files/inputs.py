"""Finds the files that a location means, unpacks them, and tells their formats."""

import glob
import gzip
import os
import re
import shutil
import sys
import zlib
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import IO

from roughsql.errors import InputError, unknown
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.workspace import Workspace

HEAD_BYTES = 1 << 18
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
UNREADABLE = {
    b"BZh91AY": "is packed with bzip2. Unpack it first.",
    b"\xfd7zXZ": "is packed with xz. Unpack it first.",
    b"\x28\xb5\x2f\xfd": "is packed with Zstandard. Unpack it first.",
    b"SQLite format 3": "is a SQLite database. Export the table as CSV or Parquet.",
    b"ARROW1\0": "is an Arrow file. Save it as Parquet, or pass the table in Python.",
    b"%PDF-": "is a PDF document, not a table.",
}


class Format(StrEnum):
    DELIMITED = "delimited text"
    ARFF = "an ARFF or KEEL file"
    EXCEL = "a spreadsheet"
    JSON = "JSON Lines"
    PARQUET = "a Parquet file"


@dataclass(frozen=True)
class Input:
    name: str
    """What messages call it."""
    path: Path
    """A regular file that holds its unpacked bytes."""
    origin: Path | None
    """The user's own file. None for standard input."""
    format: Format

    def open(self) -> IO[str]:
        """A UTF-8 file as text, with its line ends as they are."""
        return self.path.open(encoding="utf-8-sig", newline="")

    def in_utf8(self, encoding: str | None, workspace: Workspace) -> "Input":
        """A copy in UTF-8. Without `encoding`, the file may be Unicode or Windows-1252."""
        from bs4.dammit import UnicodeDammit

        data = self.path.read_bytes()
        if encoding is None:
            decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
            text, used = decoded.unicode_markup or "", decoded.original_encoding or ""
            if not used.startswith("utf") and "\0" not in text:
                workspace.progress.warn(
                    f"{self.name} is not UTF-8, so it is read as {used}. If letters look wrong,"
                    " pass --encoding."
                )
        else:
            text = _decode(data, encoding, self.name)
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(
                f"{self.name}, line {line}: there is a zero byte, so this is not plain text. If it"
                " is UTF-16 without a byte order mark, pass --encoding utf-16-le."
            )
        path = scratch_path(workspace)
        path.write_text(text, encoding="utf-8", errors="replace", newline="")
        return replace(self, path=path)


def scratch_path(workspace: Workspace) -> Path:
    return workspace.folder / workspace.local.scratch_name()


def path_literal(path: Path) -> Expr:
    """A path for DuckDB's readers, which would take `[` and `*` for a pattern."""
    return q.lit(glob.escape(str(path.absolute())))


def find_inputs(location: str, workspace: Workspace) -> list[Input]:
    if location == "-":
        if sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table, or name a file.")
        return [_unpack("standard input", _spool(sys.stdin.buffer, workspace), None, workspace)]
    try:
        return [_open(path, workspace) for path in _paths(location)]
    except OSError as error:
        raise InputError(f"Can't read {error.filename or location}: {error.strerror}.") from error


def _paths(location: str) -> list[Path]:
    if not location or "\0" in location:
        raise InputError(f"{location!r} is not the name of a file.")
    path = Path(os.path.expanduser(location))
    if path.is_dir():
        suffix = next((file.suffix for file in path.glob("[!._]*.*")), ".csv")
        pattern = str(Path(location) / f"*{suffix}")
        raise InputError(f"{path} is a folder. Name a file, or a quoted pattern: {pattern!r}.")
    if path.exists():
        return [path]
    if "://" in location:
        raise InputError(
            f"roughsql doesn't read {location.partition('://')[0]}:// addresses."
            " Download the file, or pipe it in and pass - as the source."
        )
    if any(mark in location for mark in "*?["):
        matches = sorted(filter(os.path.isfile, glob.glob(str(path), recursive=True)))
        if not matches:
            raise InputError(f"No file matches {location!r}.")
        return [Path(match) for match in matches]
    if not path.parent.is_dir():
        raise InputError(f"There is no file {location!r}, and no folder {str(path.parent)!r}.")
    folder = str(path.parent) if path.parent != Path() else ""
    beside = sorted(file.name for file in path.parent.glob("[!.]*") if file.is_file())
    raise unknown("file", path.name, beside, folder)


def _open(path: Path, workspace: Workspace) -> Input:
    if path.is_file():
        return _unpack(str(path), path, path, workspace)
    with path.open("rb") as pipe:
        return _unpack(str(path), _spool(pipe, workspace), None, workspace)


def _unpack(name: str, path: Path, origin: Path | None, workspace: Workspace) -> Input:
    if _head(path).startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as packed:
                path = _spool(packed, workspace)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged gzip file: {error}.") from error
    return Input(name, path, origin, _format(name, _head(path)))


def _spool(stream: IO[bytes] | gzip.GzipFile, workspace: Workspace) -> Path:
    path = scratch_path(workspace)
    with path.open("wb") as file:
        shutil.copyfileobj(stream, file, 1 << 20)
    return path


def _decode(data: bytes, encoding: str, name: str) -> str:
    try:
        return data.decode(encoding)
    except LookupError as error:
        raise InputError(
            f"There is no encoding {encoding!r}. Try utf-8, utf-16, cp1252 or latin-1."
        ) from error
    except ValueError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{name}, line {line}: this is not {encoding}. Pass another --encoding."
        ) from error


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _format(name: str, head: bytes) -> Format:
    """Content counts for more than the name: a `.dat` file may be KEEL or plain columns."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    # The marks of the text formats are ASCII, which this leaves bare in any Unicode form.
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not start:
        raise InputError(f"{name} is empty.")
    for magic, advice in UNREADABLE.items():
        if head.startswith(magic):
            raise InputError(f"{name} {advice}")
    if head.startswith(b"PAR1\x15") or suffix in (".parquet", ".pq"):
        return Format.PARQUET
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or suffix in SPREADSHEET_SUFFIXES:
        return Format.EXCEL
    if suffix == ".arff" or re.search(rb"(?i)(?:^|[\r\n])[ \t]*@attribute\s", start):
        return Format.ARFF
    if suffix in JSON_SUFFIXES or re.match(rb'(?:\[\s*)?\{\s*"(?:[^"\\]|\\.)*"\s*:', start):
        return Format.JSON
    return Format.DELIMITED
