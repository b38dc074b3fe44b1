"""Everything that one run opens, so that all of it is closed whatever happens."""

import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from roughsql.atomic import DISK_FAULTS, Draft
from roughsql.errors import EngineError
from roughsql.progress import Progress
from roughsql.sql.engines.duckdb import DuckDB


class Workspace(ExitStack):
    def __init__(
        self,
        progress: Progress | None = None,
        memory_limit: str | None = None,
        dialect: str | None = None,
    ) -> None:
        super().__init__()
        self.progress = progress or Progress()
        self.memory_limit = memory_limit
        self.dialect = dialect
        """That of a DB-API connection whose driver doesn't tell."""
        self.drafts: list[Draft] = []
        """The files written so far. They appear last of all, and only if nothing failed."""
        self.push(self._finish)

    def nested(self) -> "Workspace":
        """For what should be closed before the run ends."""
        return Workspace(self.progress, self.memory_limit, self.dialect)

    @cached_property
    def local(self) -> DuckDB:
        """A private DuckDB, for files and for small tables fetched from another engine."""
        return self.enter_context(DuckDB(self.progress, memory_limit=self.memory_limit))

    @cached_property
    def folder(self) -> Path:
        """A private folder for scratch files."""
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="roughsql-")))

    def _finish(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if error is None and self.drafts:
                for draft in self.drafts:
                    draft.check()
                self.progress.committing()
                for draft in self.drafts:
                    draft.publish()
        finally:
            for draft in self.drafts:
                draft.discard()
        if isinstance(error, OSError) and error.errno in DISK_FAULTS:
            raise EngineError(
                f"Can't use scratch files: {error.strerror}. Point TMPDIR at another disk."
            ) from error
