"""Files that appear whole and durable, or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from roughsql.errors import EngineError, InputError, RoughSQLError

DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
"""Causes that lie with the machine. Any other lies with the name that the user gave."""


class Appeared(InputError):
    """Another writer made the file after it had been checked."""


class Draft:
    """A file in a hidden folder beside its target, until `publish` gives it the target's name."""

    def __init__(self, name: Path, replace: bool) -> None:
        self.name, self.replace = name, replace
        self.target = Path(os.path.realpath(name))
        """The file that `name` leads to. A symbolic link stays, and leads to the new file."""
        self._folder: Path | None = None

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield the path to write. What the block wrote is on the disk when it ends."""
        with self.explained():
            self._folder = Path(tempfile.mkdtemp(prefix=".roughsql-", dir=self.home))
            yield self._folder / self.name.name
            # A network disk may report only now that it is full.
            _sync(self._folder / self.name.name, os.O_RDWR)

    @property
    def home(self) -> Path:
        """The target's folder, or the nearest above it that exists."""
        return next(folder for folder in self.target.parents if folder.exists())

    def check(self) -> None:
        if not self.replace and self.target.exists():
            raise self._appeared()

    def publish(self) -> None:
        assert self._folder is not None
        draft, target = self._folder / self.name.name, self.target
        with self.explained():
            target.parent.mkdir(exist_ok=True)
            if self.replace:
                _inherit(draft, target)
                os.replace(draft, target)
            else:
                self._claim(draft)
        with suppress(OSError):  # Not every system can sync a folder.
            _sync(target.parent, os.O_RDONLY)

    def discard(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a failure to write into one message, which names the user's file."""
        try:
            yield
        except OSError as error:
            kind = EngineError if error.errno in DISK_FAULTS else InputError
            cause = os.strerror(error.errno) if error.errno else error
            raise kind(f"Can't write {self.name}: {cause}.") from error
        except RoughSQLError as error:
            if self._folder is not None and self._folder.name in str(error):
                for cause in map(os.strerror, DISK_FAULTS):  # as DuckDB words them
                    if cause in str(error):
                        raise EngineError(f"Can't write {self.name}: {cause}.") from error
            raise

    def _claim(self, draft: Path) -> None:
        """Take the target's name only if it is free. Unlike a rename, a link fails if it isn't."""
        try:
            os.link(draft, self.target)
        except FileExistsError:
            raise self._appeared() from None
        except OSError:  # The file system has no links.
            self.check()
            os.rename(draft, self.target)

    def _appeared(self) -> Appeared:
        return Appeared(
            f"{self.name} appeared during the run, and was left as it is. Choose another name, or"
            " pass --replace."
        )


def _inherit(draft: Path, target: Path) -> None:
    """Whoever could read the old file can read the new one, and nobody else."""
    with suppress(FileNotFoundError):
        old = target.stat()
        with suppress(OSError, AttributeError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
        draft.chmod(old.st_mode)


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
