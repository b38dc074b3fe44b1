"""Tells the folders that are tables. Only their logs know which of their files are live."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from roughsql.errors import InputError
from roughsql.io.sources.lake.remote import Bucket, Remote

Place: TypeAlias = Path | Remote

DELTA, ICEBERG, HUDI = "Delta", "Iceberg", "Hudi"
METADATA = (".metadata.json", ".metadata.json.gz")


class TableFolder(NamedTuple):
    format: str
    folder: Path | Bucket
    metadata: Path | Bucket | None = None
    """The version of an Iceberg table, if the user named one."""

    @property
    def advice(self) -> str:
        way_out = "Read it through Spark." if self.format == HUDI else "Name that folder."
        return (
            f"the {self.format} table {str(self.folder)!r}, whose files may hold rows that were"
            f" deleted or replaced. {way_out}"
        )


def table_at(place: Place) -> TableFolder | None:
    if not isinstance(place, Path | Bucket):
        return None
    if place.name.endswith(METADATA) and place.is_file():
        folder = place.absolute().parent if isinstance(place, Path) else place.parent
        return TableFolder(ICEBERG, folder.parent, place)
    with suppress(OSError, InputError):  # One may be allowed to read a file, but not to list.
        if not place.is_dir():
            return None
        if (place / "_delta_log").is_dir():
            return TableFolder(DELTA, place)
        if metadata_files(place):
            return TableFolder(ICEBERG, place)
        if (place / ".hoodie").is_dir():
            return TableFolder(HUDI, place)
    return None


def table_around(places: Iterable[Place]) -> TableFolder | None:
    """A table that holds any of these files or folders, at any depth."""
    folders: dict[Place, None] = {}
    for place in places:
        if isinstance(place, Path | Bucket):
            real = place.resolve() if isinstance(place, Path) else place
            # A folder named key=value is a partition, and a bucket may have thousands.
            folders |= {folder: None for folder in real.parents if "=" not in folder.name}
    return next(filter(None, map(table_at, folders)), None)


def metadata_files(folder: Path | Bucket) -> list[Path | Bucket]:
    inner = folder / "metadata"
    return [f for f in inner.iterdir() if f.name.endswith(METADATA)] if inner.is_dir() else []
