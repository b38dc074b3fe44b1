"""Lays out the SQL of a model for a reviewer: a line for each branch of a CASE, and each term.

sqlglot's own layout gives a branch up to seven lines, which hides a table of points.
"""

from sqlglot import ErrorLevel, Generator, exp

from roughsql.sql.syntax import Expr

LINE_BREAK = Generator().SENTINEL_LINE_BREAK
"""Stands for a line break inside quotes, which must not be indented."""
WIDEST = 110
"""A CASE or a sum that is no longer than this stays on one line."""


def laid_out(tree: Expr, dialect: str) -> Expr:
    """Turns each CASE and each piece of arithmetic into its text, in place."""

    def line(node: Expr) -> str:
        text = node.sql(dialect, unsupported_level=ErrorLevel.RAISE)
        return text.replace("\n", LINE_BREAK)

    def lines(node: Expr) -> str:
        if len(short := line(node)) <= WIDEST:
            return short
        if isinstance(node, exp.Add):
            terms = [node.right]
            while isinstance(node := node.left, exp.Add):
                terms.append(node.right)
            return "\n  + ".join(map(lines, [node, *reversed(terms)]))
        if not isinstance(node, exp.Case):
            return short
        branches = [f"WHEN {line(x.this)} THEN {lines(x.args['true'])}" for x in node.args["ifs"]]
        branches += [f"ELSE {lines(x)}" for x in filter(None, [node.args.get("default")])]
        start = f"CASE {line(node.this)}" if node.this else "CASE"
        return "\n".join([start, *branches]).replace("\n", "\n  ") + "\nEND"

    def text(node: Expr) -> Expr:
        is_piece = isinstance(node, exp.Case | exp.Paren | exp.Add | exp.Sub | exp.Mul | exp.Div)
        return exp.Var(this=lines(node)) if is_piece and not node.find(exp.Select) else node

    return tree.transform(text, copy=False)
