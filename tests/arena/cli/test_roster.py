import pytest

from crazy8_arena.cli.roster import read_roster
from crazy8_arena.errors import BadInput

NAMES = ["Zoë Lee", "Bob Ray"]
CANVAS = """Student,ID,SIS Login ID,Section
    Points Possible,,,
"Lee, Zoë",11,zlee,A
"Ray, Bob",12,bray,A
"Student, Test",13,3f2a,A
"""


@pytest.fixture
def read(tmp_path):
    def reading(text, column=None, encoding="utf-8"):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "class.csv", column)

    return reading


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_as_spreadsheets_save_it(read, encoding, delimiter, ending):
    text = "Group,Name\nA,Zoë Lee\n,\nB,Bob Ray\n\n".replace(",", delimiter).replace("\n", ending)
    assert read(text, encoding=encoding) == NAMES


@pytest.mark.parametrize(
    ("text", "users"),
    [
        ("Zoë Lee\nBob Ray", NAMES),
        ("Zoë Lee,,\nBob Ray,,\n", NAMES),
        (" NAME \n Zoë  Lee\xa0\nBob Ray\n", NAMES),
        ("sep=;\nname;x\nZoë Lee;1,5\nBob Ray;2,5\n", NAMES),
        ("Students\nSpring term,\n\nname,mark\nZoë Lee,1\nname,mark\nBob Ray,2\n", NAMES),
        ('"Notes", "Name"\n"one\ntwo", "Zoë Lee"\n"", "Bob Ray"\n', NAMES),
        ("Last name,First name,Email address,Role\nLee,Zoë,z@example.org,Student\nRay,Bob,,Student\n", NAMES),
        ("Username,Name\n,Zoë Lee\n,Bob Ray\n", NAMES),
        ("Name,User_Name\nZoë Lee,zlee\nBob Ray,bray\n", ["zlee", "bray"]),
        ("name\nLee, Zoë\nRay, Bob\n", ["Lee, Zoë", "Ray, Bob"]),
        ('name\n"Lee, Zoë"\n"Ray, Bob"\n', ["Lee, Zoë", "Ray, Bob"]),
        ("name,mark\nZoë Lee,1\nBob Ray,2\nTotal,3\n", NAMES),
        ("Student ID\n007\n008\n", ["007", "008"]),
        (CANVAS, ["zlee", "bray"]),
    ],
)
def test_layouts(read, text, users):
    assert read(text) == users


def test_a_column_by_its_heading(read):
    assert read(CANVAS, "student") == ["Lee, Zoë", "Ray, Bob"]
    assert read("Klasse;Schüler\nA;Zoë Lee\nB;Bob Ray\n", "SCHÜLER") == NAMES


def test_a_choice_is_never_silent(read, capsys):
    read(CANVAS)
    assert "come from SIS Login ID" in capsys.readouterr().err
    read("Pupil\nZoë Lee\n")
    assert "Pupil counts as a user" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", None, "nobody"),
        ("name,email\n", None, "nobody"),
        ("Zoë,Lee\nBob,Ray\n", None, "cannot tell which column"),
        ("user,login\na,b\n", None, "cannot tell which column"),
        ("name,name\na,b\n", "name", "cannot tell which column"),
        ("name,email\na,b\n", "emial", "did you mean 'email'"),
        ("name\nAnn\nBob\nANN\n", None, "lines 2 and 4 both name ANN"),
        ("name,email\nAnn,a\n,b\n", None, "line 3 has no user name"),
        ("name,email\nLee, Ann,a\n", None, "line 2 has more cells"),
        ("id\n1.23457E+11\n", None, "a spreadsheet rounded"),
        ("name\n" + "x" * 81, None, "line 2 must be 1 to 80"),
        ("PK\x03\x04", None, "save the sheet as CSV"),
    ],
)
def test_what_is_unclear_is_refused(read, text, column, message):
    with pytest.raises(BadInput, match=message):
        read(text, column)
