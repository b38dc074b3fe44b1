"""A small dialect as a table of phrases: the few things for which engines have no common SQL.

Each phrase is a template for `spell`, in the engine's own words.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Rules, spell
from roughsql.sql.engines.rules import NUMBER, TIME, TIMESTAMP
from roughsql.sql.syntax import Expr

T = exp.DType
Phrases = Mapping[exp.DType, str]
SHAPES = {T.DOUBLE: NUMBER, T.TIME: TIME}
"""What text must look like to be parsed. Anything else must look like a timestamp."""
ALIKE = {T.TIMESTAMPNTZ: T.TIMESTAMP, T.DATETIME: T.TIMESTAMP}


@dataclass(frozen=True, kw_only=True)
class Phrasebook:
    dialect: str
    exact: str = "{0}"
    """Text that is compared by its bytes."""
    not_nan: str | None = None
    """None if NaN equals itself, so that NULLIF finds it."""
    unwritable: Mapping[str, str] = field(default_factory=dict)
    """The engine's spelling of NaN, Infinity and -Infinity, or what stands in for them."""
    number: Callable[[str], str] = str
    """Respells the literal of a DOUBLE that the engine would read inexactly."""
    has_double_literals: bool = True
    """False if 1e0 is a decimal, so that only a cast makes a DOUBLE."""
    whole_division: str
    matches: str
    """Whether the pattern {1} is found in the text {0}."""
    replace: str = "REGEXP_REPLACE({0}, {1}, {2})"
    """Every match of {1} replaced."""
    pattern: Callable[[str], str] = str
    """Respells a regular expression, for an engine that doesn't take Perl's syntax."""
    text: str
    """A cast to text."""
    texts: Phrases
    """The types whose cast differs from DuckDB's text. {1} is a decimal's scale."""
    literals: Phrases
    """A date or time from ISO text that is known to be right."""
    parsed: Phrases
    """A DOUBLE, timestamp or time from text of the right shape, or NULL."""
    checks_shape: bool = True
    """False if `parsed` gives NULL for any other text by itself."""
    parses_to_utc: bool = False
    """Whether `parsed` gives a time with a zone as a plain timestamp in UTC."""
    microseconds: Phrases
    """Since 1970, or since midnight, whatever the session's time zone."""

    @property
    def rules(self) -> Rules:
        return {
            **({} if self.has_double_literals else {exp.Literal: _as_double}),
            exp.Cast: self._cast,
            exp.TryCast: self._parse,
            exp.TimeToUnix: self._seconds,
            exp.Nullif: self._nullif,
            exp.Collate: self._exact,
            exp.Subquery: _opaque,
            # No argument is ever NULL, so the engines' ways with that don't matter.
            exp.Greatest: lambda n: q.call("GREATEST", n.this, *n.expressions),
            exp.IntDiv: lambda n: self.spell(self.whole_division, n.left, n.right),
            exp.RegexpLike: lambda n: self._search(self.matches, n.this, n.expression),
            exp.RegexpReplace: lambda n: self._search(
                self.replace, n.this, n.expression, n.args["replacement"]
            ),
        }

    def spell(self, template: str, *arguments: Expr) -> Expr:
        return spell(self.dialect, template, *arguments)

    def _search(self, template: str, text: Expr, pattern: Expr, *replacement: Expr) -> Expr:
        if pattern.is_string:  # A dialect's rule for literals may have spelled it already.
            pattern = q.lit(self.pattern(pattern.name))
        return self.spell(template, text, pattern, *replacement)

    def _exact(self, node: exp.Collate) -> Expr:
        return node.left if node.left.meta.get("exact") else self.spell(self.exact, node.left)

    def _nullif(self, node: exp.Nullif) -> Expr:
        if self.not_nan is None or not node.meta.get("nan"):
            return node
        return self.spell(self.not_nan, node.this)

    def _cast(self, node: exp.Cast) -> Expr:
        value, to = node.this, ALIKE.get(node.to.this, node.to.this)
        if to is T.DOUBLE and value.is_string:
            return self._double(node)
        if to in self.literals:
            return _of_type(to, self.spell(self.literals[to], value))
        if to is not T.TEXT:
            return node
        read = _type_read(node)
        text = self.spell(self.texts.get(read, self.text), value, q.lit(node.meta.get("scale", 0)))
        if read in (T.FLOAT, T.DOUBLE):
            # Engines agree on 2.5. They write 2.0 in three ways.
            floor = exp.Floor(this=value)
            is_whole = q.all_of([value.eq(floor), exp.Abs(this=value) < 10**16])
            digits = self.spell(self.text, q.bigint(floor))
            text = q.case((is_whole, exp.DPipe(this=digits, expression=q.lit(".0"))), default=text)
        text.meta["exact"] = self.text == self.exact and read not in self.texts
        return text

    def _double(self, node: exp.Cast) -> Expr:
        """Engines parse a number in a statement exactly, and some parse text only roughly."""
        text = node.this.name
        if text in ("NaN", "Infinity", "-Infinity"):
            return self.spell(self.unwritable[text]) if self.unwritable else node
        if not self.has_double_literals:
            return node
        number = self.number(text if "e" in text else f"{text}e0")
        return self.spell(f"({number})" if text.startswith("-") else number)

    def _parse(self, node: exp.TryCast) -> Expr:
        to = ALIKE.get(node.to.this, node.to.this)
        cell = self.spell(self.text, node.this)
        value = self.spell(self.parsed[to], exp.Trim(this=cell))
        if self.checks_shape:
            value = q.case(
                (self._search(self.matches, cell, q.lit(SHAPES.get(to, TIMESTAMP))), value)
            )
        return _of_type(T.TIMESTAMP if to is T.TIMESTAMPTZ and self.parses_to_utc else to, value)

    def _seconds(self, node: exp.TimeToUnix) -> Expr:
        read = _type_read(node.this if "gives" in node.this.meta else node)
        whole = self.spell(self.microseconds.get(read, self.microseconds[T.TIMESTAMP]), node.this)
        return self.spell("({0} / 1e6)", q.double(whole))


def _as_double(literal: exp.Literal) -> Expr:
    is_double = not literal.is_string and "e" in literal.name
    return q.lit(float(literal.name)) if is_double else literal


def _opaque(node: exp.Subquery) -> Expr:
    """A user's query is text, which sqlglot's rewrites must take for a table and leave alone."""
    if not isinstance(node.this, exp.Var):
        return node
    return exp.Table(this=exp.Var(this=f"({node.this.name})"), alias=node.args.get("alias"))


def _of_type(type_: exp.DType, value: Expr) -> Expr:
    value.meta["gives"] = type_.name
    return value


def _type_read(node: Expr) -> exp.DType:
    name: str = node.meta.get("gives") or node.meta.get("reads") or "UNKNOWN"
    type_: exp.DType = exp.DType[name]
    return ALIKE.get(type_, type_)
