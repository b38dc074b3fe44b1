"""The tables of a Databricks SQL warehouse, by its documents."""

from typing import ClassVar

from roughsql.engines.portable.catalog import Catalog, T


class Databricks(Catalog):
    type_names: ClassVar = {"timestamp": T.TIMESTAMPTZ}
