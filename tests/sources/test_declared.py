"""Orange, C4.5, LERS, jMAF and Rseslib files."""

import zipfile

import pytest

import roughsql
from roughsql.errors import InputError

TABLE = (
    ["note", "play", "wind", "grade"],
    ["nominal", "nominal", "number", "nominal"],
    [("a", "yes", 4.5, "1"), ("b", "no", None, "2"), ("c", "no", 30, None)],
)
ROWS = "a yes 4.5 1\nb no ? 2\nc no 30 ?\n"
ORANGE = "note\tplay\twind\tgrade\nstring\tno yes\tc\td\nmeta\tclass\n" + ROWS.replace(" ", "\t")
NAMES = """| The weather
play.
note: label.  play: yes,
   no.
wind : continuous | in knots
gust := wind * 2.
grade: 1, 2.
"""
HEADER = """# The weather
missing_value gap
note\ttext
play\tdecision, nominal {"yes", "no"}
wind\tconditional, numeric
grade\tc nom
"""
JMAF = f"""**ATTRIBUTES
- note: (nominal)
+ play: [no, yes]
+ wind: (continuous)
+ grade: [1,
 2]
decision: play

**PREFERENCES
wind: cost
grade: none

**EXAMPLES
{ROWS}
**END
"""
FILES = {
    "Orange": {"t.tab": ORANGE.replace("\t?\t", "\t~\t")},
    "Orange with a title and a gap": {"t.tab": "Weather\n" + ORANGE.replace("meta", "\nmeta")},
    "Orange as CSV": {"t.csv": ORANGE.replace("\t", ",")},
    "Orange, one row": {"t.csv": "mS#note,cD#play,C#wind,D#grade\n" + ROWS.replace(" ", ",")},
    "C5.0": {"t.test": "| new\n" + ROWS.replace(" ", ", ").replace("\n", ".\n"), "t.names": NAMES},
    "C5.0 by its names": {"t.names": NAMES, "t.data": ROWS.replace(" ", ",")},
    "jMAF": {"t.isf": JMAF},
    "Rseslib": {"t.dat": f"\\beginheader\n{HEADER}\\endheader\n{ROWS.replace('?', 'gap')}"},
    "Rseslib in two files": {"t.trn": ROWS.replace(" ", ","), "t.hdr": HEADER},
}


def save(folder, files, encoding="utf-8", newline="\n"):
    for name, text in files.items():
        (folder / name).write_text(text, encoding=encoding, newline=newline)
    return folder / next(iter(files))


@pytest.mark.parametrize("style", [("utf-8", "\n"), ("utf-16", "\r\n")], ids=str)
@pytest.mark.parametrize("format_", FILES)
def test_names_kinds_and_roles_are_as_declared(read, tmp_path, format_, style):
    opened = read(save(tmp_path, FILES[format_], *style))
    assert opened.table == TABLE
    assert (opened.source.decision, opened.source.ignored) == ("play", ("note",))
    assert {path.name for path in opened.source.files} == set(FILES[format_])


def test_lers(load):
    text = "! A trip\n< x d a\n a >\n[ note trip\nwind sky ]\na 1 4.5\n1..3 ! wraps\nb 2 - *"
    opened = load(text)
    assert opened.table == (
        ["note", "trip", "wind", "sky"],
        ["nominal", "nominal", "number", "nominal"],
        [("a", "1", 4.5, "1..3"), ("b", "2", None, "*")],
    )
    assert (opened.source.decision, opened.source.ignored) == ("trip", ("note",))


def test_listed_numbers_with_a_preference_are_ordered(load):
    assert load(JMAF.replace("none", "gain")).kinds[-1] == "number"


def test_c45_classes_end_each_row(read, tmp_path):
    files = {
        "t.data": "1.5,a\\,b,>5\n2,c,<=5.",
        "t.names": ">5, <=5.\nx y: continuous\nz: a\\,b, c",
    }
    path = save(tmp_path, files)
    assert read(path).names == ["x y", "z", "class"]
    assert read(path).rows == [(1.5, "a,b", ">5"), (2, "c", "<=5")]
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"set/{name}", text)
    assert read(tmp_path / "both.zip").table == read(path).table


def test_a_names_file_counts_only_if_it_declares_the_rows(read, tmp_path):
    prose = "1. Title: Weather, by day\n\n2. Sources: many\nIt was windy.\n"
    path = save(tmp_path, {"t.data": "1,a\n2,b\n3,a\n", "t.names": prose})
    assert read(path).names == ["c1", "c2"]
    with pytest.raises(InputError, match=r"t\.names, line"):
        read(tmp_path / "t.names")
    save(tmp_path, {"t.names": "a, b.\nx: continuous."})
    assert (read(path).names, read(path, header=False).names) == (["x", "class"], ["c1", "c2"])


def test_rows_that_only_look_like_orange_s_are_data(load):
    assert len(load("cap,C#\nc,d\nm,c\ns,t\n", header=True).rows) == 3
    assert len(load("city\tname\nNew York\tAnn Lee\n\nOslo\tBo\n", "t.tab", header=True).rows) == 2


def test_ignored_columns_are_set_aside_unless_named(tmp_path):
    path = save(tmp_path, {"t.tab": ORANGE})
    assert roughsql.reduce(path).set_aside == {"note": "the file says to ignore it"}
    assert roughsql.reduce(path, keep="note").columns == ["note"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ORANGE.replace("4.5", "calm"), "line 4: 'calm' is not a number"),
        (ORANGE.replace("meta", "mtea"), "line 3: expected class, meta"),
        (ORANGE + "d\tno\n", "line 7: 2 values"),
        ("< a d >\n[ a b ]\n1\n2 x\n", "line 3: 1 values"),
        ("< a x d >\n[ a b ]\n1 x\n", "3 roles for 2 names"),
        ("< a d >\n[ a a ]\n1 x\n", "named 'a'"),
        (JMAF.replace("decision: play", "decision: plya"), "Did you mean 'play'"),
        (JMAF.replace("**EXAMPLES", ""), "expected a name and a colon"),
        (f"\\beginheader\n{HEADER}{ROWS}", "line 8: expected a name with its role"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_line(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)
