"""Trino's and Athena's tables."""

from collections.abc import Sequence
from typing import ClassVar

from sqlglot import exp

from roughsql.engines.portable.catalog import Catalog, T
from roughsql.errors import InputError


class Trino(Catalog):
    current_schema = "CURRENT_SCHEMA"
    column_types: ClassVar = {
        T.TIMESTAMPNTZ: "TIMESTAMP(6)",
        T.TIMESTAMPTZ: "TIMESTAMP(6) WITH TIME ZONE",
    }


class Athena(Trino):
    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        raise InputError(
            "Athena can't put finished tables in place in one step. Store the model in a DuckDB"
            " file, and put the SELECT from roughsql export after CREATE TABLE … AS."
        )
