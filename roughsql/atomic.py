"""Files that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from roughsql.errors import InputError


def check_target(target: Path, replace: bool, sources: Sequence[Path] = ()) -> None:
    """Refuse a target that can't be written. Call it before the work, so that none is lost."""
    if not target.parent.is_dir():
        raise InputError(f"Can't write {target}: there is no folder {target.parent}.")
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give the name of a file.")
    if target.exists():
        if any(target.samefile(source) for source in sources):
            raise InputError(f"{target} is a source of this run. Write to another file.")
        if not replace:
            raise InputError(f"{target} exists. Choose another name, or pass --replace.")


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield a path to write. It becomes `target` only if the block ends without an error."""
    try:
        with tempfile.TemporaryDirectory(prefix=".roughsql-", dir=target.parent) as folder:
            draft = Path(folder) / target.name
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            os.replace(draft, target)
    except OSError as error:
        raise InputError(f"Can't write {target}: {error.strerror}.") from error
