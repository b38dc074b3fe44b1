"""Notes above and below a table, headers in two rows, repeated names and merged cells."""

import csv
import zipfile
from datetime import date

import pytest
import xlsxwriter
from typer.testing import CliRunner

import roughsql
from roughsql.cli.app import app
from roughsql.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NAMES = ["shop", "sold", "kind"]
ROWS = [[f"shop {k % 3}", k * 2.5, "ab"[k % 2]] for k in range(12)]
TABLE = (NAMES, ["nominal", "number", "nominal"], list(map(tuple, ROWS)))


@pytest.fixture(params=["csv", "padded csv", "xlsx"])
def save(request, tmp_path):
    """Write rows of any lengths as a file."""

    def save(rows):
        path = tmp_path / f"t.{request.param.split()[-1]}"
        if path.suffix == ".xlsx":
            return sheet(path, rows)
        width = max(map(len, rows)) * (request.param != "csv")
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([*row, *[""] * (width - len(row))] for row in rows)
        return path

    return save


def sheet(path, rows, merges=()):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        page = book.add_worksheet()
        for cells in merges:
            page.merge_range(cells, "")
        for line, row in enumerate(rows):
            page.write_row(line, 0, row)
    return path


@pytest.mark.parametrize("times", [1, 400])
@pytest.mark.parametrize(
    "below",
    [
        [[], ["Confidential"]],
        [[], [], ["Sales by shop"], ["Made on 3/4/2024, by Ann"], [], ["2024-04-03"], []],
        [[], ["Two lines\nof notes"]],
        [["", "all figures are net"]],
        [["Total", 165, ""]],
        [[], ["Grand Total:", 165, ""], [], ["Source: the tills"]],
    ],
)
def test_notes_below_the_table_are_no_rows(read, save, below, times):
    opened = read(save([NAMES, *ROWS * times, *below]))
    assert opened.table == (*TABLE[:2], TABLE[2] * times)
    assert ["below the table" in warning for warning in opened.warnings] == [True]


@pytest.mark.parametrize(
    "last",
    [
        [[], ["shop 1", "", ""]],
        [["shop 9", "", ""]],
        [[], ["", 7, ""]],
        [["x", 1, "a\n\nlast words"]],
    ],
)
def test_a_sparse_last_row_is_a_row(read, save, last):
    opened = read(save([NAMES, *ROWS, *last]))
    assert (len(opened.rows), opened.warnings) == (13, [])


@pytest.mark.parametrize(
    "above",
    [
        [["Sales"], ["Made by", "Ann"], ["Made on", "2024-04-03"], []],
        [["Made by", "Ann"], [], []],
    ],
)
def test_notes_above_and_below(read, save, above):
    opened = read(save([*above, NAMES, *ROWS, [], ["Source: the tills"]]))
    assert opened.table == TABLE
    assert "above the table" in opened.warnings[0]


def test_notes_as_wide_as_the_table_need_the_line_of_the_header(read, save):
    path = save([["Sales", "by shop", "draft"], ["Made by", "Ann", "Lee"], [], NAMES, *ROWS])
    with pytest.raises(InputError, match="Pass --header 1 or --header 4"):
        read(path)
    assert read(path, header=4).table == TABLE
    for line in (3, 99):
        with pytest.raises(InputError, match=f"no names on line {line}"):
            read(path, header=line)


def test_units_and_a_title_of_two_cells_hide_no_notes(read, save):
    rows = [["Made by", "Ann"], ["Draft"], [], NAMES, ["", "kg", ""], *ROWS, [], ["Unaudited"]]
    assert read(save(rows)).table == TABLE


def test_a_category_named_total_is_a_row(load):
    assert len(load("sex,n\n" + "Male,1\nTotal,2\n" * 3).rows) == 6


def test_a_title_above_an_unnamed_index_names_no_column(read, save):
    rows = [["Made by", "Ann"], [], ["", *NAMES], *([k, *row] for k, row in enumerate(ROWS))]
    assert read(save(rows)).names == ["c1", *NAMES]


def test_the_two_levels_of_a_pandas_header_are_joined(load):
    text = ",sold,sold,kept\n,min,max,min\n0,1,2,3\n1,4,5,6\n"
    assert load(text).names == ["c1", "sold: min", "sold: max", "kept"]


def test_an_empty_row_after_every_row_means_nothing(read, save):
    assert read(save([some for row in (NAMES, *ROWS) for some in (row, [])])).table == TABLE


def test_the_header_option_takes_a_line_or_none(tmp_path):
    (path := tmp_path / "t.csv").write_text("p,q\nr,s\n" + "u,a\nv,b\n" * 5)

    def run(*arguments):
        return CliRunner().invoke(app, ["check", *map(str, arguments)])

    for arguments, decision in [
        ((path, "--header", 2), "s"),
        (("--header=2", path), "s"),
        (("--header", path), "q"),
        ((path, "--header"), "q"),
        (("--no-header", path), "c2"),
    ]:
        assert run("--decision", decision, *arguments).exit_code == 0
    assert run(path, "--header", 0).exit_code == 2
    with pytest.raises(InputError, match="--header takes a whole number from 1, not 0"):
        roughsql.check(path, header=0)


