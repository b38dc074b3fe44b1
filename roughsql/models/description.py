"""What every model records of its training table, whatever its kind."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.decision_table import DecisionTable
from roughsql.table.labels import label_texts
from roughsql.table.profile import is_integer


class Description(TypedDict):
    """Fields of `Model`."""

    decision: str
    decision_type: ValueType
    labels: tuple[str, ...]
    columns: tuple[Column, ...]
    method: str
    options: Mapping[str, Any]
    source_columns: tuple[str, ...]
    unit_weight: float


def describe(
    table: DecisionTable, columns: Sequence[Column], method: str, options: Mapping[str, Any]
) -> Description:
    labels = label_texts(table)
    return Description(
        decision=table.decision,
        decision_type=_decision_type(table, labels),
        labels=labels,
        columns=tuple(columns),
        method=method,
        options=options,
        source_columns=tuple(
            sorted(f.name for f in table.source.fields if f.name != table.decision)
        ),
        unit_weight=table.scale / table.weighting_efficiency,
    )


def _decision_type(table: DecisionTable, labels: Sequence[str]) -> ValueType:
    field = table.source.field(table.decision)
    if field.type.is_type(exp.DType.BOOLEAN):
        return ValueType.BOOLEAN if table.decision_kind is Kind.NOMINAL else ValueType.INTEGER
    if labels and (field.holds_text or field.form.dates):
        return ValueType.TEXT
    if table.decision_kind is Kind.DATE:
        return ValueType.DATE
    if table.decision_kind is Kind.NUMBER or field.type.is_type(*exp.DataType.NUMERIC_TYPES):
        if all(re.fullmatch(r"[-+]?[0-9]{1,18}", label) for label in labels):
            return ValueType.INTEGER
        if not is_integer(field):
            return ValueType.NUMBER
    return ValueType.TEXT
