import pytest
from tables import DATASETS
from typer.testing import CliRunner

import roughsql
from roughsql.cli.app import app


@pytest.fixture(scope="session")
def zoo():
    return roughsql.fit(DATASETS / "zoo.csv")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stderr if status else done.stdout

    return run
