"""PostgreSQL's types, as sqlglot's and as Arrow's."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from roughsql.sql.syntax import Constant

if TYPE_CHECKING:
    import pyarrow as pa

TYPES = {
    "bool": exp.DType.BOOLEAN,
    "int2": exp.DType.SMALLINT,
    "int4": exp.DType.INT,
    "int8": exp.DType.BIGINT,
    "float4": exp.DType.FLOAT,
    "float8": exp.DType.DOUBLE,
    "numeric": exp.DType.DECIMAL,
    "money": exp.DType.MONEY,
    "date": exp.DType.DATE,
    "time": exp.DType.TIME,
    "timetz": exp.DType.TIMETZ,
    "timestamp": exp.DType.TIMESTAMP,
    "timestamptz": exp.DType.TIMESTAMPTZ,
    "uuid": exp.DType.UUID,
}
NAMING_TYPES = {"char", "oid", "inet", "cidr", "macaddr", "macaddr8", "bit", "varbit"}
"""Besides text and enums, the types whose text serves as a category."""


def data_type(name: str, category: str, has_scale: bool) -> exp.DataType:
    """From a row of pg_type. A NUMERIC with no declared scale is DECFLOAT."""
    if name == "numeric" and not has_scale:
        return exp.DataType(this=exp.DType.DECFLOAT)
    if name in TYPES:
        return exp.DataType(this=TYPES[name])
    if category == "E":
        return exp.DataType(this=exp.DType.ENUM)
    if category == "S" or name in NAMING_TYPES:
        return exp.DataType(this=exp.DType.TEXT)
    return exp.DataType(this=exp.DType.USERDEFINED, kind="array" if category == "A" else name)


def array_text(cells: Sequence[Constant]) -> str:
    """The cells as an array's literal."""

    def element(cell: Constant) -> str:
        if isinstance(cell, str):
            return '"' + cell.replace("\\", "\\\\").replace('"', '\\"') + '"'
        return "NULL" if cell is None else str(cell)

    return "{" + ",".join(map(element, cells)) + "}"


def from_csv(csv: bytearray, columns: Sequence[tuple[str, exp.DataType]]) -> "pa.Table":
    """The output of COPY as Arrow."""
    import pyarrow as pa
    import pyarrow.csv

    places = [str(place) for place in range(len(columns))]
    texts = pa.schema((place, pa.string()) for place in places).empty_table()
    if csv:
        texts = pyarrow.csv.read_csv(
            pa.BufferReader(csv),
            pyarrow.csv.ReadOptions(column_names=places, block_size=min(len(csv) + 1, 2**28)),
            pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=texts.schema,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    typed = [_typed(cells, type_) for cells, (_, type_) in zip(texts.columns, columns, strict=True)]
    return pa.table(typed, names=[name for name, _ in columns])


def to_csv(table: "pa.Table") -> bytes:
    """The input of COPY."""
    import pyarrow.csv

    csv = io.BytesIO()
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="all_valid")
    pyarrow.csv.write_csv(table, csv, options)
    return csv.getvalue()


def _typed(cells: "pa.ChunkedArray", type_: exp.DataType) -> "pa.ChunkedArray":
    """A column stays text if Arrow has no such type, or no such value, as with an infinite date."""
    import pyarrow as pa
    import pyarrow.compute as pc

    plain = {
        exp.DType.SMALLINT: pa.int16(),
        exp.DType.INT: pa.int32(),
        exp.DType.BIGINT: pa.int64(),
        exp.DType.FLOAT: pa.float32(),
        exp.DType.DOUBLE: pa.float64(),
        exp.DType.DATE: pa.date32(),
        exp.DType.TIMESTAMP: pa.timestamp("us"),
        exp.DType.TIMESTAMPTZ: pa.timestamp("us", "UTC"),
    }
    try:
        if type_.this in plain:
            return cells.cast(plain[type_.this])
        if type_.this is exp.DType.BOOLEAN:
            return pc.equal(cells, "t")
        if type_.this is exp.DType.TIME:
            moments = pc.binary_join_element_wise("1970-01-01", cells, " ")
            return moments.cast(pa.timestamp("us")).cast(pa.time64("us"))
        if type_.this in (exp.DType.DECIMAL, exp.DType.DECFLOAT):
            fractions = pc.replace_substring_regex(cells, r"^[^.]*\.?", "")
            return cells.cast(pa.decimal128(38, pc.max(pc.binary_length(fractions)).as_py() or 0))
        if type_.args.get("kind") == "bytea":
            raw = (cell and bytes.fromhex(cell[2:]) for cell in cells.to_pylist())
            return pa.chunked_array([pa.array(raw, pa.binary())])
    except ValueError:
        pass
    return cells
