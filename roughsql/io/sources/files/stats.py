"""SPSS, Stata and SAS files, with their value labels, missing values and dates."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.files.arrow import shared_schema
from roughsql.io.sources.files.formats import Format
from roughsql.io.sources.files.inputs import InputFile
from roughsql.io.sources.frames import open_frame
from roughsql.io.sources.lake.secrecy import library, reading
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.sql.workspace import Workspace

DAY = 86_400
Labels = Mapping[Any, str]


@dataclass(frozen=True)
class Calendar:
    """A package stores moments as numbers, and only a column's display format says so."""

    epoch: date
    formats: tuple[tuple[str, Kind, float], ...]
    """The first pattern that fits gives the kind, and the seconds in one unit."""


SPSS = Calendar(
    date(1582, 10, 14),
    (
        (r"DATETIME|YMDHMS", Kind.TIMESTAMP, 1),
        (r"[AEJS]?DATE|MOYR|QYR|WKYR", Kind.DATE, 1),
        (r"TIME", Kind.TIME, 1),
    ),
)
STATA = Calendar(
    date(1960, 1, 1),
    (
        (r"%-?t[cC][Hh]\W*[HhMmSsAaPp:._!]*$", Kind.TIME, 0.001),
        (r"%-?t[cC]", Kind.TIMESTAMP, 0.001),
        (r"%-?t?d", Kind.DATE, DAY),
    ),
)
SAS = Calendar(
    date(1960, 1, 1),
    (
        (r"DATETIME|DATEAMPM|MDYAMPM|NLDATM|DT[A-Z]|(E|B|IS)8601D[TNZX]", Kind.TIMESTAMP, 1),
        (r"TIME|HHMM|TOD|(E|B|IS)8601TM", Kind.TIME, 1),
        (
            r"DATE|NLDATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQ)[BCDNPS]?\b|MONYY|YYMON|JULIAN"
            r"|(WEEK|WORD)DAT[EX]|(E|B|IS)8601DA",
            Kind.DATE,
            DAY,
        ),
    ),
)
READERS = {
    Format.SPSS: ("read_sav", SPSS),
    Format.SPSS_PORTABLE: ("read_por", SPSS),
    Format.STATA: ("read_dta", STATA),
    Format.SAS: ("read_sas7bdat", SAS),
    Format.SAS_TRANSPORT: ("read_xport", SAS),
}


@dataclass(frozen=True)
class LabelledField(Field):
    """Coded numbers: their labels as categories, and their codes as numbers.

    So --numeric and --nominal work, and so does a model whose rows had other codes than these.
    """

    labels: tuple[tuple[float, str], ...] = ()

    def read(self, kind: Kind) -> Expr:
        pairs = [(q.lit(code), q.lit(label)) for code, label in self.labels]
        if kind is Kind.NOMINAL and self.kind is Kind.NUMBER:
            return q.switch(self.raw, pairs, default=super().read(kind))
        if kind is Kind.NUMBER and self.kind is Kind.NOMINAL:
            codes = [(label, code) for code, label in pairs]
            return q.switch(q.text(self.raw), codes, default=super().read(kind))
        return super().read(kind)


def open_stats(
    name: str, inputs: Sequence[InputFile], encoding: str | None, workspace: Workspace
) -> Source:
    parts = {file.name: _read(file, encoding) for file in inputs}
    _, labels, nominal = parts[inputs[0].name]
    for file, (_, others, _) in parts.items():
        if others != labels:
            raise InputError(f"{inputs[0].name} and {file} label their values differently.")
    schema = shared_schema({file: table.schema for file, (table, _, _) in parts.items()})
    table = pa.concat_tables(t.select(schema.names).cast(schema) for t, _, _ in parts.values())
    columns = {
        column: _labelled(table[column], labels.get(column, {}), column in nominal)
        for column in table.column_names
    }
    source = open_frame(pa.table(columns), workspace.local)
    fields = (_with_labels(field, labels.get(field.name, {})) for field in source.fields)
    return replace(source, fields=tuple(fields), name=name)


