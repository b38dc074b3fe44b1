"""Makes each file that a location means a plain local one, of a known format."""

import glob
import shutil
import sys
import zipfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from roughsql.errors import InputError
from roughsql.io.sources.files.declared.c45 import is_c45
from roughsql.io.sources.files.declared.rseslib import is_rseslib_header
from roughsql.io.sources.files.formats import Format, first_lines, format_of
from roughsql.io.sources.files.locations import FoundFile, find_files, locate
from roughsql.io.sources.files.packing import CODECS, codec_of, is_workbook, members, plain_name
from roughsql.io.sources.lake.folders import Place
from roughsql.io.sources.lake.secrecy import reading
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.sql.workspace import Workspace

HEAD_BYTES = 1 << 18
DEEPEST_ARCHIVE = 3
"""Kaggle nests zip archives. One that holds itself must not be opened for ever."""
COMPANIONS = {
    ".names": (Format.C45, (".data", ".test", ".cases")),
    ".hdr": (Format.RSESLIB, (".dat", ".trn", ".tst")),
}
"""The suffixes of files that declare columns, and those of the files whose columns they are."""


@dataclass(frozen=True)
class InputFile:
    name: str
    """What messages call it."""
    path: Path
    """A regular file that holds its unpacked bytes."""
    origin: Path | None
    """The user's own file. None for standard input and for a file on a server."""
    format: Format
    companion: "InputFile | None" = None
    """The file beside it that declares its columns or labels its values."""

    def undeclared(self) -> "InputFile":
        """As plain delimited text, if only a file beside it makes it anything else."""
        is_declared = self.companion and self.format is not Format.SAS
        return replace(self, format=Format.DELIMITED, companion=None) if is_declared else self

    def open(self) -> IO[str]:
        """A UTF-8 file as text, with its line ends as they are."""
        return self.path.open(encoding="utf-8-sig", newline="")

    def in_utf8(self, encoding: str | None, workspace: Workspace) -> "InputFile":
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


def find_inputs(location: str, workspace: Workspace) -> list[InputFile]:
    if location != "-":
        return fetch_inputs(find_files(locate(location)), workspace)
    if sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table, or name a file.")
    with reading("standard input"):
        piped = _spool(lambda: nullcontext(sys.stdin.buffer), workspace)
    return _inputs(_File(piped, "standard input", None), workspace)


def fetch_inputs(found: Sequence[FoundFile], workspace: Workspace) -> list[InputFile]:
    inputs = []
    for place, member in found:
        origin = place if isinstance(place, Path) and place.is_file() else None
        inputs += _inputs(_File(place, str(place), origin), workspace, member)
    return inputs


class _File(NamedTuple):
    place: Place | zipfile.Path
    name: str
    origin: Path | None
    depth: int = 0
    """The number of archives around it."""

    @property
    def suffix(self) -> str:
        return plain_name(self.place.name).suffix.lower()

    def beside(self, *names: str) -> "_File | None":
        """The first of these files that its folder has. `*` stands for its own stem."""
        own = plain_name(self.place.name)
        folder: Any = self.place.parent  # The stubs give a zip archive's folders no methods.
        for pattern in (*names, *(name.upper() for name in names if own.suffix.isupper())):
            name = pattern.replace("*", own.stem)
            if (other := folder / name).is_file():
                origin = other if isinstance(other, Path) else self.origin
                return _File(other, self.name.removesuffix(self.place.name) + name, origin)
        return None


def _inputs(file: _File, workspace: Workspace, member: str | None = None) -> list[InputFile]:
    if file.suffix in COMPANIONS:
        return [_declared_by(file, workspace)]
    path = _unpacked(file, workspace)
    head = _head(path)
    if head.startswith(b"PK") and zipfile.is_zipfile(path) and file.depth < DEEPEST_ARCHIVE:
        with reading(file.name), zipfile.ZipFile(path) as archive:
            if not is_workbook(archive):
                inside = (
                    _File(zipfile.Path(archive, m), f"{file.name}/{m}", file.origin, file.depth + 1)
                    for m in members(archive, file.name, member)
                )
                return [found for inner in inside for found in _inputs(inner, workspace)]
    elif file.suffix == ".zip" and head.startswith(b"PK"):
        raise InputError(f"{file.name} is a damaged zip archive.")
    found = InputFile(file.name, path, file.origin, format_of(file.name, file.suffix, head))
    return [_with_companion(found, file, workspace)]


def _with_companion(found: InputFile, file: _File, workspace: Workspace) -> InputFile:
    if found.format is Format.SAS and (catalog := file.beside("*.sas7bcat", "formats.sas7bcat")):
        return replace(found, companion=_as(Format.SAS, catalog, workspace))
    for suffix, (format_, declared) in COMPANIONS.items():
        is_bare = found.format is Format.DELIMITED and file.suffix in declared
        if is_bare and (other := file.beside(f"*{suffix}")):
            companion = _as(format_, other, workspace)
            lines, rows = first_lines(companion.path.read_bytes()), first_lines(_head(found.path))
            if is_c45(lines, rows) if format_ is Format.C45 else is_rseslib_header(lines):
                return replace(found, format=format_, companion=companion)
    return found


def _declared_by(file: _File, workspace: Workspace) -> InputFile:
    """The rows of a .names or .hdr file that the user named."""
    format_, suffixes = COMPANIONS[file.suffix]
    rows = file.beside(*(f"*{suffix}" for suffix in suffixes))
    if rows is None:
        raise InputError(
            f"{file.name} only declares columns, and no {suffixes[0]} file is beside it."
        )
    found = _as(format_, rows, workspace)
    if format_of(rows.name, rows.suffix, _head(found.path)) is format_:  # It has its own header.
        return found
    return replace(found, companion=_as(format_, file, workspace))


def _as(format_: Format, file: _File, workspace: Workspace) -> InputFile:
    return InputFile(file.name, _unpacked(file, workspace), file.origin, format_)


def _unpacked(file: _File, workspace: Workspace) -> Path:
    place = file.place
    with reading(file.name):
        is_plain = isinstance(place, Path) and place.is_file()
        path = Path(str(place)) if is_plain else _spool(lambda: place.open("rb"), workspace)
        codec = codec_of(_head(path))
    if codec is None:
        return path
    with reading(file.name, f"is a damaged {codec} file"):
        return _spool(lambda: CODECS[codec][1](path), workspace)


def _spool(open_stream: Callable[[], Any], workspace: Workspace) -> Path:
    path = scratch_path(workspace)
    with open_stream() as stream, path.open("wb") as file:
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
