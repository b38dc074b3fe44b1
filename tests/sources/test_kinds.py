from datetime import UTC, datetime

import pytest

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind


@pytest.fixture
def column(load):
    """Open a file whose column x holds these cells."""

    def column(cells, separator=";", **options):
        rows = "".join(f'"{cell}"{separator}k\n' for cell in cells)
        return load(f"x{separator}y\n{rows}", header=True, **options)

    return column


def at(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "-2", "+3", "0"], "number", [1, -2, 3, 0]),
        (["1.10", ".5", "1e3", "0610.0"], "number", [1.1, 0.5, 1000, 610]),
        (["1", "NA", "N/A", "null", "NaN", "#N/A", "?", ""], "number", [1] + [None] * 7),
        (["1,5", "1.234,5", "2.000"], "number", [1.5, 1234.5, 2000]),
        (["1,234.5", "1,000", "2.125"], "number", [1234.5, 1000, 2.125]),
        (["1 234", "12"], "number", [1234, 12]),
        (["$1,200.50", "-$3.00"], "number", [1200.5, -3]),
        (["12,5 %", "3 %"], "number", [12.5, 3]),
        (["2024-01-02", "NA"], "date", [at(2024, 1, 2), None]),
        (
            ["2024-01-02", "2024-01-02T03:00+02:00"],
            "timestamp",
            [at(2024, 1, 2), at(2024, 1, 2, 1)],
        ),
        (["01:00", "00:00:01.5"], "time", [3600, 1.5]),
        (["01/02/2024", "13/02/2024"], "date", [at(2024, 2, 1), at(2024, 2, 13)]),
        (["1/2/24 1:30 PM", "1/13/24"], "timestamp", [at(2024, 1, 2, 13, 30), at(2024, 1, 13)]),
        (["01.02.2024", "NA"], "date", [at(2024, 2, 1), None]),
        (["2 Feb 2024", "March 3, 2024"], "date", [at(2024, 2, 2), at(2024, 3, 3)]),
    ],
)
def test_ordered_columns(column, cells, kind, values):
    opened = column(cells)
    assert (opened.kinds[0], opened.column("x")) == (kind, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["9007199254740993", "9007199254740992"],
        ["yes", "no"],
        ["T", "F"],
        ["hid", "hId"],
        ["NA", "EU", "NULL"],
        ["1_000", "2_000"],
        ["2024-02-30", "2024-02-01"],
        ["1.5", "2,5"],
        ["$1", "€2"],
        ["1.2.3", "1.2.10"],
    ],
)
def test_text_columns_come_back_unchanged(column, cells):
    opened = column(cells)
    assert (opened.kinds[0], opened.column("x")) == ("nominal", cells)


def test_a_column_reads_as_any_kind(column):
    assert column(["1.10", "NA"]).column("x", Kind.NOMINAL) == ["1.10", "NA"]
    opened = column(["01", "A1", "1_0", "nan", "2024-01-02", "1,5", "00:01"])
    assert opened.column("x", Kind.NUMBER) == [1, None, None, None, None, None, None]
    assert opened.column("x", Kind.DATE) == [None] * 4 + [at(2024, 1, 2), None, None]


def test_late_cells_decide_the_kind(load):
    rows = "".join(
        f"{i},{i},{i},{i},2024-01-0{i % 9 + 1},{'padding' * 4}\n" for i in range(100_000)
    )
    opened = load(f"a,b,c,d,e,f\n{rows}\n1.5,oops,007,NaN,2024-02-30,x\n")
    assert opened.kinds == ["number", "number", "nominal", "number", "date", "nominal"]
    assert opened.rows[-1] == (1.5, 1e300, "007", None, None, "x")
    assert opened.column("a")[:-1] == list(range(100_000))
    assert "line 100003: 'oops' is not a number" in opened.warnings[0]
    assert "'2024-02-30'" in " ".join(opened.warnings)
    assert "'007' are read as codes" in opened.warnings[1]


def test_other_columns_settle_what_a_comma_means(load):
    assert load("a\tb\n1,234\t0,5\n").rows == [(1.234, 0.5)]
    assert load("a\tb\n1,234\t0.5\n").rows == [(1234, 0.5)]


def test_a_comma_in_doubt(column):
    for separator, value in [(";", 1.234), (",", 1234)]:
        opened = column(["5", "1,234"], separator)
        assert opened.column("x") == [5, value]
        assert "--decimal" in opened.warnings[0]
    with pytest.raises(InputError, match="line 3: the comma in '1,234'"):
        column(["5", "1,234"], "\t").column("x")
    assert column(["1,234"], "\t", decimal=".").column("x") == [1234]
    assert column(["1.234"], "\t", decimal=",").column("x") == [1234]


def test_a_date_in_doubt_is_never_guessed(column):
    opened = column(["01/02/2024", "03/04/2024"])
    assert opened.kinds[0] == "nominal"
    assert "--date-format %d/%m/%Y" in opened.warnings[0]
    with pytest.raises(InputError, match="line 2"):
        opened.column("x", Kind.DATE)
    assert column(["01/02/2024"], date_format="%m/%d/%Y").column("x") == [at(2024, 1, 2)]
    assert column(["20240102"], date_format="%Y%m%d").column("x") == [at(2024, 1, 2)]
    for wrong in ("%Y-%m-%d", "%Q"):
        with pytest.raises(InputError, match=wrong):
            column(["01/02/2024"], date_format=wrong)


def test_a_row_that_may_hold_totals_is_pointed_out(load):
    opened = load("a,b,c\nx,1,p\ny,2,p\nTotal,3,q\n")
    assert len(opened.rows) == 3
    assert "starts with 'Total'" in opened.warnings[0]


def test_a_wide_table(load):
    names = [f"a{i}" for i in range(1001)]
    opened = load(",".join(names) + "\n" + "1," * 1000 + "x\n")
    assert (opened.names, opened.kinds) == (names, ["number"] * 1000 + ["nominal"])
