"""`Fitted`, which `fit` and `load` return."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from roughsql.api.job import workspace_for
from roughsql.api.keywords import (
    ForExporting,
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
from roughsql.api.signatures import keywords_of, public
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

if TYPE_CHECKING:
    import pyarrow as pa

MISPLACED = {
    "sql": ("dbt_name",),
    "dbt": (),
    "html": ("table", "label", "prefix", "reasons", "reason_text", "dbt_name", "as_of", "tables"),
}
"""Each format of `export`, and the keywords that don't apply to it."""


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

    @public
    def export(self, format: str | None = None, **options: Unpack[ForExporting]) -> str:
        """One SELECT that scores `table`, a dbt model, or a page. See `roughsql.export`."""
        from roughsql.models import dbt
        from roughsql.models.export import related_tables, scoring_sql

        output, table, prefix = options["output"], options["table"], options["prefix"]
        is_page = output is not None and Path(output).suffix.lower() in (".html", ".htm")
        format = format or ("html" if is_page else "sql")
        if format not in MISPLACED:
            raise unknown("format", format, MISPLACED)
        _refuse_misplaced(format, options)
        model, engine = self.model, dialect_named(options["dialect"] or self.dialect)
        relating = Relating.of(options)
        with workspace_for(options) as workspace:
            destinations = Destinations(workspace, options["replace"])
            ask = model.ask(
                options["label"], options["reasons"], reason_text=options["reason_text"]
            )
            if format == "dbt":
                if output is None:
                    raise InputError("--format dbt writes two files. Name a folder with --output.")
                name = options["dbt_name"]
                texts = dbt.dbt_files(model, table, name, engine, ask, prefix, relating)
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


def _refuse_misplaced(format: str, options: Mapping[str, object]) -> None:
    for name in MISPLACED[format]:
        keyword = keywords_of(ForExporting)[name]
        if options[name] != keyword.default:
            raise InputError(f"{keyword.flag} doesn't apply to --format {format}. Leave it out.")
