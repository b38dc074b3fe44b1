"""`Fitted`, which `fit` and `load` return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from roughsql.api.job import workspace_for
from roughsql.api.keywords import (
    ForListing,
    ForMonitor,
    ForPredict,
    ForRunning,
    ForScoring,
    Off,
    On,
)
from roughsql.api.monitor import monitor
from roughsql.api.predict import Frame, predict
from roughsql.api.signatures import public
from roughsql.api.stores import ModelDestination
from roughsql.errors import InputError, unknown
from roughsql.io.outputs.destinations import Destinations
from roughsql.models.store import table_name
from roughsql.options import Relating
from roughsql.report.model import ModelReport
from roughsql.report.monitoring import Monitoring
from roughsql.report.prediction import Prediction
from roughsql.report.rules import Rules
from roughsql.sql.engines.registry import dialect_named
from roughsql.sql.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

FORMATS = ("sql", "dbt", "html")


@dataclass(frozen=True, repr=False)
class Fitted(ModelReport):
    """A tree or a scorecard. It holds no connection, and can be pickled."""

    extents: "pa.Table | None" = None
    """`node_id` and `row_key` of each training row, after `fit(key=…)` without `into`."""

    @public
    def rules(self, label: Any = None, **options: Unpack[ForListing]) -> Rules:
        """A tree's rules, strongest first, or a scorecard's, column by column."""
        filters = options["min_support"], options["min_confidence"], options["limit"]
        with workspace_for(options) as workspace:
            file = Destinations(workspace, options["replace"]).rows(options["output"])
            rules = Rules.of(self.model, dialect_named(self.dialect), label, *filters)
            if file is not None:
                file.write_for_people(rules.to_arrow())
            return rules

    @overload
    def predict(
        self, source: Any, *, as_frame: Off = False, **options: Unpack[ForScoring]
    ) -> "pa.Table": ...
    @overload
    def predict(self, source: Frame, *, as_frame: On, **options: Unpack[ForScoring]) -> Frame: ...
    @overload
    def predict(self, source: Any, **options: Unpack[ForPredict]) -> Prediction: ...
    @public
    def predict(self, source: Any, *, as_frame: bool = False, **options: Unpack[ForPredict]) -> Any:
        """The rows of `source` with four columns added, as Arrow. See `roughsql.predict`."""
        keywords: Any = {"as_frame": as_frame, **options}
        return predict(self, source, **keywords)

    @public
    def monitor(self, source: Any, **options: Unpack[ForMonitor]) -> Monitoring:
        """Compare the rows of `source` with the training rows. See `roughsql.monitor`."""
        return monitor(self, source, **options)

    @public
    def save(
        self, store: Any, name: str = "rct", *, replace: bool = False, **options: Unpack[ForRunning]
    ) -> None:
        """Store the model as tables, all or nothing, in a database or a new DuckDB file."""
        name = table_name(name, "--name")
        with workspace_for(options) as workspace:
            ModelDestination(store, name, replace, workspace).save(self.model, self.extents)

    def export(
        self,
        format: str | None = None,
        *,
        dialect: str | None = None,
        table: str | None = None,
        dbt_name: str | None = None,
        as_of: str | date | None = None,
        tables: str | Sequence[str] | Mapping[str, Any] | None = None,
        prefix: str = "",
        label: Any = None,
        reasons: int = 0,
        reason_text: bool = False,
        output: str | PathLike[str] | None = None,
        replace: bool = False,
    ) -> str:
        """One SELECT that scores `table`, a dbt model, or a page. See `roughsql.export`."""
        from roughsql.models import dbt
        from roughsql.models.export import related_tables, scoring_sql

        is_page = output is not None and Path(output).suffix.lower() in (".html", ".htm")
        format = format or ("html" if is_page else "sql")
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        given = {"--from": table, "--label": label, "--prefix": prefix or None}
        given |= {
            "--reasons": reasons or None,
            "--reason-text": reason_text or None,
            "--as": dbt_name,
        }
        given |= {"--as-of": as_of, "--tables": tables}
        for option, value in given.items():
            if value is not None and (format == "html" or (option == "--as" and format != "dbt")):
                raise InputError(f"{option} doesn't apply to --format {format}. Leave it out.")
        model, engine = self.model, dialect_named(dialect or self.dialect)
        relating = Relating.of({"as_of": as_of, "tables": tables})
        with Workspace() as workspace:
            destinations = Destinations(workspace, replace)
            ask = model.ask(label, reasons, reason_text=reason_text)
            if format == "dbt":
                if output is None:
                    raise InputError("--format dbt writes two files. Name a folder with --output.")
                texts = dbt.dbt_files(model, table, dbt_name, engine, ask, prefix, relating)
                files = destinations.folder(output, list(texts))
                for each, text in zip(files, texts.values(), strict=True):
                    each.write(f"{text}\n")
                return next(iter(texts.values()))
            advice = "For the rules as a table, use roughsql rules --output."
            file = destinations.text(output, format.upper(), advice)
            if format == "html":
                text = ModelReport(model, dialect=engine.name).to_html()
            else:
                every = [table or "", *related_tables(model, relating).values()]
                write = dbt.templated_sql if any(map(dbt.is_jinja, every)) else scoring_sql
                text = write(model, table or "new_rows", engine, ask, prefix, relating)
            if file is not None:
                file.write(f"{text}\n")
            return text
