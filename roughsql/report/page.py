"""A tree as one HTML page that needs no network."""

import html
import json
from importlib.resources import files
from string import Template
from typing import Any

from roughsql.models.tree.model import Tree as Model
from roughsql.report.blocks import inert, percent, plural


def page(model: Model) -> str:
    """The user's text enters only as JSON, which the script writes into the page as text."""
    assets = files("roughsql.report") / "assets"
    template, style, script = (
        (assets / f"page.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js")
    )
    facts = [
        f"{plural(len(model.leaves), 'rule')} on {plural(len(model.needed), 'column')}",
        plural(model.root.support, "row"),
        f"right on {percent(model.accuracy)} of them",
        f"commonest label {percent(model.root.confidence)}",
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


def _data(model: Model) -> dict[str, Any]:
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
                place[node.label],
                sorted((place[label], rows) for label, rows in node.counts.by_label.items()),
            ]
            for node in model.nodes
        ],
    }
