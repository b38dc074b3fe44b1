"""Gives a caller back their own data frame, with columns added."""

from typing import TYPE_CHECKING, Any

from roughsql.imported import is_instance

if TYPE_CHECKING:
    import pyarrow as pa


def with_columns(frame: Any, added: "pa.Table") -> Any:
    """A new pandas or Polars frame. `added` has a row for each of its rows, in their order."""
    if is_instance(frame, "DataFrame", "polars"):
        return frame.hstack(type(frame)(added))
    # Arrays are assigned by position. Series would be matched by an index, which may repeat.
    return frame.assign(**{name: cells.array for name, cells in added.to_pandas().items()})
