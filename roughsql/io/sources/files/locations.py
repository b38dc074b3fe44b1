"""Finds the files that a path, an address or a pattern means."""

import glob
import os
import re
from pathlib import Path
from typing import NamedTuple

from roughsql.errors import InputError, unknown
from roughsql.io.sources.lake.folders import Place, table_around
from roughsql.io.sources.lake.remote import Bucket, Remote, is_address, remote_at

DATA_SUFFIXES = (".parquet", ".orc", ".avro")
"""The files in which the tables of a lake keep rows."""


class FoundFile(NamedTuple):
    file: Place
    member: str | None = None
    """The name or pattern to read, if the file is a zip archive."""


def locate(location: str) -> Place:
    if not location or "\0" in location:
        raise InputError(f"{location.partition('?')[0]!r} is not the name of a file.")
    if location.startswith("file://"):
        from urllib.request import url2pathname

        return Path(url2pathname(location.removeprefix("file://")))
    if is_address(location) and not os.path.exists(location):
        return remote_at(location)
    return Path(os.path.expanduser(location))


def find_files(place: Place) -> list[FoundFile]:
    """The files in the order of their names."""
    if isinstance(place, Remote) and not isinstance(place, Bucket):
        file, mark, member = place.path.partition(".zip/")
        return [FoundFile(place.at(f"{file}.zip"), member) if mark and member else FoundFile(place)]
    if place.is_dir():
        raise _is_a_folder(place)
    if place.exists():
        return [FoundFile(place)]
    for archive in place.parents:
        if archive.name.lower().endswith(".zip") and archive.is_file():
            return [FoundFile(archive, str(place).removeprefix(f"{archive}{os.sep}"))]
    if any(mark in str(place) for mark in "*?["):
        return [FoundFile(file) for file in _matches(place)]
    if isinstance(place, Bucket):
        raise InputError(f"There is no file {str(place)!r}.")
    if not place.parent.is_dir():
        raise InputError(f"There is no file {str(place)!r}, and no folder {str(place.parent)!r}.")
    folder = str(place.parent) if place.parent != Path() else ""
    beside = sorted(file.name for file in place.parent.glob("[!.]*") if file.is_file())
    raise unknown("file", place.name, beside, folder)


def _matches(pattern: Path | Bucket) -> list[Place]:
    found: list[Place] = []
    if isinstance(pattern, Bucket):
        found += pattern.matches()
    else:
        found += map(Path, sorted(filter(os.path.isfile, glob.glob(str(pattern), recursive=True))))
    if not found:
        raise InputError(f"No file matches {str(pattern)!r}.")
    if table := table_around(file for file in found if file.name.endswith(DATA_SUFFIXES)):
        raise InputError(f"{str(pattern)!r} matches files of {table.advice}")
    return found


def _is_a_folder(folder: Path | Bucket) -> InputError:
    if table := table_around([folder]):
        return InputError(f"{folder} is a part of {table.advice}")
    inner = pattern = folder
    while True:
        children = sorted((c for c in inner.iterdir() if c.name[0] not in "._"), key=str)
        if not (children and re.fullmatch(r".+=.*", children[0].name) and children[0].is_dir()):
            break
        inner, pattern = children[0], pattern / "*"
    suffixes = (Path(child.name).suffix for child in children if child.is_file())
    pattern /= f"*{next(filter(None, suffixes), '.csv')}"
    return InputError(f"{folder} is a folder. Name a file, or a quoted pattern: {str(pattern)!r}.")
