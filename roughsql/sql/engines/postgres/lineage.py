"""The relations that hold a query's rows, which no result may replace."""

from collections.abc import Iterable

from roughsql.sql.engines.postgres.session import PostgresSession

KIN = r"""
WITH RECURSIVE mentioned(word) AS (
    SELECT lower(name) COLLATE "C" FROM unnest(%s::text[]) AS name
  UNION
    SELECT lower(found[1]) COLLATE "C" FROM mentioned JOIN pg_proc AS p ON lower(proname) = word,
        regexp_matches(pg_get_functiondef(p.oid), '\w+', 'g') AS found
    WHERE prokind = 'f' AND pronamespace <> 'pg_catalog'::regnamespace
), below(id) AS (
    SELECT to_regclass(name)::oid FROM unnest(%s::text[]) AS name
  UNION
    SELECT oid FROM pg_class JOIN mentioned ON lower(relname) = word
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


def kin(
    session: PostgresSession, names: Iterable[str], functions: Iterable[str]
) -> set[tuple[str, str]]:
    """These relations, what their views read, their partitions and heirs, and all their parents.

    Names are written as in SQL. A partition's siblings hold none of its rows, and are left out.
    A plan doesn't show what `functions` read, so any relation that their text names counts.
    """
    with session.reading():
        found = session.run(KIN, list(functions), list(names))
    return {(schema, table) for schema, table in found}