def _read(file: InputFile, encoding: str | None) -> tuple[pa.Table, dict[str, Labels], set[str]]:
    """The table of codes, the labels of each column, and the columns declared to be nominal."""
    pyreadstat = library("pyreadstat", "stats", file.format)
    reader, calendar = READERS[file.format]
    options = {"output_format": "dict"} | ({"encoding": encoding} if encoding else {})
    with reading(file.name, "is damaged, or needs another --encoding"):
        read = getattr(pyreadstat, reader)
        columns, meta = read(file.path, disable_datetime_conversion=True, **options)
        sets = meta.value_labels
        if file.companion:
            sets = pyreadstat.read_sas7bcat(file.companion.path, **options)[1].value_labels
        shown = meta.original_variable_types
        arrays = {name: _array(cells, shown.get(name), calendar) for name, cells in columns.items()}
    labels = {
        name: _distinct(found)
        for name, key in meta.variable_to_label.items()
        # SAS adds a width to the name of a format.
        if (found := sets.get(key) or sets.get(key.rstrip("0123456789.")))
    }
    nominal = {name for name, measure in meta.variable_measure.items() if measure == "nominal"}
    return pa.table(arrays), labels, nominal


def _array(cells: Sequence[Any], shown: str | None, calendar: Calendar) -> pa.Array:
    """The library has made the declared missing values None or NaN. Blank text is missing too."""
    array = pa.array(cells, from_pandas=True)
    if pa.types.is_string(array.type):
        return pc.if_else(pc.equal(array, ""), None, array)
    array = array.cast(pa.float64())
    bare = re.sub(r"[\d.]+$", "", shown or "")
    for pattern, kind, unit in calendar.formats:
        if re.match(pattern, bare):
            return _moments(pc.multiply(array, unit), kind, calendar.epoch)
    is_whole = pc.and_(pc.equal(array, pc.floor(array)), pc.less(pc.abs(array), 2.0**53))
    return array.cast(pa.int64()) if pc.all(is_whole).as_py() else array


def _moments(seconds: pa.Array, kind: Kind, epoch: date) -> pa.Array:
    def milliseconds(values: pa.Array) -> pa.Array:
        return pc.round(pc.multiply(values, 1000.0)).cast(pa.int64())

    if kind is Kind.TIME:
        in_a_day = pc.and_(pc.greater_equal(seconds, 0), pc.less(seconds, DAY))
        if not pc.all(in_a_day, min_count=0).as_py():
            return seconds  # They are durations.
        return milliseconds(seconds).cast(pa.int32()).cast(pa.time32("ms"))
    since_1970 = pc.add(seconds, float((epoch - date(1970, 1, 1)).days * DAY))
    moments = milliseconds(since_1970).cast(pa.timestamp("ms"))
    return moments.cast(pa.date32()) if kind is Kind.DATE else moments


def _distinct(labels: Labels) -> Labels:
    """Codes that share a label stay apart."""
    counts = Counter(labels.values())
    return {
        code: label if label and counts[label] == 1 else f"{label} ({_text(code)})".lstrip()
        for code, label in labels.items()
    }


def _labelled(codes: pa.ChunkedArray, labels: Labels, nominal: bool) -> Any:
    """Categories if each value has a label. A scale with labels at its ends stays a number."""
    if not labels:
        return codes
    encoded = codes.combine_chunks().dictionary_encode()
    values = encoded.dictionary.to_pylist()
    if not (nominal or pa.types.is_string(codes.type) or all(v in labels for v in values)):
        return codes
    texts = pa.array([labels.get(value) or _text(value) for value in values], pa.string())
    return texts.take(encoded.indices).dictionary_encode()


def _with_labels(field: Field, labels: Labels) -> Field:
    # Stata and SAS also label their kinds of missing value, which are letters.
    pairs = tuple((float(c), label) for c, label in labels.items() if not isinstance(c, str))
    return LabelledField(**vars(field), labels=pairs) if pairs else field


def _text(code: Any) -> str:
    return str(int(code)) if isinstance(code, float) and code.is_integer() else str(code)
