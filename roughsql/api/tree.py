"""`Tree`, which `fit` and `load` return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from roughsql.api.job import workspace_for
from roughsql.api.keywords import ForPredict, ForRunning, ForScoring
from roughsql.api.predict import predict
from roughsql.api.signatures import public
from roughsql.api.stores import ModelDestination
from roughsql.engines.registry import dialect_named
from roughsql.errors import InputError, listed, unknown
from roughsql.models.model import Ask
from roughsql.models.store import table_name
from roughsql.models.tree.model import Tree as Model
from roughsql.outputs.destinations import Destinations
from roughsql.report.blocks import Block, Paragraph, Report, percent, plural
from roughsql.report.prediction import Prediction
from roughsql.report.reduction import MOST_NAMES, set_aside_lines
from roughsql.report.rules import Rules, rule_grid
from roughsql.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

RULES_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Tree(Report):
    """A rough concept tree. It holds no connection, and can be pickled."""

    model: Model
    extents: "pa.Table | None" = None
    """`node_id` and `row_key` of each training row, after `fit(key=…)` without `into`."""
    set_aside: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    tables: Sequence[str] = ()
    """The tables that `fit(into=…)` wrote."""
    dialect: str = "duckdb"
    """The dialect of `conditions_sql`, and of `export` by default: that of the tree's store."""

    @property
    def decision(self) -> str:
        return self.model.decision

    @property
    def columns(self) -> list[str]:
        """The columns that prediction needs."""
        return [column.name for column in self.model.needed]

    def rules(
        self,
        label: Any = None,
        *,
        min_support: int = 0,
        min_confidence: float = 0.0,
        limit: int | None = None,
    ) -> Rules:
        """The rules, strongest first: those with more rows, then those with fewer conditions."""
        return Rules.of(
            self.model, dialect_named(self.dialect), label, min_support, min_confidence, limit
        )

    @overload
    def predict(self, source: Any, **options: Unpack[ForScoring]) -> "pa.Table": ...
    @overload
    def predict(self, source: Any, **options: Unpack[ForPredict]) -> Prediction: ...
    @public
    def predict(self, source: Any, **options: Unpack[ForPredict]) -> "pa.Table | Prediction":
        """The rows of `source` with four columns added, as Arrow. See `roughsql.predict`."""
        return predict(self, source, **options)

    @public
    def save(
        self, store: Any, name: str = "rct", *, replace: bool = False, **options: Unpack[ForRunning]
    ) -> None:
        """Store the tree as tables, all or nothing, in a database or a new DuckDB file."""
        name = table_name(name, "--name")
        with workspace_for(options) as workspace:
            ModelDestination(store, name, replace, workspace).save(self.model, self.extents)

    def export(
        self,
        format: str | None = None,
        *,
        dialect: str | None = None,
        table: str | None = None,
        prefix: str = "",
        output: str | PathLike[str] | None = None,
        replace: bool = False,
    ) -> str:
        """One SELECT that scores `table`, or one offline HTML page. `output` also writes it."""
        is_page = output is not None and Path(output).suffix.lower() in (".html", ".htm")
        format = format or ("html" if is_page else "sql")
        if format == "sql":
            from roughsql.models.export import scoring_sql

            text = scoring_sql(
                self.model,
                table or "new_rows",
                dialect_named(dialect or self.dialect),
                Ask(),
                prefix,
            )
        elif format == "html":
            from roughsql.report.page import page

            for option, given in (("--dialect", dialect), ("--from", table), ("--prefix", prefix)):
                if given:
                    raise InputError(f"{option} doesn't apply to --format html. Leave it out.")
            text = page(self.model)
        else:
            raise unknown("format", format, ("sql", "html"))
        with Workspace() as workspace:
            advice = "For the rules as a table, use roughsql rules --output."
            if file := Destinations(workspace, replace).text(output, format.upper(), advice):
                file.write(f"{text}\n")
        return text

    def to_dict(self) -> dict[str, Any]:
        model = self.model
        return {
            "method": model.method,
            "decision": model.decision,
            "rows": model.root.support,
            "columns": self.columns,
            "levels": [level.column for level in model.levels],
            "rules": len(model.leaves),
            "nodes": len(model.nodes),
            "depth": max(leaf.depth for leaf in model.leaves),
            "accuracy": model.accuracy,
            "baseline": model.root.confidence,
            "set_aside": dict(self.set_aside),
            "tables": list(self.tables),
        }

    def blocks(self) -> list[Block]:
        model, leaves = self.model, self.model.leaves
        rows = plural(model.root.support, "row")
        summary = [
            f"Right on {percent(model.accuracy)} of these rows; the commonest label alone gets"
            f" {percent(model.root.confidence)}. For new rows, see roughsql evaluate.",
            f"Prediction needs: {listed(self.columns, MOST_NAMES)}"
            if self.columns
            else "No split does better than chance, so every row gets the commonest label.",
        ]
        rules = [
            (x.id, x.label, x.support, x.confidence, x.conditions) for x in leaves[:RULES_SHOWN]
        ]
        title = "Rules" if len(rules) == len(leaves) else f"The {len(rules)} strongest rules"
        return [
            Paragraph([f"{plural(len(leaves), 'rule')} for {self.decision}, from {rows}."], True),
            Paragraph(summary),
            rule_grid(self.decision, rules, title),
            Paragraph([*set_aside_lines(self.set_aside), *self.notes]),
        ]

    def __repr__(self) -> str:
        rules = plural(len(self.model.leaves), "rule")
        return f"<Tree for {self.decision!r}: {rules} on {listed(self.columns) or 'no column'}>"
