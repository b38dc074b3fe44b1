"""Which columns are identifiers, in a whole table and in a sample of it."""

import random
import uuid
import warnings

import pyarrow as pa
import pytest

import roughsql
from roughsql.io.sources.fields import Kind
from roughsql.io.sources.frames import open_frame
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.decision_table import Attribute
from roughsql.table.identifiers import find_identifiers

ROWS = 600
GIVEN = ["Ann", "Omar", "Peter", "Zeynep", "Kofi", "Maria"]
FAMILY = ["Lee", "Okafor", "Novak", "Silva", "Berg"]


def judge(columns, labels=None, sample=None):
    total = len(next(iter(columns.values())))
    labels = labels or random.Random(1).choices("ab", k=total)
    table = pa.table(columns | {"label": labels})
    drawn = table.take(random.Random(2).sample(range(total), sample)) if sample else table
    with Workspace() as workspace:
        source, part = open_frame(table, workspace.local), open_frame(drawn, workspace.local)
        cells = [
            (field.read(field.kind), measured(field, drawn[field.name].to_pylist()))
            for field in part.fields[:-1]
        ]
        label = q.text(part.field("label").raw)
        return find_identifiers(source, part.engine, part.relation, len(drawn), total, cells, label)


def measured(field, cells):
    values = {cell for cell in cells if cell is not None}
    if field.kind is Kind.NOMINAL:
        return Attribute(field.name, field.kind, None in cells, distinct=len(values))
    return Attribute(field.name, field.kind, None in cells, min(values), max(values), whole=True)


def repeated(make, values=40, rows=ROWS):
    return [make(row % values) for row in range(rows)]


def test_measurements_stay_though_all_their_values_differ():
    rng = random.Random(0)
    shuffled = rng.sample(range(300), 300)
    columns = {
        "credit_score": sorted(rng.sample(range(300, 851), 300)),
        "fico": rng.sample(range(300, 851), 300),
        "year": list(range(1, 301)),
        "vintage": list(range(1725, 2025)),
        "price_index": list(range(100, 400)),
        "uv_index": rng.sample(range(100, 420), 300),
        "luminosity": shuffled,
        **{
            name: rng.sample(range(10**7), 300)
            for name in [
                "amountpaid",
                "maxbid",
                "reynolds_number",
                "DAYS_ID_PUBLISH",
                "account",
                "emp",
            ]
        },
    }
    assert judge(columns, [value < 100 for value in shuffled]) == {}


def test_counters_are_found_and_say_whether_the_label_follows_them():
    rng, rows = random.Random(0), range(ROWS)
    columns = {
        "x": [row + 1 for row in rows],
        "with_gaps": sorted(rng.sample(range(5000, 6000), ROWS)),
        "backwards": [9000 - row for row in rows],
        "shuffled": rng.sample(rows, ROWS),
    }
    found = judge(columns, [row < 200 for row in rows])
    assert {name: (x.repeats, x.follows_label) for name, x in found.items()} == {
        "x": (False, True),
        "with_gaps": (False, True),
        "backwards": (False, True),
        "shuffled": (False, False),
    }
    assert not any(x.follows_label for x in judge(columns).values())


def test_unique_identifiers_may_be_sparse_or_partly_missing():
    rng = random.Random(0)
    names = ["customerid", "USERID", "movieid", "id_cliente", "Order #", "empno", "Unnamed: 0"]
    columns = {name: rng.sample(range(10**8), ROWS) for name in names} | {
        "order_id": [None if rng.random() < 0.15 else f"A{row}" for row in range(ROWS)],
        "a": [None if row % 2 else f"A{row}" for row in range(ROWS)],
        "b": ["unknown" if row % 4 == 0 else f"A{row}" for row in range(ROWS)],
    }
    found = judge(columns)
    assert list(found) == list(columns)
    assert not any(x.repeats for x in found.values())


