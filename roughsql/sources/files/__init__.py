"""Files as sources."""

from pathlib import Path

from sqlglot import exp

from roughsql.options import Reading
from roughsql.queries import syntax as q
from roughsql.sources.fields import Source, describe
from roughsql.workspace import Workspace


def open_files(location: str, reading: Reading, workspace: Workspace) -> Source:
    engine = workspace.local
    if location.endswith(".parquet"):
        relation = exp.Table(this=q.call("read_parquet", q.lit(location)))
    else:
        typed = exp.Var(this="auto_type_candidates = ['BIGINT', 'DOUBLE'], sample_size = -1")
        csv = exp.Table(this=q.call("read_csv", q.lit(location), typed))
        relation = engine.materialize(q.select([exp.Star()], csv))
    return Source(engine, relation, describe(engine, relation), location, (Path(location),))
