from dataclasses import dataclass

import pytest

from roughsql.io.sources.fields import Source
from roughsql.io.sources.open import open_source
from roughsql.options import Reading
from roughsql.progress import Progress
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace


class Listener(Progress):
    def __init__(self):
        self.warnings = []

    def warn(self, text):
        self.warnings.append(text)


@dataclass
class Opened:
    source: Source
    warnings: list[str]

    @property
    def names(self):
        return [field.name for field in self.source.fields]

    @property
    def kinds(self):
        return [field.kind for field in self.source.fields]

    @property
    def rows(self):
        """Each cell as a value of its column's own kind."""
        return self._fetch(field.read(field.kind) for field in self.source.fields)

    @property
    def table(self):
        return self.names, self.kinds, self.rows

    def column(self, name, kind=None):
        field = self.source.field(name)
        return [value for (value,) in self._fetch([field.read(kind or field.kind)])]

    def _fetch(self, cells):
        return self.source.engine.fetch(q.select(cells, self.source.relation))


@pytest.fixture
def workspace():
    with Workspace(Listener()) as workspace:
        yield workspace


@pytest.fixture
def read(workspace):
    """Open any source."""

    def read(source, **options):
        workspace.progress.warnings = []
        opened = open_source(source, Reading(**options), workspace)
        return Opened(opened, workspace.progress.warnings)

    return read


@pytest.fixture
def load(read, tmp_path):
    """Save text or bytes as a file, and open that."""

    def load(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return load
