"""The tables of a Databricks SQL warehouse."""

import re
from collections.abc import Sequence
from typing import ClassVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.portable.catalog import Catalog, Columns, Listed, T, Texts, Upload
from roughsql.sql.syntax import Expr

OWN_CATALOG = "spark_catalog"
HIVE_CATALOGS = ("hive_metastore", OWN_CATALOG)
"""They have no information_schema."""
NEEDS_MAPPING = re.compile(r"[ ,;{}()\n\t=]")
"""What Delta refuses in a column's name, unless the table maps its names to others."""


class Databricks(Catalog):
    type_names: ClassVar = {"timestamp": T.TIMESTAMPTZ, "string collate .*": T.TEXT, "void": T.NULL}
    runs_blocks = True

    def begin(self) -> None:
        [self._current] = self.link.run("SELECT CURRENT_CATALOG(), CURRENT_SCHEMA()").rows

    def tables(self, catalog: str, schema: str) -> list[Listed]:
        catalog, schema = catalog or self._current[0], schema or self._current[1]
        if catalog.lower() not in HIVE_CATALOGS:
            return super().tables(catalog, schema)
        place = self.sql(exp.table_(schema, catalog, quoted=True))
        return [
            Listed(exp.table_(name, schema.lower(), catalog.lower(), quoted=True), False)
            for _, name, is_temporary in self.link.run(f"SHOW TABLES IN {place}").rows
            if not is_temporary
        ]

    def is_view(self, listed: Listed) -> bool:
        """SHOW TABLES doesn't tell, and SHOW VIEWS works only in the current catalog."""
        is_hive = listed.table.catalog in HIVE_CATALOGS
        return bool(self.definition(listed.table)) if is_hive else listed.is_view

    def definition(self, view: exp.Table) -> str:
        """information_schema shows a view's text only to its owner."""
        facts = self.link.run(f"DESCRIBE TABLE EXTENDED {self.sql(view)}").rows
        return " ".join(text for label, text, _ in facts if label == "View Text")

    def describe(self, relation: Expr) -> Columns:
        """The driver calls a timestamp without a zone `timestamp`, as it does one with a zone."""
        everything = self.sql(q.select([q.star()], relation))  # type: ignore[arg-type]
        found = self.link.run(f"DESCRIBE QUERY {everything}").rows
        return [(name, self.type_named(type_.partition("<")[0])) for name, type_, _ in found]

    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        """In Spark's own catalog, a new name has two parts at most."""

        def target(new: exp.Table) -> exp.Table:
            return exp.table_(new.name, new.db, quoted=True) if new.catalog == OWN_CATALOG else new

        return super().renames([(old, target(new)) for old, new in steps])

    def table_options(self, columns: Sequence[str]) -> str:
        is_mapped = any(map(NEEDS_MAPPING.search, columns))
        return " TBLPROPERTIES ('delta.columnMapping.mode' = 'name')" if is_mapped else ""

    def as_text(self, content: Upload) -> Texts:
        return self.text_values(content)
