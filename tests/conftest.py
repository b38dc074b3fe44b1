import os
from importlib import import_module
from pathlib import Path

import duckdb
import pytest
from hypothesis import HealthCheck, Phase, settings

# Reports wrap at the terminal's width, and parallel workers inherit one.
os.environ.pop("COLUMNS", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    phases=[Phase.explicit, Phase.generate],  # each example runs SQL, so shrinking takes minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SLOW = (
    "engines/",
    "estimators/",
    "page/",
    "test_docs.py",
    "api/test_writing.py",
    "claims/test_figures.py",
    "learners/test_models.py",
    "reduce/test_forward.py",
    "reduce/test_noise.py",
    "reduce/test_thresholds.py",
    "relations/test_properties.py",
    "sources/test_lake.py",
    "sources/test_new_rows.py",
    "tree/test_growth.py",
)
"""These need servers, browsers or many fits. The others take under five minutes on two cores."""


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.relative_to(Path(__file__).parent).as_posix().startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def needs():
    """Import the library of an extra, or skip the test."""
    return import_module if os.environ.get("ROUGHSQL_TEST_ALL") == "1" else pytest.importorskip
