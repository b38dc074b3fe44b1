from pathlib import Path

import pytest
from tables import DATASETS

import roughsql


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "zoo.duckdb"
    roughsql.fit(DATASETS / "zoo.csv", into=path)
    return path


@pytest.fixture
def rows(tmp_path, monkeypatch):
    """A small table in an empty working folder. `x` decides `d`."""
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("x,z,d\n" + "1,0,a\n2,0,b\n1,1,a\n2,1,b\n" * 10)
    return "rows.csv"