def test_repeated_names_get_a_number(read, save):
    path = save([["x", "x", "x_2", "x", "d"], [1, 5, 1, 1, "a"], [1, 6, 1, 1, "b"]])
    opened = read(path)
    assert opened.names == ["x", "x_3", "x_2", "x_4", "d"]
    assert "repeated names got a number: x_3, x_4" in opened.warnings[0]
    model = roughsql.fit(path, method="gain", full=True)
    assert model.predict(path)["prediction"].to_pylist() == ["a", "b"]


SURVEYS = {
    "single answers": (
        ["Respondent ID", "Do you cycle?", "Why?"],
        ["", "Response", "Open-Ended Response"],
        ["Respondent ID", "Do you cycle?", "Why?"],
    ),
    "without the respondents": (["Cycle?", "Walk?"], ["Response"] * 2, ["Cycle?", "Walk?"]),
    "only ticks": (["ID", "Own?", ""], ["", "Bike", "Car"], ["ID", "Own?: Bike", "Own?: Car"]),
    "many ticks": (
        ["ID", "Own?", "", "", "Want?", "", "", "Walk?"],
        ["", *["Bike", "Car", "2"] * 2, "Response"],
        ["ID", *(f"{q}: {x}" for q in ("Own?", "Want?") for x in ("Bike", "Car", "2")), "Walk?"],
    ),
}


@pytest.mark.parametrize("survey", SURVEYS)
def test_a_survey_has_two_rows_of_names(read, save, survey):
    upper, lower, names = SURVEYS[survey]

    def answer(k, place, choice):
        is_tick = "Response" not in choice
        return ("", choice)[(k + place) % 2] if is_tick else ("No", "Yes")[(k + place) % 2]

    rows = [[answer(k, p, x) if x else 9000 + k for p, x in enumerate(lower)] for k in range(10)]
    opened = read(path := save([upper, lower, *rows]))
    assert (opened.names, len(opened.rows)) == (names, 10)
    asked = [name for name, choice in zip(names, lower, strict=True) if choice]
    model = roughsql.fit(
        save(
            [
                [*upper, "d"],
                [*lower, "Response"],
                *([*row, "pq"[k % 2]] for k, row in enumerate(rows)),
            ]
        ),
        columns=[asked[-1]],
        method="gain",
        full=True,
    )
    assert model.predict(path)["prediction"].to_pylist() == [*"pq"] * 5


def test_a_label_named_response_is_data(load):
    assert len(load("id,result\n1,Response\n2,None\n3,None\n").rows) == 3


def test_merged_cells_count_in_each_of_their_rows(read, tmp_path):
    rows = [
        ["Sales in spring"],
        ["Region", "Sold", "", "Returned", ""],
        ["", "May", "June", "May", "June"],
        ["North", 1, 2, 3, 4],
        ["", 5, "", 6, 7],
        ["", 8, 9, 10, 11],
        ["South", 12, 13, 14, ""],
        [],
        ["Figures are provisional"],
    ]
    merges = ["A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A6", "B5:C5", "A9:E10"]
    opened = read(sheet(tmp_path / "t.xlsx", rows, merges))
    assert opened.names == ["Region", "Sold: May", "Sold: June", "Returned: May", "Returned: June"]
    assert opened.rows == [
        ("North", 1, 2, 3, 4),
        ("North", 5, 5, 6, 7),
        ("North", 8, 9, 10, 11),
        ("South", 12, 13, 14, None),
    ]


def test_an_ods_file_warns_of_its_merged_cells(read, tmp_path):
    def cell(text, rows=1):
        kind = f'office:value-type="string" table:number-rows-spanned="{rows}"'
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    covered = "<table:covered-table-cell/>"
    rows = [cell("zone") + cell("d"), cell("N", 2) + cell("a"), covered + cell("b")]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="s">{body}</table:table>')
    opened = read(path)
    assert opened.rows == [("N", "a"), (None, "b")]
    assert "Save it as xlsx" in opened.warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "is_read"),
    [
        ("xl/", "", True),
        ("workbook.xml", "book2.xml", True),
        ("sheet1.xml", "first.xml", True),
        ("sharedStrings.xml", "words.xml", False),
        ("styles.xml", "looks.xml", False),
    ],
)
def test_a_workbook_whose_parts_have_unusual_names(read, tmp_path, old, new, is_read):
    usual = sheet(tmp_path / "usual.xlsx", [["day", "d"], [date(2024, 1, 2), "a"]])
    with zipfile.ZipFile(usual) as book, zipfile.ZipFile(path := tmp_path / "t.xlsx", "w") as copy:
        for name in book.namelist():
            copy.writestr(name.replace(old, new), book.read(name).decode().replace(old, new))
    if is_read:
        assert read(path).table == read(usual).table
    else:
        with pytest.raises(InputError, match="Open it in Excel, and save it again"):
            read(path)
