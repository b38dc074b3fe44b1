"""The relations that hold a query's rows, which no result may replace."""

from collections.abc import Iterable

from roughsql.engines.postgres.session import Session

KIN = """
WITH RECURSIVE below(id) AS (
    SELECT to_regclass(name)::oid FROM unnest(%s::text[]) AS name
  UNION
    SELECT next.id FROM below, LATERAL (
        SELECT inhrelid FROM pg_inherits WHERE inhparent = below.id
      UNION
        SELECT refobjid FROM pg_rewrite AS rule JOIN pg_depend ON objid = rule.oid
        WHERE ev_class = below.id AND ev_type = '1'
          AND classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass
    ) AS next(id)
), above(id) AS (
    SELECT id FROM below
  UNION
    SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = above.id
)
SELECT nspname, relname FROM above
JOIN pg_class AS c ON c.oid = id JOIN pg_namespace AS n ON n.oid = relnamespace
"""


def kin(session: Session, names: Iterable[str]) -> set[tuple[str, str]]:
    """These relations, what their views read, their partitions and heirs, and all their parents.

    Names are written as in SQL. A partition's siblings hold none of its rows, and are left out.
    """
    with session.reading():
        return {(schema, table) for schema, table in session.run(KIN, list(names))}
