"""PostgreSQL, through psycopg. Imported only when a run needs it."""

from roughsql.engines.postgres.engine import Postgres
from roughsql.engines.postgres.session import connect

__all__ = ["Postgres", "connect"]
