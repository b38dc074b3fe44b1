"""`Fitted`, which `fit` and `load` return."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from roughsql.api.job import workspace_for
from roughsql.api.keywords import ForListing, ForMonitor, ForPredict, ForRunning, ForScoring
from roughsql.api.monitor import monitor
from roughsql.api.predict import predict
from roughsql.api.signatures import public
from roughsql.api.stores import ModelDestination
from roughsql.engines.registry import dialect_named
from roughsql.errors import InputError, unknown
from roughsql.models.store import table_name
from roughsql.outputs.destinations import Destinations
from roughsql.report.model import ModelReport
from roughsql.report.monitoring import Monitoring
from roughsql.report.prediction import Prediction
from roughsql.report.rules import Rules
from roughsql.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa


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
    def predict(self, source: Any, **options: Unpack[ForScoring]) -> "pa.Table": ...
    @overload
    def predict(self, source: Any, **options: Unpack[ForPredict]) -> Prediction: ...
    @public
    def predict(self, source: Any, **options: Unpack[ForPredict]) -> "pa.Table | Prediction":
        """The rows of `source` with four columns added, as Arrow. See `roughsql.predict`."""
        return predict(self, source, **options)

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
        prefix: str = "",
        label: Any = None,
        reasons: int = 0,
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
                self.model.ask(label, reasons),
                prefix,
            )
        elif format == "html":
            for_sql = {"--from": table, "--label": label}
            for_sql |= {"--prefix": prefix or None, "--reasons": reasons or None}
            for option, given in for_sql.items():
                if given is not None:
                    raise InputError(f"{option} doesn't apply to --format html. Leave it out.")
            text = ModelReport(self.model, dialect=dialect or self.dialect).to_html()
        else:
            raise unknown("format", format, ("sql", "html"))
        with Workspace() as workspace:
            advice = "For the rules as a table, use roughsql rules --output."
            if file := Destinations(workspace, replace).text(output, format.upper(), advice):
                file.write(f"{text}\n")
        return text
