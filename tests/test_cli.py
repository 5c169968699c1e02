import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

import covey as cv
from covey.cli import main

PEOPLE = "id;spend;visits;town\n=cmd();1,5;1;A\n007;2,5;;A\n@x;40;9;B\nd;42;8;B\n"


@pytest.fixture
def covey(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_text(PEOPLE)

    def run(line, status=0):
        assert main(line.split()) == status
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out) if "--json" in line else output.out

    return run


@pytest.mark.parametrize(
    "command",
    [
        "linkage -k 3",
        "diana -k 3",
        "kmeans -k 3",
        "isodata",
        "choose-k",
        "som --shape 3x3",
        "condorcet",
    ],
)
def test_every_method_writes_everything(covey, command):
    facts = covey(
        f"{command} iris -o rows.csv --plot picture.png --save model.npz --json --threads 1"
    )
    rows = cv.read_table("rows.csv", columns=[7], names=1)
    assert (rows.data[:, 0].tolist(), rows.names[0]) == (facts["labels"], "setosa 1")
    assert Path("picture.png").read_bytes().startswith(b"\x89PNG")
    assert "iris: 150 rows x 4 columns" in covey(f"{command} iris")


def test_predict_applies_the_saved_scaling(covey):
    facts = covey("kmeans iris -k 3 --standardize --save model.npz -o rows.csv --json")
    assert covey("predict model.npz rows.csv --json")["labels"] == facts["labels"]
    assert_allclose(
        facts["centers"][0],
        cv.datasets.load("iris").data[np.equal(facts["labels"], 0)].mean(axis=0),
    )


def test_labelled_rows_keep_their_text(covey):
    assert covey("linkage people.csv --metric gower -k 2 -o -") == (
        "id,spend,visits,town,cluster\n'=cmd(),1.5,1,A,0\n007,2.5,,A,0\n'@x,40.0,9,B,1\nd,42.0,8,B,1\n"
    )
    covey("linkage people.csv --metric gower -k 2 -o out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=cmd()", "s")


def test_distances_feed_linkage(covey):
    for name in ("D.csv", "D.npy"):
        covey(f"distances five -o {name}")
        assert covey(f"linkage {name} --metric precomputed --method single --json")["heights"][
            :2
        ] == [4, 8]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("kmeans people.csv -k 2 -o out.csv", "column 'town'"),
        ("kmeans people.csv -k 2 --drop town -o out.csv", "column 'visits'"),
        ("kmeans people.csv -k 2 --columns spend -o ./people.csv", "will not overwrite"),
        ("kmeans people.csv -k 2 --columns spent", "no column 'spent'"),
        ("kmeans nowhere.csv -k 2", "nowhere.csv: No such file"),
        ("kmeans iris -k 2 -o out.csv --plot out.bmp", "must end in"),
        (
            "linkage iris -k 1 -o out.csv --save m.npz --plot a.png --plot-kind silhouette",
            "from 2 to",
        ),
        ("linkage iris -o out.csv", "give -k"),
        ("predict people.csv iris", "not a file that covey saved"),
    ],
)
def test_errors_take_one_line_and_leave_nothing(covey, tmp_path, line, message):
    error = covey(line, 1)
    assert message in error
    assert error.count("\n") == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == [PEOPLE]


def test_standard_input():
    command = [sys.executable, "-m", "covey", "linkage", "-", "-k", "2", "-o", "-"]
    done = subprocess.run(command, input="x\n1\n2\n9\n", capture_output=True, text=True, check=True)
    assert done.stdout == "x,cluster\n1,0\n2,0\n9,1\n"


def test_images(covey):
    image = np.random.default_rng(0).integers(256, size=(9, 7, 3), dtype="u1")
    cv.write_image(image, "a.png")
    covey("vq train a.png -o book.npz --block 2x3 --plot book.png")
    assert covey("vq encode book.npz a.png -o a.vq --plot both.png --json")["psnr"] is None
    covey("vq decode book.npz a.vq -o b.png")
    assert (cv.read_image("b.png") == image).all()
    assert "not an encoded image" in covey("vq decode book.npz book.npz -o c.png", 1)


def test_votes_and_mushrooms(covey, outside):
    votes, mushrooms = (
        outside / "categorical" / name for name in ("house-votes-84.data", "agaricus-lepiota.data")
    )
    assert covey(f"condorcet {votes} --target 1 --json")["adjusted_rand"] > 0.45
    assert covey(f"mona {votes} --target 1 -k 2 --json")["adjusted_rand"] > 0.4
    assert "8,124 rows x 22 columns" in covey(f"condorcet {mushrooms} --target 1")


def test_an_ending_is_not_a_lie(covey):
    assert "cannot write a table as .parquet" in covey("kmeans iris -k 3 -o out.parquet", 1)
    assert not Path("out.parquet").exists()


@pytest.mark.parametrize("kind", ["labels", "projection"])
def test_a_map_with_a_class_left_blank(covey, kind):
    Path("gap.csv").write_text("x,y,class\n0,0,a\n0,1,\n9,9,b\n9,8,b\n")
    facts = covey(f"som gap.csv --json --plot map.png --plot-kind {kind}")
    assert facts["share_in_a_unit_of_their_class"] == 1


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("a,b\n1,2\n3,\n", "kmeans -k 2", "the input has NaN at row 1, column 'b', a missing"),
        ("a,b\n1,x\n3,x\n", "kmeans -k 2", "with --drop or --target, or build a tree on"),
        ("a,b\n1,2\n1,2\n", "kmeans -k 2", "the input has only 1 distinct row,"),
        ("a,b\n1,2\n3,4\n", "linkage -p 3 --metric cosine", "to --metric 'minkowski' only"),
        ("a,b\n1,sep=1\n3,sep=1\n", "kmeans -k 2", "has the text 'sep=1' at"),
    ],
)
def test_errors_name_options_and_leave_the_data_alone(covey, text, arguments, expected):
    Path("t.csv").write_text(text)
    assert expected in covey(f"{arguments} t.csv", 1)


def test_a_doubt_is_spelt_for_its_reader(covey):
    Path("t.csv").write_text("x,n\n" + "".join(f"{i % 3}.5,{i}\n" for i in range(30)))
    doubt = "column 'n' counts the rows but is a feature; {} leaves it out"
    assert covey("kmeans t.csv -k 2 --json")["notes"] == ["check: " + doubt.format("--drop")]
    with pytest.warns(UserWarning) as caught:
        table = cv.read_table("t.csv")
    assert [str(warning.message) for warning in caught] == [doubt.format("drop=")]
    (note,) = pickle.loads(pickle.dumps(table)).notes
    assert (note, note.is_doubt) == ("check: " + doubt.format("drop="), True)
