"""The record of how a table was read. A model keeps it, so that new rows are read the same way."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

BLANKS = ("", " ")
"""Missing in any table. A file's empty cells are NULL, and a table's may be these."""
WORD_STEP = 1e300
"""A word among numbers is read as a multiple of this, which no measurement reaches."""


@dataclass(frozen=True)
class Form:
    """How the cells of one column are written."""

    missing: tuple[str, ...] = ()
    """The marks for a missing value that the column has, besides those of the whole table."""
    decimal: str = ""
    """A point or a comma. Empty if nothing showed which."""
    whole: bool = False
    """Whether its numbers are all written without a fraction."""
    signs: str = ""
    """What its numbers hold that a cast can't read, such as marks of thousands and brackets."""
    unit: str = ""
    """What stands beside its numbers, such as $, % or kg."""
    words: tuple[str, ...] = ()
    """The words among its numbers, such as <LOD, in sorted order."""
    dates: tuple[str, ...] = ()
    """The `strptime` formats of its days, if they aren't ISO."""
    zoned: bool = False
    """Whether its times have an offset from UTC."""
    truths: tuple[str, ...] = ()
    """Its words for false and true, if it holds nothing else."""
    single: bool = False
    """Whether its numbers were stored in single precision."""
    stored_as: str = field(default="", compare=False)
    """`integer`, `number` or `text`, if SQL can compare the cells as they are: they have that type,
    or are in a file from which any loader gives them that type."""

    @property
    def word_values(self) -> dict[str, float]:
        """The number that stands for each word: below all others for `<…`, else above them.

        So a column with words is still one ordered column of doubles, to bin, store and score.
        """
        below = [word for word in self.words if word.startswith(("<", "≤"))]
        above = [word for word in self.words if word not in below]
        return {
            word: sign * place * WORD_STEP
            for sign, words in ((-1, below), (1, above))
            for place, word in enumerate(words, 1)
        }


@dataclass(frozen=True)
class Style:
    """How a table is written."""

    separator: str = ""
    """Empty unless the table is delimited text. A space stands for any run of spaces."""
    encoding: str = ""
    """Empty unless the user gave one."""
    skipped: int = 0
    """The records above the first row."""
    untidy: bool = False
    """Whether cells had padding, or rows had too few or too many cells."""
    header: bool = True
    headings: tuple[str, ...] = ()
    """The cells in the header's other rows, such as units and types."""
    row_names: bool = False
    """Whether each row starts with a name, for which the header has no cell."""
    bare_missing: str = ""
    """In a file that quotes all its text, the mark that is missing where it has no quotes."""
    missing: tuple[str, ...] = ()
    """The marks that are missing in every column."""
    forms: Mapping[str, Form] = field(default_factory=dict)
    """By the name of the column."""
    exact_names: bool = field(default=False, compare=False)
    """Whether the names come from an engine that keeps them in capitals unless they were quoted."""
    recorded: bool = True
    """False where this is only inferred, from the options of a model that has no record."""

    def only(self, columns: Iterable[str]) -> Self:
        """The record that a model of these columns needs."""
        forms = {name: self.forms.get(name, Form()) for name in columns}
        return replace(self, skipped=0, untidy=False, forms=forms)

    def to_json(self) -> dict[str, Any]:
        """A value for `json.dumps`. Whatever has its default is left out."""
        return _written(self) | {"forms": {name: _written(f) for name, f in self.forms.items()}}

    @classmethod
    def from_json(cls, value: Any) -> Self:
        """Raises ValueError for anything that `to_json` could not have given."""
        parts = _parsed(cls(), value)
        forms = {name: Form(**_parsed(Form(), f)) for name, f in parts.pop("forms", {}).items()}
        return cls(**parts, forms=forms)


def _written(record: Form | Style) -> dict[str, Any]:
    parts = asdict(record).items()
    return {
        key: list(part) if isinstance(part, tuple) else part
        for key, part in parts
        if part != getattr(type(record)(), key)
    }


def _parsed(defaults: Form | Style, value: Any) -> dict[str, Any]:
    """The parts of a JSON object, each checked against the type of its default."""
    if not isinstance(value, dict):
        raise ValueError(f"expected an object, not {value!r}")
    parts = {key: tuple(part) if isinstance(part, list) else part for key, part in value.items()}
    for key, part in parts.items():
        texts = not isinstance(part, tuple) or all(isinstance(one, str) for one in part)
        if key not in vars(defaults) or type(part) is not type(vars(defaults)[key]) or not texts:
            raise ValueError(f"{key} can't be {part!r}")
    return parts
