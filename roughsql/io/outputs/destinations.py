"""The files that a run writes. Each is checked before the work, so that no work is lost.

All of them appear together when the run's workspace closes, and none if the run fails.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from roughsql.atomic import Draft
from roughsql.errors import InputError
from roughsql.io.outputs.files import NONE, table_suffix, write_table
from roughsql.io.sources.fields import Field, Source
from roughsql.io.sources.frames import open_frame
from roughsql.io.sources.lineage import files_read
from roughsql.sql.syntax import Expr, Relation
from roughsql.sql.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

Name = str | os.PathLike[str]
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".gz")
NOT_TEXT = (*TABLE_SUFFIXES, ".duckdb", ".db", ".sqlite", ".zip", ".pdf", ".png", ".svg", ".docx")
"""Names that promise something other than SQL or a page."""


@dataclass(frozen=True)
class File:
    draft: Draft
    workspace: Workspace

    def __str__(self) -> str:
        return str(self.draft.name)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        self.workspace.drafts.append(self.draft)
        with self.draft.writing() as path:
            yield path


class TextFile(File):
    def write(self, text: str) -> None:
        with self.writing() as path:
            path.write_text(text, encoding="utf-8", newline="")


class RowsFile(File):
    def write(
        self,
        source: Source,
        fields: Sequence[Field],
        *,
        extra: Mapping[str, Expr] = NONE,
        relation: Relation | None = None,
        as_read: bool = False,
    ) -> None:
        with self.writing() as path:
            write_table(
                source,
                fields,
                path,
                self.workspace,
                extra=extra,
                relation=relation,
                as_read=as_read,
            )

    def write_for_people(self, table: "pa.Table") -> None:
        """A table that will be opened in a spreadsheet, where no cell may run as a formula."""
        source = open_frame(table, self.workspace.local)
        self.write(source, [], extra={field.name: field.raw for field in source.fields})


class Destinations:
    """Hands out the files of one run. A name of None, for an option not given, gives None.

    None of them may replace what `source` reads, or one of `files`, such as the store.
    """

    def __init__(
        self,
        workspace: Workspace,
        replace: bool,
        source: Source | None = None,
        files: Sequence[Path] = (),
    ) -> None:
        self._workspace, self._replace = workspace, replace
        self._source, self._files = source, files
        self._taken: set[Path] = set()

    def rows(self, name: Name | None) -> RowsFile | None:
        """For a table, in the format that the name's extension says."""
        if name is None:
            return None
        table_suffix(local_path(name))
        return RowsFile(self._draft(local_path(name)), self._workspace)

    def text(self, name: Name | None, what: str, advice: str = "") -> TextFile | None:
        """For `what`, such as "SQL" or "HTML"."""
        if name is None:
            return None
        path = local_path(name)
        if path.suffix.lower() in NOT_TEXT:
            refuse_source(Draft(path, False), self._sources)
            raise InputError(
                f"{path} would hold {what}, which its name doesn't say. End it with"
                f" .{what.lower()}.{f' {advice}' if advice else ''}"
            )
        return TextFile(self._draft(path), self._workspace)

    def folder(self, name: Name, files: Sequence[str]) -> list[TextFile]:
        """For `files` in a folder, which is made if need be. Its other files are left alone."""
        folder = local_path(name)
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Give the name of a folder.")
        drafts = [self._draft(folder / file, makes_folder=True) for file in files]
        return [TextFile(draft, self._workspace) for draft in drafts]

    def _draft(self, path: Path, makes_folder: bool = False) -> Draft:
        draft = Draft(path, self._replace)
        with draft.explained():
            check_place(draft, makes_folder)
            refuse_source(draft, self._sources)
        if draft.target in self._taken:
            raise InputError(f"Two outputs both name {path}. Give each a file of its own.")
        if draft.target.exists() and not self._replace:
            raise InputError(f"{path} exists. Choose another name, or pass --replace.")
        self._taken.add(draft.target)
        return draft

    @cached_property
    def _sources(self) -> list[Path]:
        return [*(files_read(self._source) if self._source else ()), *self._files]


def local_path(name: Name) -> Path:
    if scheme := re.match(r"[\w+]{2,}://", os.fspath(name)):  # The rest may hold a password.
        raise InputError(f"Results are written to this machine's files, not to {scheme[0]}…")
    return Path(os.path.expanduser(name))


def check_place(draft: Draft, makes_folder: bool = False) -> None:
    """Refuse a name under which no ordinary file can be made."""
    name, target = draft.name, draft.target
    folder = target.parent.parent if makes_folder else target.parent
    if target.is_dir():
        raise InputError(f"{name} is a folder. Give the name of a file.")
    if not folder.is_dir():
        raise InputError(f"Can't write {name}: there is no folder {folder}.")
    # A link that is still one after all links were followed leads round in a circle.
    if target.is_symlink() or (name.exists() and not name.is_file()):
        raise InputError(f"{name} is not an ordinary file. Give the name of one.")
    if not os.access(draft.home, os.W_OK | os.X_OK):
        raise InputError(f"Can't write {name}: the folder {draft.home} is read-only.")


def refuse_source(draft: Draft, sources: Sequence[Path]) -> None:
    """A source may be a folder, such as a Delta table. Nothing is written inside it."""
    for source in sources:
        if source.is_dir() and source.resolve() in draft.target.parents:
            raise InputError(
                f"{draft.name} is inside {source}, a source of this run. Write it elsewhere."
            )
        if draft.target.exists() and source.exists() and draft.target.samefile(source):
            raise InputError(f"{draft.name} is a source of this run. Write to another file.")
