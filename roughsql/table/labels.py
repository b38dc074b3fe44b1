"""The decision's labels, and the decisions that can't be explained."""

from dataclasses import replace

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.queries import syntax as q
from roughsql.sources.fields import Field, Kind, Source
from roughsql.table.decision_table import FEW_VALUES, Label
from roughsql.table.lookalikes import describe_lookalikes

MAX_LABELS = 10_000


def read_labels(source: Source, field: Field, kind: Kind) -> tuple[tuple[Label, ...], int]:
    """The labels in order, and the number of rows that have none."""
    shown = [field.read(kind), field.read(Kind.NOMINAL)]
    # Grouping a typed column as it is spares a cast to text in every row.
    is_text = field.type.is_type(*exp.DataType.TEXT_TYPES)
    group = [q.lit(1), q.lit(2)] if is_text else [field.raw]
    limit = MAX_LABELS + 10
    found = source.engine.fetch(
        q.select([*shown, q.count()], source.relation, group=group, limit=limit)
    )
    if not found:
        raise InputError(f"{source.name} has no rows.")
    labels: dict[str | float, Label] = {}
    for value, text, rows in sorted(row for row in found if row[0] is not None):
        first = labels.get(value, Label(value, text, 0))
        labels[value] = replace(first, rows=first.rows + rows)
    texts = [label.text for label in labels.values() if kind is Kind.NOMINAL]
    if len(texts) <= MAX_LABELS and (warning := describe_lookalikes({field.name: texts})):
        source.engine.progress.warn(warning)
    return tuple(labels.values()), sum(rows for value, _, rows in found if value is None)


def check_labels(name: str, kind: Kind, labels: tuple[Label, ...], declared: bool) -> None:
    """Refuse a decision that isn't a set of classes. `declared` is true under --nominal."""
    other = "Choose another column with --decision"
    if not labels:
        raise InputError(f"The decision {name!r} is missing in every row. {other}.")
    if len(labels) == 1:
        raise InputError(
            f"The decision {name!r} has only one label, {labels[0].text!r}, so there is no other"
            f" class to tell it from. {other}."
        )
    count = f"{len(labels):,}" if len(labels) <= MAX_LABELS else f"more than {MAX_LABELS:,}"
    if kind is not Kind.NOMINAL and _looks_continuous(labels):
        raise InputError(
            f"The decision {name!r} looks continuous: it has {count} values. {other}, turn it into"
            " classes first, or pass it to --nominal if each value really is a class."
        )
    if len(labels) > MAX_LABELS:
        raise InputError(f"The decision {name!r} has {count} labels, which is the limit. {other}.")
    rows = sum(label.rows for label in labels)
    if not declared and len(labels) > 2 * FEW_VALUES and len(labels) >= 0.9 * rows:
        raise InputError(
            f"The decision {name!r} looks like an identifier: it has {count} labels in {rows:,}"
            f" rows. {other}, or pass it to --nominal if each value really is a class."
        )


def _looks_continuous(labels: tuple[Label, ...]) -> bool:
    numbers = [float(label.value) for label in labels]
    if not all(number.is_integer() for number in numbers):
        return len(numbers) > FEW_VALUES
    # Whole numbers may be class codes. Those recur, and when they are many they have few gaps.
    seldom = 4 * len(numbers) > sum(label.rows for label in labels)
    scattered = len(numbers) > 100 and numbers[-1] - numbers[0] > 2 * len(numbers)
    return len(numbers) > 2 * FEW_VALUES and (seldom or scattered)