def test_repeated_identifiers_are_known_by_their_values_or_names():
    makers = [
        lambda i: f"p{i % 2}@example.org",
        lambda i: f"Someone <p{i}@example.org>" if i % 3 else f"note {i}",
        lambda i: f"+49 30 555{i:04}",
        lambda i: f"(415) 555-{i:04}",
        lambda i: f"020 7946 {i:04}",
        lambda i: str(uuid.UUID(int=i * 7**40)),
        lambda i: f"{i + 7**40:032x}",
        lambda i: f"https://example.org/u/{i}",
        lambda i: f"192.0.2.{i}",
        lambda i: f"CUST-{i:05}",
        lambda i: f"@someone{i}",
        lambda i: f"WXX123A45B6{i:06}",
        lambda i: f"{i + 1} Mill Road, Exampleton",
        lambda i: f"DE02 1203 0000 0000 20{i:02} 51",
        lambda i: f"{GIVEN[i % 6]} {FAMILY[i % 5]}",
        lambda i: f"{FAMILY[i % 5]}, {GIVEN[i % 6]}",
    ]
    columns = {f"c{place}": repeated(make) for place, make in enumerate(makers)} | {
        "customer_id": repeated(lambda i: i, 8),
        "id": repeated(lambda i: i),
        "patient": repeated(lambda i: i),
        "Customer": repeated(lambda i: f"C{i}"),
        "order_id": repeated(lambda i: i, 200),
        "name": repeated(lambda i: GIVEN[i % 6]),
        "surname": repeated(lambda i: FAMILY[i % 5]),
        "credit_card": repeated(lambda i: 4 * 10**15 + i),
        "MRN": repeated(lambda i: 7_000_000 + 13 * i),
        "cust_nbr": repeated(lambda i: 13 * i),
        "license_plate": repeated(lambda i: f"B-XY {i}"),
        "mobile_phone": repeated(lambda i: 4155550000 + i),
    }
    found = judge(columns)
    assert list(found) == list(columns)
    assert all(x.repeats and not x.follows_label for x in found.values())
    assert judge(columns, repeated(lambda i: i % 3 == 0))["id"].follows_label


def test_categories_stay_however_many_they_are():
    rng = random.Random(0)
    columns = {
        "product": rng.choices(
            [f"p{i}" for i in range(700)], [1 / i for i in range(1, 701)], k=ROWS
        ),
        "postcode": repeated(lambda i: f"SW{i // 9} {i % 9}AB", 200),
        "zip_code": repeated(lambda i: f"{i:05}-1234", 200),
        "card": repeated(lambda i: i % 13),
        "agent": repeated(lambda i: i * 3, 150),
        "store_id": repeated(lambda i: i),
        "order_number": repeated(lambda i: i, 30),
        "product_name": repeated(lambda i: f"Blue Widget {i}", 200),
        "band": repeated(lambda i: f"{i}0000-{i}9999"),
        "day": repeated(lambda i: f"0{i % 9 + 1}/{i % 28 + 1:02}/2020"),
        "city": repeated(lambda i: ["New York", "San Jose", "George Town", "St Paul"][i % 4]),
        "phone": repeated(lambda i: f"Model {i}"),
        "email": repeated(lambda i: "yes" if i % 2 else "no"),
        "customer": repeated(lambda i: ["new", "regular", "lapsed"][i % 3]),
        "referrer": repeated(lambda i: f"https://example.org/{i % 4}"),
    }
    assert judge(columns) == {}


def test_a_sample_is_judged_as_the_whole_table_is():
    total, rng = 80_000, random.Random(0)
    columns = {
        "category": repeated(lambda i: f"k{i}", 20_000, total),
        "f": [rng.randrange(total) for _ in range(total)],
        "customer_id": repeated(lambda i: i, 16_000, total),
        "token": [f"t{row}" for row in range(total)],
        "x": list(range(total)),
    }
    # Over 90% of the sampled values differ in every column.
    found = judge(columns, sample=4000)
    assert {name: x.repeats for name, x in found.items()} == {
        "customer_id": True,
        "token": False,
        "x": False,
    }
    assert found["customer_id"].values == pytest.approx(16_000, rel=0.3)


def test_an_email_that_decides_the_label_is_set_aside():
    table = {
        "contact": repeated(lambda i: f"p{i}@example.org"),
        "size": repeated(lambda i: i % 4),
        "d": repeated(lambda i: i % 2 == 0 or i == 1),
    }
    assert roughsql.reduce(table).set_aside == {"contact": "identifier"}


@pytest.mark.parametrize("labels", [["Yes", "yes", "No"], ["Y", "y", "N"], ["No", "No ", "Yes"]])
def test_labels_that_look_alike_get_a_warning(labels):
    with pytest.warns(UserWarning, match="In 'd', .* count as different values"):
        roughsql.reduce({"a": [1, 2, 3] * 2, "d": labels * 2})


@pytest.mark.parametrize(
    "codes", [["AA", "Aa", "aa"], ["a", "A", "b", "c"], ["aB3x", "Ab3xY", "ab3Xy"]]
)
def test_codes_whose_case_has_meaning_get_no_warning(codes):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        roughsql.reduce({"a": codes * 2, "d": codes * 2})
