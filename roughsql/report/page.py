"""A model as one HTML page that needs no network."""

import html
import json
from importlib.resources import files
from string import Template
from typing import Any

from roughsql.models.model import Model
from roughsql.models.tree.model import Tree
from roughsql.report.blocks import as_html, inert, percent, plural, rows_text
from roughsql.report.model import ModelReport
from roughsql.report.rules import rule_blocks

PLAIN_PAGE = (
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{}</title>\n{}\n</html>'
)


def page(model: Model) -> str:
    """A tree of labels is drawn. Any other model is given as its summary and all its rules."""
    if isinstance(model, Tree) and not model.is_numeric:
        return _tree_page(model)
    blocks = [*ModelReport(model).blocks()[:2], *rule_blocks(model, [x.id for x in model.rules])]
    return PLAIN_PAGE.format(f"Rules for {html.escape(inert(model.decision))}", as_html(blocks))


def _tree_page(model: Tree) -> str:
    """The user's text enters only as JSON, which the script writes into the page as text."""
    assets = files("roughsql.report") / "assets"
    template, style, script = (
        (assets / f"page.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js")
    )
    facts = [
        f"{plural(len(model.leaves), 'rule')} on {plural(len(model.needed), 'column')}",
        rows_text(model.root.support),
        f"right on {percent(model.accuracy or 0)} of them",
        f"commonest label {percent(model.root.confidence or 0)}",
        f"method {model.method}",
    ]
    data = json.dumps(_data(model), ensure_ascii=False, separators=(",", ":"))
    return Template(template).substitute(
        decision=html.escape(inert(model.decision)),
        facts=html.escape(inert(" · ".join(facts))),
        style=style,
        script=script,
        data=data.replace("<", "\\u003c"),
    )


def _data(model: Tree) -> dict[str, Any]:
    """Labels are numbered from the commonest. A node comes after its parent."""
    labels = sorted(model.counts.by_label, key=lambda label: -model.counts.by_label[label])
    place = {label: place for place, label in enumerate(labels)}
    return {
        "labels": list(map(inert, labels)),
        "levels": [
            [inert(x.column), x.dependency, x.accuracy, x.column in model.tests]
            for x in model.levels
        ],
        "nodes": [
            [
                node.id,
                node.parent.id if node.parent else None,
                inert(node.branch.text) if node.branch else "all rows",
                place[node.label or ""],
                sorted((place[label], rows) for label, rows in node.counts.by_label.items()),
            ]
            for node in model.nodes
        ],
    }
