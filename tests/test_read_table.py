import gzip
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import covey as cv

CLEAN = "name,height,größe\nAda,1.5,1200\nBo Li,-2.25,\nZoë,3,7\n"
NUMBERS = [[1.5, 1200], [-2.25, np.nan], [3, 7]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
COURSE = "A title\n  2  3  2\n(F5.1,1X,F4.0,I3)\n  1.5 120.  1\n  -25   7.  2\n123.4 1000  2\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return cv.read_table(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace("1200", "1.200"),
        "sep=;\n" + SEMICOLONS,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\nZ", "\n,,\nZ"),
        CLEAN.rstrip(),
        "Survey of 2026\n\n" + CLEAN,
        "Survey, spring,\n,,\n" + CLEAN,
        CLEAN + "Total,2.25,1207\n",
        CLEAN.replace("1200", '"1,200"'),
        CLEAN.replace("1.5", '"1.5"'),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace("1200", "$1200"),
        *(
            CLEAN.replace("25,", f"25,{gap}")
            for gap in ("NA", "n/a", "?", "-", "Null", "#N/A", "None")
        ),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(CLEAN.encode(), mtime=0),
        'height größe\n"Ada"  1.5 1200\n"Bo Li" -2.25 NA\nZoë\t3 7\n',
    ],
)
def test_files_as_people_save_them(read, content):
    table = read(content)
    assert_array_equal(table.data, NUMBERS)
    assert (table.columns, table.names) == (("height", "größe"), ("Ada", "Bo Li", "Zoë"))


def test_no_header(read):
    assert read("1,2\n3,4\n").data.tolist() == [[1, 2], [3, 4]]
    assert read("1,5 2\n3 4,5\n").data.tolist() == [[1.5, 2], [3, 4.5]]
    assert read("y,n\nn,n\ny,?\n").data.tolist() == [["y", "n"], ["n", "n"], ["y", None]]
    assert read("# x y\n1 2\n3 4\n").columns == ("x", "y")
    assert read("0.1234567890123456789\n2\n").data[0, 0] == 0.1234567890123456789


