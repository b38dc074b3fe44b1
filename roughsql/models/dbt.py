"""A model's scoring SQL for dbt, which reads its files as Jinja templates before it runs them."""

import re
import uuid
from dataclasses import replace
from typing import Any

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.models.export import added_column, related_tables, scoring_sql
from roughsql.models.model import Ask, Model
from roughsql.models.rules.model import RuleSet
from roughsql.models.scoring import typed
from roughsql.models.tree.model import Tree
from roughsql.options import Relating
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.lookup import constant
from roughsql.sql.syntax import Expr

NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
JINJA = re.compile(r"\{\{.+\}\}", re.DOTALL)
MOST_LABELS_TESTED = 100
"""A longer list would make the schema file unreadable."""
AS_A_TABLE = "{{ config(materialized='table') }} -- The query is too long for a view."


def is_jinja(table: str) -> bool:
    return bool(JINJA.search(table))


def as_text(text: str) -> str:
    """A template that renders as exactly `text`. Jinja reads a carriage return as a new line."""
    return re.sub(r"\{(?=[{%#\r])|\r", lambda found: f"{{{{ {found[0]!r} }}}}", text)


def templated_sql(
    model: Model, table: str, dialect: Dialect, ask: Ask, prefix: str, relating: Relating
) -> str:
    """The scoring SELECT as a template, in which only its tables can be Jinja."""
    tables = related_tables(model, relating)
    marks = {x: f"t{uuid.uuid4().hex}" for x in (table, *tables.values()) if is_jinja(x)}
    marked = replace(relating, tables={name: marks.get(x, x) for name, x in tables.items()} or ())
    sql = as_text(scoring_sql(model, marks.get(table, table), dialect, ask, prefix, marked))
    for jinja, mark in marks.items():
        sql = sql.replace(mark, jinja)
    return sql


def dbt_files(
    model: Model,
    table: str | None,
    name: str | None,
    dialect: Dialect,
    ask: Ask,
    prefix: str,
    relating: Relating,
) -> dict[str, str]:
    """The dbt model, then its schema file, by name. `table` is a model's name, or Jinja."""
    import yaml

    if table is None or not (is_jinja(table) or NAME.fullmatch(table)):
        raise InputError(
            "With --format dbt, --from takes the name of the dbt model to score, such as customers,"
            " or Jinja, such as \"{{ source('shop', 'customers') }}\"."
        )
    last_named = re.findall(r"['\"](\w+)['\"]", table) or NAME.findall(table) or ["rows"]
    name = name or f"{last_named[-1]}_scored"
    for option, given in (("--as", name), ("--prefix", prefix or "_")):
        if not NAME.fullmatch(given):
            raise InputError(
                f"With --format dbt, {option} takes letters, digits and _, not {given!r}."
            )
    if name == table:
        raise InputError(f"The dbt model {name} can't select from itself. Pass another --as.")
    refs = {own: _ref(x, own) for own, x in related_tables(model, relating).items()}
    sql = (
        f"-- Written by roughsql export, for {dialect.title}. Export it again after each fit.\n"
        f"WITH rows_to_score AS (\n  SELECT * FROM {_ref(table, table)}\n)\n"
        + templated_sql(
            model, "rows_to_score", dialect, ask, prefix, replace(relating, tables=refs or ())
        )
    )
    if dialect.most_view_bytes and len(sql.encode()) > dialect.most_view_bytes:
        sql = f"{AS_A_TABLE}\n{sql}"
    schema = {"version": 2, "models": [_described(model, name, dialect, ask, prefix)]}
    text = yaml.safe_dump(schema, sort_keys=False, allow_unicode=True, width=100)
    return {f"{name}.sql": sql, f"{name}.yml": text.rstrip()}


def _ref(table: str, name: str) -> str:
    """A dbt model has no schema in its name."""
    model = table.rpartition(".")[2]
    if not (is_jinja(table) or NAME.fullmatch(model)):
        raise InputError(f"With --format dbt, pass --tables {name}=MODEL, or Jinja for a source.")
    return table if is_jinja(table) else f"{{{{ ref('{model}') }}}}"


def _described(model: Model, name: str, dialect: Dialect, ask: Ask, prefix: str) -> dict[str, Any]:
    """No test takes arguments: dbt 1.8 wants them at the top, and 1.11 under a key of their own."""
    is_tree = isinstance(model, Tree)
    tests: dict[str, list[Any]] = {x: ["not_null"] for x in ask.names if not x.startswith("reason")}
    meanings = {
        "prediction": f"The predicted {model.decision}.",
        "rule_id": "The rule that the row meets." if is_tree else "The rule that pushed most.",
        "confidence": "How likely the predicted label is, from 0 to 1.",
        "status": "certain, vote, or fallback for a row with a value that training never saw.",
        "score": "The sum of the scorecard's points. A higher score is a lower risk.",
        "probability": f"The probability that {model.decision} is {ask.label}.",
    }
    if model.is_numeric:
        tests["confidence"], meanings["confidence"] = [], "Null, since the prediction is a number."
    if isinstance(model, RuleSet):
        meanings["rule_id"] = "The strongest rule behind the prediction."
        meanings["status"] = "certain, vote, or fallback for a row that meets no rule."
        meanings |= {f"at_{x}": f"The label is at {x} this." for x in ("least", "most")}
    if isinstance(model, Tree | RuleSet):
        tests["rule_id"] = []
    columns = [
        {
            "name": added_column(column, prefix, dialect).name,
            **({"quote": True} if prefix else {}),
            "description": as_text(meanings.get(column, "A column that pushed the score most.")),
            **({"data_tests": tests[column]} if tests.get(column) else {}),
        }
        for column in ask.names
    ]
    needs = ", ".join(column.name for column in model.needed) or "no column"
    about = f"{model.decision}, as predicted by a roughsql {model.noun} from {needs}."
    whole_rows = []

    def never_null(test: str, value: Expr, **rest: Any) -> None:
        given = {"name": f"{name}_{test}", "column_name": dialect.render(value)}
        whole_rows.append({"not_null": given | rest})

    if 0 < len(model.labels) <= MOST_LABELS_TESTED:
        prediction = added_column("prediction", prefix, dialect)
        never_null("predicts_a_label", _if_a_label(model, prediction, ask))
    if is_tree or model.unseen:  # A value that training never saw is no error, but is worth a look.
        status = exp.Column(this=added_column("status", prefix, dialect))
        unless_fallback = exp.Nullif(this=status, expression=q.lit("fallback"))
        never_null("rows_meet_a_rule", unless_fallback, config={"severity": "warn"})
    described = {"name": name, "description": as_text(about), "columns": columns}
    return described | ({"data_tests": whole_rows} if whole_rows else {})


def _if_a_label(model: Model, prediction: exp.Identifier, ask: Ask) -> Expr:
    """NULL for any other prediction. It holds no Jinja, which only some versions of dbt render."""

    def literal(label: str) -> Expr:
        value = constant(model.label_value(label))
        if value.is_string and len(parts := re.split(r"(?<=\{)(?=[{%#])", value.name)) > 1:
            value = exp.Concat(expressions=[*map(q.lit, parts)])
        return typed(model, {"prediction": value}, ask)["prediction"]

    return q.case((exp.Column(this=prediction).isin(*map(literal, model.labels)), 1))
