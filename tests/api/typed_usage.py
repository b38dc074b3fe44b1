"""What a user's type checker sees. mypy reads this file, and fails on an unused `ignore`."""

from typing import assert_type

import roughsql
from roughsql.api.fitted import Fitted
from roughsql.report.dry_run import DryRun
from roughsql.report.prediction import Prediction
from roughsql.report.reduction import Reduction


def usage(rehearse: bool) -> None:
    assert_type(roughsql.reduce("t.csv", method="gain"), Reduction)
    assert_type(roughsql.fit("t.csv", dry_run=True), DryRun)
    assert_type(roughsql.fit("t.csv", dry_run=rehearse), Fitted | DryRun)
    assert_type(roughsql.fit("t.csv").predict("t.csv", output="scored.csv"), Prediction)
    assert_type(roughsql.predict("m.duckdb", [rehearse], as_frame=True), list[bool])

    roughsql.reduce("t.csv", metod="gain")  # type: ignore[call-overload]
    roughsql.evaluate("t.csv", folds="ten")  # type: ignore[call-overload]
    roughsql.load("m.duckdb").save("n.duckdb", replce=True)  # type: ignore[call-arg]
    print(roughsql.reduce("t.csv").colums)  # type: ignore[attr-defined]
