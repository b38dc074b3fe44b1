import gzip
import json

import duckdb
import oracle
import pyarrow.parquet
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tables import DATASETS, arrow, decision_tables

import roughsql
from roughsql import InputError

XOR = "id,a,b,c,d\n1,0,x,5,no\n2,0,y,5,yes\n3,1,x,5,yes\n4,1,y,6,no\n5,1,y,5,no\n6,?,x,5,no\n"


def run(path, connection=None):
    """The rows of each query, on a DuckDB that knows nothing of roughsql."""
    connection = connection or duckdb.connect()
    results = []
    for statement in connection.extract_statements(path.read_text()):
        found = connection.execute(statement)
        names = [column[0] for column in found.description]
        results.append([dict(zip(names, row, strict=True)) for row in found.fetchall()])
    return results


def proven(source, folder, connection=None, **options):
    result = roughsql.reduce(source, proof=folder / "proof.sql", replace=True, **options)
    lost, *pairs = run(folder / "proof.sql", connection)
    assert lost == []
    assert [len(pair) for pair in pairs] == [2] * len(result.columns)
    return result


def holding(table):
    connection = duckdb.connect()
    connection.register("source_table", table)
    return connection


@settings(max_examples=15)
@given(rows=decision_tables(), method=st.sampled_from(["gain", "shortest"]), keep=st.booleans())
def test_each_query_shows_what_it_claims(tmp_path_factory, rows, method, keep):
    names, path = oracle.conditions(rows), tmp_path_factory.mktemp("proof") / "proof.sql"
    assume(method == "gain" or oracle.positive(rows, names))
    kept = roughsql.reduce(arrow(rows), method=method, keep=names[:keep], proof=path).columns
    lost, *pairs = run(path, holding(arrow(rows)))
    assert lost == []
    for name, pair in zip(kept[keep:], pairs, strict=True):
        first, second = pair
        assert [other for other in kept if first[other] != second[other]] == [name]
        assert first["d"] != second["d"]
        assert first in rows
        assert second in rows
        votes = [
            oracle.labels([row for row in rows if all(row[c] == one[c] for c in kept)])
            for one in pair
        ]
        if oracle.positive(rows, set(kept) - {name}) < oracle.positive(rows, kept):
            assert len(votes[0]) == 1
        else:
            assert all(v[one["d"]] == max(v.values()) for v, one in zip(votes, pair, strict=True))


def test_a_column_that_is_needed_only_for_votes(tmp_path):
    table = arrow([{"a": a, "d": d} for a, d in zip("pppqqq", "xxyyyx", strict=True)])
    roughsql.reduce(table, proof=tmp_path / "proof.sql")
    assert run(tmp_path / "proof.sql", holding(table)) == [
        [],
        [{"a": "p", "d": "x"}, {"a": "q", "d": "y"}],
    ]
    assert "named source_table" in " ".join((tmp_path / "proof.sql").read_text().split("\n-- "))


def test_an_added_row_fails_the_proof(tmp_path):
    (source := tmp_path / "xor.csv").write_text(XOR)
    assert sorted(proven(source, tmp_path).columns) == ["a", "b"]
    source.write_text(XOR + "7,0.0,x,9,yes\n8,1,x,9,\n")
    assert sorted(row["id"] for row in run(tmp_path / "proof.sql")[0]) == ["1", "7"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("semi.csv", ("A title\n\n" + XOR.replace(",", ";").replace(";5;", ";5,5;")).encode()),
        ("padded.csv", XOR.replace(",", " , ").replace("\n", "\r\n").encode("utf-8-sig")),
        ("tabs[1].tsv.gz", gzip.compress(XOR.replace(",", "\t").encode(), mtime=0)),
        ("latin.csv", XOR.replace("x", "é").encode("latin-1")),
        ("wide.csv", XOR.encode("utf-16")),
        ("bare.csv", XOR.partition("\n")[2].encode()),
        ("names.csv", XOR.replace("a,b,c", '"it\'s ""a"";\n--",certain,CERTAIN').encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them(tmp_path, name, content):
    (source := tmp_path / name).write_bytes(content)
    assert len(proven(source, tmp_path, method="shortest").columns) == 2


def test_bins_parquet_and_json(tmp_path):
    assert proven(DATASETS / "iris.csv", tmp_path, method="astar").binned
    table = duckdb.sql(f"FROM '{DATASETS / 'iris.csv'}'").to_arrow_table()
    pyarrow.parquet.write_table(table, tmp_path / "iris.parquet")
    proven(tmp_path / "iris.parquet", tmp_path, bins="quantile:3")
    rows = [{"big": row["petal_length"] > 5} | row for row in table.to_pylist()]
    (tmp_path / "iris.jsonl").write_text("\n".join(map(json.dumps, rows)))
    proven(tmp_path / "iris.jsonl", tmp_path, bins="width:3")


def test_times_are_binned_alike_in_any_time_zone(tmp_path):
    lines = (f"2024-03-01 {h:02}:30:00{'+00' * (h % 2)},{h % 3},{h < 11}" for h in range(24))
    (source := tmp_path / "times.csv").write_text("at,other,d\n" + "\n".join(lines))
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'Asia/Tokyo'")
    assert proven(source, tmp_path, connection).columns == ["at"]


@pytest.mark.parametrize("what", [{"table": "My Zoo"}, {"query": 'FROM "My Zoo"; -- all'}])
def test_a_database_table_or_query(tmp_path, what):
    with duckdb.connect(tmp_path / "zoo.duckdb") as connection:
        connection.execute(f"CREATE TABLE \"My Zoo\" AS FROM '{DATASETS / 'zoo.csv'}'")
    result = roughsql.reduce(tmp_path / "zoo.duckdb", proof=tmp_path / "proof.sql", **what)
    with duckdb.connect(tmp_path / "zoo.duckdb") as connection:
        found = run(tmp_path / "proof.sql", connection)
    assert list(map(len, found)) == [0] + [2] * len(result.columns)


def test_a_file_that_duckdb_cannot_read_is_proven_on_a_table(tmp_path):
    header = "@relation r\n@attribute a {p,q}\n@attribute b numeric\n@attribute d {x,y}\n@data\n"
    (source := tmp_path / "t.arff").write_text(header + "p,1,x\nq,1,y\np,2,y\np,?,x\n")
    table = pyarrow.table({"a": list("pqpp"), "b": [1, 1, 2, None], "d": list("xyyx")})
    with pytest.warns(UserWarning, match="source_table"):
        proven(source, tmp_path, holding(table))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": 0.05}, "--tolerance"),
        ({"method": "auto"}, "--method auto"),
        ({"method": "nrs"}, "neighborhoods"),
        ({"method": "shortest", "delta": 0.1}, "neighborhoods"),
    ],
)
def test_a_run_with_no_exact_claim_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        roughsql.reduce(DATASETS / "iris.csv", proof=tmp_path / "proof.sql", **options)
    assert not list(tmp_path.iterdir())


def test_no_file_is_lost(tmp_path):
    (source := tmp_path / "xor.csv").write_text(XOR)
    (proof := tmp_path / "proof.sql").write_text("mine")
    with pytest.raises(InputError, match="--replace"):
        roughsql.reduce(source, proof=proof)
    with pytest.raises(InputError, match="source of this run"):
        roughsql.reduce(source, proof=source, replace=True)
    with pytest.raises(InputError, match=r"a\.csv"):
        roughsql.reduce(source, proof=tmp_path / "a.csv", output=tmp_path / "a.csv")
    assert (source.read_text(), proof.read_text()) == (XOR, "mine")
