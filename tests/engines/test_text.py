"""Numbers and dates that a warehouse holds as text are read as a file's are."""

import datetime as dt
import sqlite3

import pyarrow as pa
import pytest

import roughsql
from roughsql.api.job import opened
from roughsql.sql import syntax as q

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TEXTS = {
    "amount": ["1.001,50 €", "(2,25 €)", "7.500 €", "−3 €", "<LOD", " "],
    "day": ["13/03/24 1:05 PM", "3/9/24 12:00 AM", " 31/12/99", "2024-01-02", "NA", "01/02/03"],
    "named": ["2 Feb 2024", "March 3, 2024", "30-Dec-23", "", None, "1 May 2020"],
    "at": ["2024-03-10T02:30:00Z", "2024-03-10 02:30:00-08:00", "2024-03-10", "?", None, None],
    "offset": ["2024-03-10 02:30:00 +0200", "2024-03-10 02:30:00 -08:00", *[None] * 4],
    "area": ["1,5 m2", "2 m2", "1.200,5 m2", "3 m2", "", None],
    "month": ["2024-12", "2023-01", "2023-7", "", "NA", None],
    "dotted": ["10.2024", "01.2023", "9.2023", "", "unknown", "11.2024"],
    "short": ["Dec-24", "jan-99", "May-68", "JUNE-01", None, None],
    "word": ["ja", "nein", "", "ja", "?", "ja"],
    "code": ["01234", "00501", "90210", "01234", "00501", "90210"],
}


def values(source, **options):
    with opened(source, options) as (data, _):
        cells = [field.read(field.kind) for field in data.fields]
        rows = data.engine.fetch(q.select(cells, data.relation))
        return [field.kind for field in data.fields], data.style, sorted(rows)


def test_text_is_judged_alike(backend):
    table = pa.table({"place": range(6), **TEXTS})
    kinds, _, _ = expected = values(table)
    assert " ".join(kinds[1:]) == (
        "number timestamp date timestamp timestamp number date date date nominal nominal"
    )
    assert values(backend.reader, table=backend.load(table)) == expected


def test_words_stay_in_the_warehouse(postgres):
    table = pa.table({"email": [f"u{k}@example.org" for k in range(3000)]})
    with opened(postgres.reader, {"table": postgres.load(table)}) as (data, _):
        assert data.engine.rows_fetched == 1


def test_exported_sql_reads_text_and_typed_columns_alike(backend):
    moments = [dt.datetime(2024, 3, 9, hour, tzinfo=dt.UTC) for hour in (1, 3)]
    typed = {
        "amount": [7.125, 7125.5],
        "day": [dt.date(2024, 9, 3), dt.date(2024, 9, 13)],
        "at": moments,
        "month": [dt.date(2024, 9, 1), dt.date(2024, 10, 1)],
        "named": [dt.date(1999, 12, 1), dt.date(2024, 2, 1)],
        "code": [1234.0, 501.0],
    }
    texts = {
        "amount": ["7,125", "7.125,5"],
        "day": ["03/09/2024", "13/09/2024"],
        "at": [f"{moment:%Y-%m-%dT%H:%M}:00Z" for moment in moments],
        "month": ["2024-09", "2024-10"],
        "named": ["Dec-99", "Feb-24"],
        "code": ["01234", "00501"],
    }
    no_zone = typed | {"at": [moment.replace(tzinfo=None) for moment in moments]}
    tables = [backend.load(pa.table(cells | {"d": [*"ab"]})) for cells in (texts, typed, no_zone)]
    for name in texts:
        model = roughsql.fit({name: texts[name], "d": [*"ab"]}, method="gain", full=True)
        for table in tables:
            sql = model.export(dialect=backend.dialect, table=table)
            if (backend.dialect, name, table) == ("sqlite", "day", tables[0]):
                with pytest.raises(sqlite3.Error, match="Store dates as 2024-09-30, not as 03/09"):
                    backend.select(sql)
                continue
            found = [(row["d"], row["prediction"]) for row in backend.select(sql)]
            assert sorted(found) == [("a", "a"), ("b", "b")], (name, table)
