"""Rows that describe columns, R's habits, and rows that are cut short."""

import pytest
import xlsxwriter

from roughsql.errors import InputError

ROWS = "".join(f"{i},{i * 1.5},{'ab'[i % 2]}\n" for i in range(1, 13))


@pytest.mark.parametrize(
    "head",
    [
        "n,mass,kind\ncount,kg,\n",
        "n,mass,kind\n,[kg],\n",
        "n,mass,kind\n,kg,\n",
        "n,mass,kind\nint,double,string\n",
        "n,mass,kind\n<int>,<dbl>,<chr>\n",
        "n,mass,kind\nHow many?,How heavy?,Which one?\n-,kg,-\n",
        ",V1,V2\nn,mass,kind\n",
        "Trial 7\n\nn,mass,kind\npieces,kg,\n",
    ],
)
def test_rows_of_names_types_and_units_are_not_data(load, head):
    opened = load(head + ROWS)
    assert opened.table == load("n,mass,kind\n" + ROWS).table
    assert "as part of the header" in opened.warnings[-1]


def test_a_unit_beside_a_name_is_not_data(load):
    assert len(load("x,y\ncm,class\n" + "1.5,a\n2,b\n" * 5).rows) == 10


def test_types_above_columns_of_words(load):
    opened = load("sky\tplay\nfactor\tfactor\n" + "sun\tyes\nrain\tno\n" * 5)
    assert len(opened.rows) == 10


@pytest.mark.parametrize("first", ["oops,1.5,a", "<1,<LOD,c", "NA,NA,c", "ND,ND,a", ",,c"])
def test_an_odd_first_row_is_still_data(load, first):
    assert len(load(f"n,mass,kind\n{first}\n{ROWS}").rows) == 13


def test_a_wrapped_name_in_a_sheet_costs_no_row(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([["height\n(cm)", "mass\n(kg)"], [1, 2], [3, 4], [5, 6]]):
            sheet.write_row(line, 0, row)
    assert read(tmp_path / "t.xlsx").rows == [(1, 2), (3, 4), (5, 6)]


def test_units_in_a_sheet(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([["h", "w"], ["cm", "kg"], [170, 60], [180, 80.5]]):
            sheet.write_row(line, 0, row)
    assert read(tmp_path / "t.xlsx").table[::2] == (["h", "w"], [(170, 60), (180, 80.5)])


@pytest.mark.parametrize("end", ["\n", "\r\n\n"], ids=["read by DuckDB", "read in Python"])
@pytest.mark.parametrize("mark", ["NA", "NULL", "\\N"])
def test_a_bare_mark_among_quoted_text_is_missing(load, mark, end):
    text = f'"n","land"\n1,"NA"{end}2,{mark}\n{mark},"EU"\n4,""\n'
    assert load(text).rows == [(1, "NA"), (2, None), (None, "EU"), (4, None)]


@pytest.mark.parametrize("text", ['"n","land"\n1,NA\n2,EU\n', 'n,land\n1,NA\n2,"E,U"\n'])
def test_a_bare_na_among_bare_text_is_a_category(load, text):
    assert load(text).column("land")[0] == "NA"


@pytest.mark.parametrize(
    "text",
    [
        '"x" "y"\n"7" 5 "p"\n"9" 6 "q"\n',
        "x\ty\n1\t5\tp\n2\t6\tq\n",
        "x,y\nFiat,5,p\nSaab,6,q\n",
        '"x";"y"\n"1";5,0;"p"\n"2";6,0;"q"\n',
    ],
)
def test_a_header_that_is_one_cell_short_has_row_names_below_it(load, text):
    opened = load(text)
    assert opened.names == ["row_id", "x", "y"]
    assert [row[1:] for row in opened.rows] == [(5, "p"), (6, "q")]


def test_a_decimal_comma_without_quotes_makes_no_row_names(load):
    with pytest.raises(InputError, match="line 2: 3 cells"):
        load("x,y\n1,5,p\n2,5,q\n")


@pytest.mark.parametrize("before", [1, 3000])
def test_a_short_row_lacks_its_last_cells(load, before):
    opened = load("who\tn\tport\n" + "Li, A\t1\tS\n" * before + "Ng, B\t2\nWu, C\t3\tQ\n")
    assert opened.rows[-2:] == [("Ng, B", 2, None), ("Wu, C", 3, "Q")]
    assert [f"line {before + 2}: this row lacks cells" in w for w in opened.warnings] == [True]
