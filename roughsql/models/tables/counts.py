"""The training rows of a node or a rule, as cells of its own row and rows of `counts`."""

from collections.abc import Iterable

from roughsql.models.tables.records import Record
from roughsql.table.concepts.counts import Counts


def counts_cells(counts: Counts) -> Record:
    figures = counts.rows, counts.region, counts.mean, counts.deviation
    return dict(zip(("support", "region", "mean", "deviation"), figures, strict=True))


def counts_records(key: str, id_: int, counts: Counts) -> list[Record]:
    return [{key: id_, "label": x, "row_count": rows} for x, rows in counts.by_label.items()]


def read_counts(cells: Record, counted: Iterable[Record]) -> Counts:
    by_label = {row["label"]: row["row_count"] for row in counted}
    return Counts(cells["support"], by_label, cells["mean"], cells["deviation"])
