"""In BigQuery a table's alias hides a column of the same name, and stands for the whole row."""

from sqlglot import exp

from roughsql.sql.syntax import Expr


def move_aliases_aside(statement: Expr) -> None:
    """`SELECT t FROM x AS t` becomes `SELECT t FROM x AS t_`."""
    columns = list(statement.find_all(exp.Column))
    aliases = [x for x in statement.find_all(exp.TableAlias) if not isinstance(x.parent, exp.CTE)]
    bare = {column.name.lower() for column in columns if not column.table}
    taken = bare | {alias.name for alias in aliases}
    for old in sorted(bare & {alias.name for alias in aliases}):
        new = old
        while new in taken:
            new += "_"
        taken.add(new)
        for node, key in [*((x, "this") for x in aliases), *((x, "table") for x in columns)]:
            if node.text(key) == old:
                node.set(key, exp.to_identifier(new))
