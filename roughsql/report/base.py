"""What every result is."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from roughsql.report.document import Document
from roughsql.report.draw.html import as_cell, as_page
from roughsql.report.draw.terminal import as_text


class Report(ABC):
    """A result that can be printed, shown in a notebook, mailed, or turned into JSON."""

    @abstractmethod
    def document(self) -> Document:
        """All that it says to a reader."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    if not TYPE_CHECKING:  # A type checker should still find a misspelled attribute.

        def __getattr__(self, name):
            """Every key of the JSON is an attribute, also one that only some methods give."""
            if not name.startswith("_") and name in (keys := self.to_dict()):
                return _with_records(keys[name])
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.to_dict()})

    def __str__(self) -> str:
        return as_text(self.document())

    def to_html(self) -> str:
        """One page that needs no network."""
        return as_page(self.document())

    def _repr_html_(self) -> str:
        return as_cell(self.document())


class Record(dict[str, Any]):
    """An object of the JSON, whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _with_records(value: Any) -> Any:
    if isinstance(value, dict):
        return Record({key: _with_records(inner) for key, inner in value.items()})
    return list(map(_with_records, value)) if isinstance(value, list) else value
