"""Files on servers, with as much of `pathlib.Path` as the readers use.

Credentials are left to pyarrow and fsspec, and `str` of a remote file never shows any.
"""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, Self
from urllib.parse import urlsplit

from roughsql.errors import InputError
from roughsql.io.sources.lake.secrecy import library, reading

BUCKETS = {"s3": "s3", "s3a": "s3", "gs": "gs", "gcs": "gs"}
PATIENCE = 60
"""The seconds for which a server may be silent."""


@dataclass(frozen=True)
class Remote(ABC):
    scheme: str
    path: str
    """From the bucket or host on."""
    filesystem: Any = field(compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.path}"

    def __truediv__(self, name: str) -> Self:
        return self.at(f"{self.path}/{name}")

    def at(self, path: str) -> Self:
        return replace(self, path=path)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def parent(self) -> Self:
        return self.at(posixpath.dirname(self.path))

    @abstractmethod
    def is_file(self) -> bool: ...

    @abstractmethod
    def open(self, mode: str = "rb") -> Any:
        """The bytes from first to last."""

    @abstractmethod
    def open_seekable(self) -> Any:
        """A file that fetches only the ranges that are read. None if the server can't do that."""


@dataclass(frozen=True)
class Bucket(Remote):
    """A file or folder in S3 or Google Cloud Storage."""

    @property
    def parents(self) -> list[Self]:
        return [self.parent, *self.parent.parents] if "/" in self.path else []

    def is_file(self) -> bool:
        return self._type() == "File"

    def is_dir(self) -> bool:
        return self._type() == "Directory"

    def exists(self) -> bool:
        return self._type() != "NotFound"

    def iterdir(self) -> Iterator[Self]:
        return (self.at(info.path) for info in self._list(recursive=False))

    def matches(self) -> list[Self]:
        """The files that this path means as a pattern, as `glob` would find them on a disk."""
        folder = self.at(posixpath.dirname(re.split(r"[*?\[]", self.path)[0]))
        if not folder.path:
            raise InputError(f"{self}: a pattern can't stand for the bucket.")
        listed = folder._list(
            recursive="/" in self.path[len(folder.path) + 1 :] or "**" in self.name
        )
        files, parts = sorted(info.path for info in listed if info.is_file), self.path.split("/")
        return [self.at(file) for file in files if _fits(file.split("/"), parts)]

    def open(self, mode: str = "rb") -> Any:
        return self.filesystem.open_input_stream(self.path, compression=None)

    def open_seekable(self) -> Any:
        return self.filesystem.open_input_file(self.path)

    def _type(self) -> str:
        with reading(str(self)):
            return str(self.filesystem.get_file_info(self.path).type.name)

    def _list(self, recursive: bool) -> list[Any]:
        from pyarrow.fs import FileSelector

        with reading(str(self)):
            return list(self.filesystem.get_file_info(FileSelector(self.path, True, recursive)))


@dataclass(frozen=True)
class Web(Remote):
    """A file at an http or https address."""

    user: str = field(default="", repr=False)
    query: str = field(default="", repr=False)

    def is_file(self) -> bool:
        """A query belongs to one file, so no other is looked for with it."""
        with suppress(Exception):
            return not self.query and bool(self.filesystem.exists(self._address))
        return False

    def open(self, mode: str = "rb") -> Any:
        return self.filesystem.open(self._address, block_size=0)

    def open_seekable(self) -> Any:
        file = self.filesystem.open(self._address, cache_type="none")
        with suppress(ValueError):  # The server gives no size, or ignores ranges.
            file.seek(-1, os.SEEK_END)
            file.read(1)
            file.seek(0)
            return file
        file.close()
        return None

    @property
    def _address(self) -> str:
        return f"{self.scheme}://{self.user}{self.path}{'?' if self.query else ''}{self.query}"


def is_address(location: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]*://", location))


def remote_at(address: str) -> Remote:
    scheme, _, rest = address.partition("://")
    if (scheme := scheme.lower()) in ("http", "https"):
        return _web(address)
    if scheme not in BUCKETS:
        raise InputError(
            f"roughsql doesn't read {scheme}:// addresses."
            " Download the file, or pipe it in and pass - as the source. In Python, you can open a"
            " Delta or Iceberg table with its own library, and pass that."
        )
    bucket = rest.partition("/")[0]
    if not re.fullmatch(r"[\w.*-]+", bucket) or re.search(r"\?[\w-]+=", rest):
        raise InputError(
            f"Write the address as {scheme}://bucket/path. Credentials and settings come from the"
            " environment."
        )
    from pyarrow import fs

    scheme = BUCKETS[scheme]
    with reading(f"{scheme}://{rest}"):
        if scheme == "gs":
            return Bucket(scheme, rest.rstrip("/"), fs.GcsFileSystem())
        region = s3_region() or fs.resolve_s3_region(bucket)
        store = fs.S3FileSystem(
            region=region, endpoint_override=s3_endpoint(), request_timeout=PATIENCE
        )
        return Bucket(scheme, rest.rstrip("/"), store)


def s3_endpoint() -> str | None:
    """The address of an S3 store other than Amazon's, from the variables of the AWS tools."""
    return os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")


def s3_region() -> str | None:
    """None for Amazon, which knows each bucket's. It is never asked about another store's."""
    given = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    return (given or "us-east-1") if s3_endpoint() else None


def _web(address: str) -> Web:
    try:
        parts = urlsplit(address)
        _ = parts.port
    except ValueError:
        raise InputError("The address has no valid host and port. Escape any password.") from None
    aiohttp = library("aiohttp", "http", "a web address")
    timeout = aiohttp.ClientTimeout(total=None, sock_connect=PATIENCE, sock_read=PATIENCE)
    filesystem = library("fsspec", "http", "a web address").filesystem(
        "http",
        skip_instance_cache=True,
        encoded=bool(parts.query),  # A signature covers the address byte for byte.
        client_kwargs={"timeout": timeout, "trust_env": True},
    )
    user, at, host = parts.netloc.rpartition("@")
    return Web(parts.scheme, host + parts.path, filesystem, user + at, parts.query)


def _fits(names: list[str], pattern: list[str]) -> bool:
    if not names or not pattern:
        return names == pattern
    if names[0].startswith(".") and not pattern[0].startswith("."):
        return False
    if pattern[0] == "**":
        rest = _fits(names[1:], pattern) or _fits(names, pattern[1:])
        return rest or (len(names) == len(pattern) == 1)
    return fnmatchcase(names[0], pattern[0]) and _fits(names[1:], pattern[1:])
