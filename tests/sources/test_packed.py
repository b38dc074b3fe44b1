"""Compressed files, zip archives, Arrow and Feather."""

import bz2
import gzip
import io
import lzma
import zipfile

import polars as pl
import pyarrow as pa
import pyarrow.feather
import pytest

import roughsql
from roughsql.errors import InputError
from roughsql.io.sources.scan import open_scan
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace

TEXT = b"a,d\n1,x\n2,y\n"
ROWS = [(1, "x"), (2, "y")]
TABLE = pa.table({"a": [1, 2], "d": ["x", "y"]})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "Zstandard": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped({"t.csv": data, "__MACOSX/._t.csv": "x", "README.txt": "Hello"}),
}


@pytest.mark.parametrize("packing", PACKERS)
def test_packed_files_are_read_whole_or_called_damaged(load, packing):
    packed = PACKERS[packing](TEXT)
    assert load(packed, "t").rows == ROWS
    with pytest.raises(InputError, match=f"damaged {packing}"):
        load(packed[:-5], "t.zip")
    if packing != "zip":
        assert load(packed + PACKERS[packing](b"3,z\n")).rows == [*ROWS, (3, "z")]


def test_an_archive_of_several_tables_asks_which(load, read, tmp_path):
    with pytest.raises(InputError, match=r"t\.zip/new\.csv'"):
        load(zipped({"new.csv": TEXT, "old.csv.gz": gzip.compress(TEXT)}), "t.zip")
    assert read(tmp_path / "t.zip/old.csv.gz").rows == ROWS
    both = read(tmp_path / "t.zip/*.csv*")
    assert (both.rows, both.source.files) == (ROWS * 2, (tmp_path / "t.zip",))
    with pytest.raises(InputError, match=r"Did you mean 'new\.csv'"):
        read(tmp_path / "t.zip/neu.csv")


def write_stream(path):
    with pa.ipc.new_stream(path, TABLE.schema) as writer:
        writer.write_table(TABLE)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "write",
    [
        lambda path: pyarrow.feather.write_feather(TABLE, path, version=1),
        lambda path: pyarrow.feather.write_feather(TABLE, path, chunksize=1),
        lambda path: pl.from_arrow(TABLE).write_ipc(path),
        lambda path: pl.from_arrow(TABLE).cast({"d": pl.Categorical}).write_ipc(path),
        write_stream,
    ],
)
def test_arrow_files(read, load, tmp_path, write):
    write(path := tmp_path / "t")
    assert read(path).table == (["a", "d"], ["number", "nominal"], ROWS)
    assert roughsql.reduce(path).columns == ["a"]
    with pytest.raises(InputError, match="damaged"):
        load(path.read_bytes()[:-30], "cut.arrow")


def test_a_scan_too_large_to_keep_is_read_again_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr("roughsql.io.sources.scan.KEPT_BYTES", 1)
    asked = []

    def batches(columns):
        asked.append(columns)
        yield TABLE
        if len(asked) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Workspace() as workspace:
        source = open_scan("t", TABLE.schema, batches, workspace)
        for _ in range(3):
            labels = source.engine.fetch(q.select([source.field("d").raw], source.relation))
            assert labels == [("x",), ("y",)]
    assert asked == [["d"]] * 3


def test_arrow_files_are_matched_by_column_name(read, tmp_path):
    pyarrow.feather.write_feather(TABLE, tmp_path / "1.arrow")
    pyarrow.feather.write_feather(pa.table({"d": ["z"], "a": [2.5]}), tmp_path / "2.arrow")
    assert read(tmp_path / "*.arrow").rows == [*ROWS, (2.5, "z")]
    pyarrow.feather.write_feather(pa.table({"a": [3]}), tmp_path / "3.arrow")
    with pytest.raises(InputError, match="different columns"):
        read(tmp_path / "*.arrow")
