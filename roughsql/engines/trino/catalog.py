"""Trino's and Athena's tables."""

import json
from collections.abc import Iterator, Sequence
from typing import ClassVar

from sqlglot import exp

from roughsql.engines.portable.catalog import Catalog, T, Upload
from roughsql.errors import InputError
from roughsql.queries import syntax as q


class Trino(Catalog):
    current_schema = "CURRENT_SCHEMA"
    column_types: ClassVar = {
        T.TIMESTAMPNTZ: "TIMESTAMP(6)",
        T.TIMESTAMPTZ: "TIMESTAMP(6) WITH TIME ZONE",
    }

    def uploaded(self, content: Upload) -> Iterator[str]:
        """Cells travel as text in one literal of JSON, since VALUES is slow to plan."""
        types = enumerate(map(self.declared, content.types), 1)
        cells = ", ".join(f"CAST(cells[{place}] AS {type_})" for place, type_ in types)
        for rows in content.written([_as_json] * len(content.types), "[{}]"):
            array = f"CAST(JSON_PARSE({self.sql(q.lit(f'[{rows}]'))}) AS ARRAY(ARRAY(VARCHAR)))"
            yield f"SELECT {cells} FROM UNNEST({array}) AS t (cells)"


class Athena(Trino):
    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        raise InputError(
            "Athena can't put finished tables in place in one step. Store the model in a DuckDB"
            " file, and put the SELECT from roughsql export after CREATE TABLE … AS."
        )


def _as_json(cell: object) -> str:
    text = json.dumps(cell) if isinstance(cell, float) else str(cell)
    return "null" if cell is None else json.dumps(text, ensure_ascii=False)
