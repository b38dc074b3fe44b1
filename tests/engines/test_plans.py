import re

import pytest
from engines.plans import DIALECTS, FOLDER, default_plan, loans, plan


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_stored_plan_is_the_planners(dialect):
    is_current = (FOLDER / f"{dialect}.sql").read_text() == plan(dialect)
    assert is_current, "Run `python tests/engines/plans.py`, and review the change in sql/plans/."


def test_the_postgres_plan_runs(postgres):
    postgres.load(loans(), "loans")
    assert postgres.run(plan("postgres"))


def test_the_default_methods_plan_is_current():
    """Versions of sqlglot differ in the needless brackets that they write."""
    stored, made = (
        re.sub(r"[()\s]", "", x) for x in ((FOLDER / "default.sql").read_text(), default_plan())
    )
    is_current = stored == made
    assert is_current, "Run `python tests/engines/plans.py`, and review the change in sql/plans/."
