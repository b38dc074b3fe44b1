"""Trino's and Athena's tables."""

import json
from typing import ClassVar

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.sql import syntax as q
from roughsql.sql.engines.portable.catalog import Catalog, Computed, T, Texts, Upload
from roughsql.sql.engines.trino.dialect import PHRASES, WALL_CLOCK
from roughsql.sql.syntax import Expr


class Trino(Catalog):
    current_schema = "CURRENT_SCHEMA"
    # Names are kept in lower case. With a function of table_schema, every schema would be listed.
    tables_sql = (
        "SELECT table_catalog, table_schema, table_name, table_type"
        " FROM {catalog}information_schema.tables WHERE table_schema = LOWER({schema})"
    )
    column_types: ClassVar = {
        T.TIMESTAMPNTZ: "TIMESTAMP(6)",
        T.TIMESTAMPTZ: "TIMESTAMP(6) WITH TIME ZONE",
    }

    def as_text(self, content: Upload) -> Texts:
        """Cells travel in one literal of JSON, since VALUES is slow to plan."""
        cells = [f"cells[{place}]" for place in range(1, len(content.types) + 1)]
        batches = [*content.written([_as_json] * len(cells), "[{}]")] or [""]
        source = "UNNEST(CAST(JSON_PARSE({}) AS ARRAY(ARRAY(VARCHAR)))) AS t (cells)"
        return Texts(cells, [source.format(self.sql(q.lit(f"[{rows}]"))) for rows in batches])


class Athena(Trino):
    def outgoing(self, cell: Expr, type_: exp.DType) -> Expr:
        """Results hold only milliseconds, and PyAthena refuses an hour that a zone repeats."""
        if type_ is T.TIMESTAMPTZ:
            return q.bigint(PHRASES.spell(PHRASES.microseconds[type_], cell))
        if type_ is T.TIMESTAMP:
            return PHRASES.spell(f"CAST({WALL_CLOCK} AS VARCHAR)", cell)
        return cell

    def creation(self, table: exp.Table, content: Upload | Computed) -> list[str]:
        raise InputError(
            "Athena can't put finished tables in place in one step. Store the model in a DuckDB"
            " file, and put the SELECT from roughsql export after CREATE TABLE … AS."
        )


def _as_json(cell: object) -> str:
    text = json.dumps(cell) if isinstance(cell, float) else str(cell)
    return "null" if cell is None else json.dumps(text, ensure_ascii=False)
