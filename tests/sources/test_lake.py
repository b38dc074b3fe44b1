"""Delta and Iceberg tables and remote files: in folders, and on servers started on loopback."""

import gzip
import io
import json
import logging
import os
import random
import re
import string
import struct
import threading
import traceback
import uuid
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pyarrow.feather
import pyarrow.fs
import pyarrow.parquet as pq
import pytest

import roughsql
from roughsql.errors import InputError
from roughsql.sql import syntax as q

SECRET = "hush-hush-hush"


def rows(first, last, flipped=False):
    numbers = range(first, last)
    return pa.table(
        {
            "part": [f"p{n % 2}" for n in numbers],
            "size": list(numbers),
            "d": ["ab"[(n >= 30) != flipped] for n in numbers],
        }
    )


def as_tuples(table):
    return [tuple(row.values()) for row in table.to_pylist()]


LIVE = sorted(as_tuples(rows(10, 50)))


@pytest.fixture(scope="module")
def s3(needs):
    """A store with the bucket `lake`. Every client gets its address and dummy credentials."""
    needs("flask"), needs("flask_cors")
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = needs("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "PYICEBERG_"))]:
            patch.delenv(name)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        store = pyarrow.fs.S3FileSystem(
            region="us-east-1", endpoint_override=endpoint, allow_bucket_creation=True
        )
        store.create_dir("lake")
        yield store
        server.stop()


@pytest.fixture(params=["folder", "s3"])
def home(request, tmp_path):
    """Where a test may put tables."""
    if request.param == "folder":
        return str(tmp_path / "a lake")
    request.getfixturevalue("s3")
    return f"s3://lake/{tmp_path.name}"


def make_delta(needs, address, **options):
    deltalake = needs("deltalake")
    storage = {"storage_options": {"allow_http": "true"}} if "://" in address else {}
    deltalake.write_deltalake(address, rows(0, 40, True), partition_by="part", **options, **storage)
    deltalake.write_deltalake(address, rows(0, 40), mode="overwrite", **storage)
    deltalake.write_deltalake(address, rows(40, 50), mode="append", **storage)
    table = deltalake.DeltaTable(address, **storage)
    table.delete("size < 10")
    return table


def make_iceberg(needs, address):
    settings = {"uri": "sqlite://"}
    if "://" in address:
        settings |= {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
    catalog = needs("pyiceberg.catalog.sql").SqlCatalog("test", **settings)
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", rows(0, 1).schema, location=address)
    table.append(rows(0, 40, True))
    table.overwrite(rows(0, 40))
    table.append(rows(40, 50))
    table.delete("size < 10")
    return table


@pytest.mark.filterwarnings("ignore:.*reading the newest version")
@pytest.mark.parametrize("make", [make_delta, make_iceberg])
def test_a_table_gives_its_live_rows_and_its_files_are_refused(needs, read, home, make):
    table = make(needs, address := f"{home}/t")
    assert sorted(read(address + "/").rows) == sorted(read(table).rows) == LIVE
    assert roughsql.reduce(address).columns == ["size"]
    inner = "part=p0" if make is make_delta else "data"
    for wrong in (f"{address}/*/*.parquet", f"{home}/**/*.parquet", f"{address}/{inner}"):
        with pytest.raises(InputError, match=f"table '{re.escape(address)}'.* Name that folder"):
            read(wrong)


def test_delta_columns_that_are_stored_under_other_names(needs, read, tmp_path):
    make_delta(needs, str(tmp_path), configuration={"delta.columnMapping.mode": "name"})
    assert sorted(read(tmp_path).rows) == LIVE


def delta_actions(folder, kind):
    lines = (folder / "_delta_log" / f"{0:020}.json").read_text().splitlines()
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def delta_commit(folder, *actions):
    (folder / "_delta_log" / f"{1:020}.json").write_text("\n".join(map(json.dumps, actions)))


def z85(data):
    letters = string.digits + string.ascii_letters + ".-:+=^!/*?&<>()[]{}@%$#"
    words = struct.unpack(f">{len(data) // 4}I", data)
    return "".join(letters[word // 85**place % 85] for word in words for place in (4, 3, 2, 1, 0))


@pytest.mark.parametrize("mode", ["name", "id"])
def test_delta_columns_that_were_renamed_dropped_and_added_again(needs, read, tmp_path, mode):
    """Such changes touch only the log. The files still hold the dropped column."""
    table = pa.table({"a": [1, 2], "b": [10, 20], "note": ["old", "old"], "part": [*"pq"]})
    settings = {"delta.columnMapping.mode": mode}
    needs("deltalake").write_deltalake(tmp_path, table, configuration=settings, partition_by="part")
    [described] = delta_actions(tmp_path, "metaData")
    schema = json.loads(described["schemaString"])
    a, b, note, part = schema["fields"]
    a["name"], b["name"], part["name"] = "b", "a", "Sales region"
    note["metadata"] = {"delta.columnMapping.id": 5, "delta.columnMapping.physicalName": "col-5"}
    described["configuration"]["delta.columnMapping.maxColumnId"] = "5"
    described |= {"schemaString": json.dumps(schema), "partitionColumns": [part["name"]]}
    delta_commit(tmp_path, {"metaData": described})
    opened = read(tmp_path)
    assert opened.names == ["b", "a", "note", "Sales region"]
    assert sorted(opened.rows) == [(1, 10, None, "p"), (2, 20, None, "q")]


@pytest.mark.parametrize(
    ("storage", "mapping"), [("p", "none"), ("i", "none"), ("u", "none"), ("u", "name")]
)
def test_delta_rows_that_a_deletion_vector_hides(needs, read, tmp_path, storage, mapping):
    """The library writes no such vectors, so these follow the Delta protocol by hand.

    A vector is at an absolute path, in the log, or beside the data as Databricks has it.
    """
    deltalake, size = needs("deltalake"), 60_000
    deltalake.write_deltalake(
        tmp_path,
        rows(0, size),
        configuration={"delta.enableDeletionVectors": "true", "delta.columnMapping.mode": mapping},
        writer_properties=deltalake.WriterProperties(max_row_group_size=7000),
    )
    [added], gone = delta_actions(tmp_path, "add"), range(3, size, 601)
    heading = struct.pack("<IQIIIHHI", 1681511377, 1, 0, 12346, 1, 0, len(gone) - 1, 16)
    bitmap = heading + struct.pack(f"<{len(gone)}H", *gone)
    length, checksum = struct.pack(">I", len(bitmap)), struct.pack(">I", zlib.crc32(bitmap))
    name = uuid.UUID(int=2**100 + 7)
    (file := tmp_path / f"deletion_vector_{name}.bin").write_bytes(
        b"\1" + length + bitmap + checksum
    )
    place = {"p": file.as_uri(), "i": z85(bitmap), "u": z85(name.bytes)}[storage]
    vector = {"storageType": storage, "pathOrInlineDv": place} | (
        {} if storage == "i" else {"offset": 1}
    )
    vector |= {"sizeInBytes": len(bitmap), "cardinality": len(gone)}
    removal = {"remove": {"path": added["path"], "dataChange": True}}
    delta_commit(tmp_path, removal, {"add": added | {"deletionVector": vector}})
    opened = read(tmp_path)
    assert opened.source.engine.count(opened.source.relation) == size - len(gone)
    assert sorted(opened.column("size")) == [n for n in range(size) if n not in gone]


def test_a_run_sees_one_version_and_writes_nothing_into_the_table(needs, read, tmp_path):
    table = make_delta(needs, str(tmp_path))
    opened = read(tmp_path)
    table.delete("size < 20")
    assert sorted(opened.rows) == LIVE
    assert "only one file of the Delta table" in read(table.file_uris()[0]).warnings[0]
    for source in (tmp_path, table):
        with pytest.raises(InputError, match=r"source|reads"):
            roughsql.reduce(source, output=tmp_path / "part=p0" / "out.parquet")


def test_an_iceberg_version_comes_from_its_file_or_the_hint(needs, read, tmp_path):
    table = make_iceberg(needs, str(tmp_path))
    old = sorted(tmp_path.glob("metadata/*.metadata.json"))[1]
    assert read(old).rows == as_tuples(rows(0, 40, True))
    newest = tmp_path / "metadata" / os.path.basename(table.metadata_location)
    newest.with_name(f"{newest.name[:5]}-rival.metadata.json").write_bytes(old.read_bytes())
    with pytest.raises(InputError, match="Only its catalog knows"):
        read(tmp_path)
    (tmp_path / "metadata/version-hint.text").write_text(f"{old.name}\n")
    with pytest.raises(InputError, match="Only its catalog knows"):
        read(tmp_path)
    (tmp_path / "metadata/version-hint.text").write_text(newest.name)
    assert sorted(read(tmp_path).rows) == LIVE


@pytest.mark.parametrize("is_numbered", [True, False])
def test_an_iceberg_hint_that_lags_is_only_where_to_start(needs, read, tmp_path, is_numbered):
    make_iceberg(needs, str(tmp_path))
    files = sorted(tmp_path.glob("metadata/*.metadata.json"))
    if is_numbered:
        for number, file in enumerate(files, 1):
            file.rename(file.with_name(f"v{number}.metadata.json"))
        files[0].with_name(f"v{len(files) + 2}.metadata.json").write_text("past a gap")
    (tmp_path / "metadata/version-hint.text").write_text("2" if is_numbered else files[1].name)
    opened = read(tmp_path)
    assert sorted(opened.rows) == LIVE
    assert len(opened.warnings) == (not is_numbered)


def test_a_lost_data_file_is_named(needs, tmp_path):
    os.remove(lost := make_delta(needs, str(tmp_path)).file_uris()[0])
    with pytest.raises(InputError, match=f"^Can't read .*{os.path.basename(lost)[:20]}"):
        roughsql.reduce(tmp_path)


def test_files_and_patterns_in_a_bucket(s3, read):
    for year in (2023, 2024):
        pq.write_table(rows(0, 2), f"lake/plain/year={year}/0.parquet", filesystem=s3)
    with s3.open_output_stream("lake/t.csv.gz") as stream:
        stream.write(b"a,d\n1,x\n2,y\n")
    assert read("s3://lake/t.csv.gz").rows == read("s3://lake/t.c*").rows == [(1, "x"), (2, "y")]
    both = [(year, *row) for year in (2023, 2024) for row in as_tuples(rows(0, 2))]
    assert read("s3://lake/plain/**/*.parquet").rows == both
    for address, message in {
        "s3://lake/plain": r"folder.* 's3://lake/plain/\*/\*\.parquet'",
        "s3://lake/plain/*.parquet": "No file matches",
        "s3://lake/none.csv": "There is no file",
        f"s3://dummy:{SECRET}@lake/t.csv": "environment",
        f"s3://lake/t.csv?X-Amz-Signature={SECRET}": "environment",
    }.items():
        with pytest.raises(InputError, match=message) as caught:
            read(address)
        assert SECRET not in str(caught.value)


class Files(BaseHTTPRequestHandler):
    """Serves `server.files` by their exact address, in ranges unless that starts with /whole."""

    def do_GET(self):
        whole = self.server.files.get(self.path)
        if whole is None:
            return self.send_error(403)
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        ranged = wanted and not self.path.startswith("/whole")
        body = whole[int(wanted[1]) : int(wanted[2]) + 1] if ranged else whole
        self.send_response(206 if ranged else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.server.sent += len(body)
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def web(needs, monkeypatch):
    needs("fsspec"), needs("aiohttp")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.files, server.sent, server.address = {}, 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def saved(write, table):
    write(table, buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("write", [pq.write_table, pyarrow.feather.write_feather])
def test_only_the_columns_in_use_are_fetched(web, read, write):
    bulk = [random.Random(n).randbytes(50_000) for n in range(40)]
    content = saved(write, rows(10, 50).add_column(0, "photo", [bulk]))
    web.files = {"/t": content, "/whole/t": content}
    assert roughsql.reduce(f"{web.address}/t").columns == ["size"]
    assert web.sent < len(content) / 5
    source = read(f"{web.address}/t").source
    size, label = source.field("size").raw, source.field("d").raw
    assert source.engine.fetch(q.select([label], source.relation, where=size.eq(30))) == [("b",)]
    assert read(f"{web.address}/whole/t").column("size") == list(range(10, 50))


@pytest.mark.parametrize("name", ["t.parquet", "t.csv.gz"])
def test_a_signature_is_sent_as_it_is_and_never_shown(web, tmp_path, name):
    table = rows(10, 50)
    text = "".join(f"{size},{d}\n" for _, size, d in [(0, "size", "d"), *as_tuples(table)]).encode()
    content = saved(pq.write_table, table) if "parquet" in name else gzip.compress(text)
    web.files = {(path := f"/{name}?sig={SECRET}%2F%3A"): content}
    address = web.address.replace("//", f"//user:{SECRET}@") + path
    result = roughsql.reduce(address, method="shortest", proof=tmp_path / "proof.sql")
    model = roughsql.fit(address, into=tmp_path / "m.duckdb", name="m")
    assert model.predict(address)["prediction"].to_pylist() == table["d"].to_pylist()
    with pytest.raises(InputError, match=f"{name}: the server answered 403") as caught:
        roughsql.reduce(address + "x")
    shown = [result, result.to_dict(), model, *traceback.format_exception(caught.value)]
    assert SECRET not in "".join(map(str, shown))
    assert not any(SECRET.encode() in file.read_bytes() for file in tmp_path.iterdir())
