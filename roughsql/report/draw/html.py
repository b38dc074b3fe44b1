"""A `Document` as HTML. It reads whole without its script, which searches, sorts and adds up."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from roughsql.inert import inert
from roughsql.report.document import Document

if TYPE_CHECKING:
    from jinja2 import Environment


def as_page(page: Document) -> str:
    """A file that needs no network. Its policy lets no script run but its own."""
    script = _asset("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    style = _asset("parts.css") + _asset("page.css")
    template = _templates().get_template("page.html")
    return template.render(page=page, style=style, script=script, digest=digest)


def as_cell(page: Document) -> str:
    """For a notebook: no script, no ids, the notebook's own colours, and only the first rules."""
    return _templates().get_template("cell.html").render(page=page, style=_asset("parts.css"))


def _asset(name: str) -> str:
    return (files("roughsql.report.draw") / "assets" / name).read_text("utf-8")


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FunctionLoader, StrictUndefined
    from markupsafe import Markup, escape

    def shown(value: object) -> object:
        return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    def verbatim(sql: str) -> Markup:
        """SQL must be copied exactly, and a browser reads a bare carriage return as a new line."""
        return Markup(str(escape(sql)).replace("\r", "&#13;"))

    templates = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        finalize=shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "kind": lambda part: type(part).__name__,
        "percent": lambda place: f"{100 * place:.4g}%",
        "verbatim": verbatim,
    }
    return templates
