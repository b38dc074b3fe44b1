"""The relations and the rules in each engine's own SQL, against brute force."""

import pytest
from engines.backends import new_name
from hypothesis import given, settings
from hypothesis import strategies as st
from relations.brute import cases
from relations.checks import check_reducts, check_regions, check_rules
from relations.test_properties import LARGE, OTHERS, planted

import roughsql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("relation", ["equal", *OTHERS])
@settings(max_examples=4)
@given(data=st.data())
def test_random_tables_inside_postgres(postgres, in_place, tmp_path, relation, data):
    case = data.draw(cases(relation))
    source = {"source": postgres.address, "table": postgres.load(case.table)}
    check_regions(case, tmp_path, **source)
    check_rules(case, data.draw(st.booleans()) and not case.consistency, **source)
    if relation != "equal":
        check_reducts(case, "gain", tmp_path, postgres.select, **source)


@pytest.mark.parametrize("relation", OTHERS)
def test_the_ways_kept_for_large_tables(postgres, in_place, tmp_path, monkeypatch, relation):
    for name, value in LARGE.items():
        monkeypatch.setattr(f"roughsql.rough.{name}", value)
    case = planted(relation, 1)
    source = {"source": postgres.reader, "table": postgres.load(case.table)}
    check_reducts(case, "gain", tmp_path, postgres.select, **source)


@pytest.mark.parametrize("relation", ["characteristic", "dominance"])
def test_regions_and_exported_rules_on_every_engine(backend, in_place, tmp_path, relation):
    case = planted(relation, 6, rows=25)
    table = backend.load(case.table, new_name())
    check_regions(case, tmp_path, source=backend.reader, table=table)
    fitted = roughsql.fit(case.table, **case.options, model="rules")
    exported = backend.select(fitted.export(table=table, dialect=backend.dialect))
    found = sorted(
        ({key.lower(): x for key, x in row.items()} for row in exported), key=lambda x: x["id"]
    )
    for key in ("prediction", "rule_id", "status"):
        assert [row[key] for row in found] == fitted.predict(case.table)[key].to_pylist()