@pytest.mark.parametrize(
    ("content", "message", "options", "rows"),
    [
        (
            "a;b\n1,234;2\n5,678;3\n",
            "ambiguous.*decimal=",
            {"decimal": ","},
            [[1.234, 2], [5.678, 3]],
        ),
        ("land,2019,2020\nx,5,1\ny,7,2\n", "header=True", {"header": True}, [[5, 1], [7, 2]]),
        ("x\n1,5\n2,5\n", "decimal commas", {"sep": ";"}, [[1.5], [2.5]]),
    ],
)
def test_what_is_ambiguous_names_its_option(read, content, message, options, rows):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert read(content, **options).data.tolist() == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3\n5,6\n", "line 3 has 1 cell "),
        ("a,b\n1,2\n3,4,5\n5,6\n7,8\n", "line 3 has 3 cells"),
        ("a,b\n" + "1,2\n" * 500 + "3,4,5\n", "line 502"),
        (gzip.compress(b"1,2\n" * 99, mtime=0)[:-9], "cut short"),
        (b"\0\0\0\0\1\2\xff" * 9, "not text"),
        (COURSE.replace("  3  2", "  4  2"), "says 4 rows, and the file has 3"),
        (COURSE.replace("7.", "x."), "line 5 has 'x.'"),
    ],
)
def test_bad_files(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_identifiers_and_classes_are_no_features(read):
    text = "Customer ID,x,zip,Class\n007,1.5,01234,2\n008,2.5,99999,1\n"
    table = read(text)
    assert (table.names, table.columns, table.target.tolist()) == (
        ("007", "008"),
        ("x", "zip"),
        [2, 1],
    )
    assert table.data[:, 1].tolist() == ["01234", "99999"]
    assert "'Class' is the known class" in repr(table)
    assert read(text, columns=["class", 2]).data.tolist() == [[2, 1.5], [1, 2.5]]
    assert read(text, drop="zip", target=False).columns == ("x", "Class")
    with pytest.warns(UserWarning, match="column 3 looks like a class"):
        read("0.5,1.5,1\n0.7,1.1,2\n" * 10)
    with pytest.warns(UserWarning, match="mostly numbers but has 'lost'"):
        assert read("x,y\n1,2\n2,lost\n3,4\n").data[1, 1] == "lost"


def test_a_distance_table(read):
    table = read(",b,a,c\na,1,0,3\nb,0,1,2\nc,2,3,0\n")
    assert cv.linkage(table, "single", "precomputed").to_newick() == "(c:2.0,(a:1.0,b:1.0):1.0);"


def test_workbooks_and_arrays(tmp_path):
    frame = pd.DataFrame(NUMBERS, ["a", "b", "c"], ["x", "y"])
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame.to_excel(book, sheet_name="one", startrow=2, startcol=1)
        frame.T.to_excel(book, sheet_name="two")
    with pytest.raises(ValueError, match=r"\[one, two\].*sheet="):
        cv.read_table(tmp_path / "t.xlsx")
    table = cv.read_table(tmp_path / "t.xlsx", sheet="one")
    assert_array_equal(table.data, NUMBERS)
    assert (table.names, table.columns) == (("a", "b", "c"), ("x", "y"))
    np.save(tmp_path / "t.npy", NUMBERS)
    assert isinstance(cv.read_table(tmp_path / "t.npy").data, np.memmap)


@pytest.mark.parametrize(
    "content",
    [
        COURSE,
        COURSE.replace("\n", "\r\n\r\n"),
        COURSE.lower(),
        COURSE.encode("utf-16"),
        COURSE.replace("  -25   7.  2", "-2.5\t7.\t2"),
    ],
)
def test_course_format(read, content):
    table = read(content)
    assert table.data.tolist() == [[1.5, 120], [-2.5, 7], [123.4, 1000]]
    assert (table.target.tolist(), table.description.lower()) == ([1, 2, 2], "a title")


def test_course_format_without_labels_or_blanks(read):
    table = read("t\n2 2 1\n(2I4)\n12345678\n  -1   2\n")
    assert (table.data.tolist(), table.target) == ([[1234, 5678], [-1, 2]], None)


def test_course_iris(outside):
    table, bundled = cv.read_table(outside / "lecture/datairis.txt"), cv.datasets.load("iris")
    assert (table.data == bundled.data).mean() > 0.98
    assert_array_equal(table.target, bundled.target + 1)


@pytest.mark.parametrize("text", [COURSE, CLEAN])
@given(
    st.lists(
        st.tuples(st.integers(0, 45), st.integers(0, 3), st.text('()/,.;"\n 09FIXe-', max_size=4)),
        min_size=1,
        max_size=4,
    )
)
def test_mangled_files_give_a_table_or_a_message(read, text, edits):
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    with warnings.catch_warnings(action="ignore"):
        try:
            assert read(text).data.size
        except ValueError as error:
            assert type(error) is ValueError


@pytest.mark.parametrize(
    "footer", ["Total,9,12\nMean,3,4\n", ",9,12\n", "Total,9,12\n\nSource: us\n", "Source: us,,\n"]
)
def test_footers(read, footer):
    table = read("id,x,y\na1,1,2\na2,3,4\na3,5,6\n" + footer)
    assert (table.data.tolist(), table.names) == ([[1, 2], [3, 4], [5, 6]], ("a1", "a2", "a3"))


def test_a_row_that_is_only_called_total_stays(read):
    with pytest.warns(UserWarning, match="'Total' is kept"):
        assert len(read("firm,x,y\nShell,1,2\nBP,3,4\nTotal,5,1\n")) == 3


def test_cells_keep_their_meaning(read):
    assert read("x,y\n\N{MINUS SIGN}1.5,1\n2.5,2\n").data[0, 0] == -1.5
    assert read("id,x\n101,1\n107,2\nTotal,3\n").names == ("101", "107")
    assert read("x,tel\n1,+4412345\n2,9007199254740993\n").data[:, 1].tolist() == [
        "+4412345",
        "9007199254740993",
    ]
    assert read("x,zip\n" + "0.5,12345\n" * 400 + "0.5,01234\n").data[-1, 1] == "01234"
    dated = read("id,day\na,2020-01-01\nb,2020-01-02\nc,2020-01-05\n")
    assert cv.pdist(dated, "gower").tolist() == [0.25, 1, 0.75]
    for content, message in [
        ("land,2019,2020\nx,15,25\ny,41,52\n", "header=True"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "skip=1"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(content)


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("Ca,NO\n1,3.5\n2,4.5\n2,1.3\n", ("Ca", "NO")),
        ("party,yes,no\nA,5,7\nB,6,2\nC,1,9\n", ("yes", "no")),
        ("tempo,key\n90,3\n95,3\n80,7\n", ("tempo", "key")),
        ("No.,x\n4,3\n9,3\n11,7\n", ("x",)),
        ("index,x\n0.0,3\n1.0,3\n0.0,7\n", ("x",)),
        ("x,row\n4,1\n9,2\n4,3\n", ("x",)),
    ],
)
def test_a_header_alone_makes_no_identifier_of_a_common_word(read, text, features):
    assert read(text).columns == features


def test_a_last_row_called_max(read):
    people = "name,a,b\nAnn,170,25\nBob,180,30\nEve,175,41\n"
    with pytest.warns(UserWarning, match="'Max' is kept"):
        assert len(read(people + "Max,180,25\n")) == 4
    with pytest.warns(UserWarning, match="'Max', is left out"):
        assert len(read(people + "Max,180,41\n")) == 3


def test_a_number_may_spell_missing(read):
    assert_array_equal(read("a,b\n1,-999\n2,3\n", missing=-999).data, [[1, np.nan], [2, 3]])
