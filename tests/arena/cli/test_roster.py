import pytest

from crazy8_arena.cli.roster import read_roster
from crazy8_arena.errors import BadInput
from support import capped

NAMES = ["Zoë Lee", "Bob Ray"]
CANVAS = """Student,ID,SIS Login ID,Section
    Points Possible,,,
"Lee, Zoë",11,zlee,A
"Ray, Bob",12,bray,A
"Student, Test",13,3f2a,A
"""


@pytest.fixture
def read(tmp_path):
    def reading(text, column=None, encoding="utf-8", told=None):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return [person.user for person in read_roster(tmp_path / "class.csv", column, told).people]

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
        ('Username,Group\n="007",A\n"=""008""",A\n', ["007", "008"]),
        ("Name,Group\nZoë Lee,A\nBob Ray,B\n\nInstructor:,Jo Smith\nReport date:,2026-09-01\n", NAMES),
        ("Student ID,Name,Score\n1,Zoë Lee,5\n2,Bob Ray,6\n,Average,5.5\n,Median,5.5\n", NAMES),
        (CANVAS, ["zlee", "bray"]),
        ("Module,Games\nStudents,2\nName,Group\nZoë Lee,A\nBob Ray,B\n", NAMES),
        ("Name,Spring term\n\nName,Group\nZoë Lee,A\nBob Ray,B\n", NAMES),
        ("Email,tutor@example.org,\nName,Group,Room\nZoë Lee,A,1\nBob Ray,B,2\n", NAMES),
        ("Students\n\nName\nZoë Lee\nBob Ray\n", NAMES),
        ('"Games\nSpring term"\nName,Group\nZoë Lee,A\nBob Ray,B\n', NAMES),
        ("Name,Role,Contact\nZoë Lee,Student,Email\n\nBob Ray,Student,Mail\n", NAMES),
        ("Name,Group\nZoë Lee,A\nBob Ray,B\nExported by,the office\n2 students,\nPage 1 of 1\n", NAMES),
        ("Zoë Lee\nBob Ray\nTotal: 2\n", NAMES),
        ('Name,Group,Address\nZoë Lee,A,"Flat 2, 1 High St\nTown, County"\n"Bob Ray" ,B,"5"" wide"\n', NAMES),
        ('Name,Note\nZoë "Zo" Lee,"late" joiner\nBob Ray,6\' 1"\n', ['Zoë "Zo" Lee', "Bob Ray"]),
        ("user,email\ntotal,t@example.org\npage,p@example.org\n", ["total", "page"]),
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
        ("Ann,a@x.org,Student\nBob,b@x.org,TA\n", None, "cannot tell which column"),
        ("user,login\na,b\n", None, "cannot tell which column"),
        ("name,name\na,b\n", "name", "cannot tell which column"),
        ("name,email\na,b\n", "emial", "did you mean 'email'"),
        ("name\nAnn\nBob\nANN\n", None, "lines 2 and 4 both name ANN"),
        ("name,email\nAnn,a\n,b\n", None, "line 3 has no user name"),
        ("name,email\nLee, Ann,a\n", None, "line 2 has more cells"),
        ("id\n1.23457E+11\n", None, "a spreadsheet rounded"),
        ("name\n" + "x" * 81, None, "line 2 must be 1 to 80"),
        ('name,note\nAnn,"late\nBob,\nCy,\n', None, "line 2 has a stray quote"),
        ('name,note\nAnn,"late\nBob,"early"\n', None, "line 2 has a stray quote"),
        ('name;group\nAnn;A\nBob;"\nCy;"\nDi;B\n', None, "line 3 has a stray quote"),
        ('name,group,mark\nAnn,"\nBob,"\n', None, "line 2 has a stray quote"),
        ('name,group\n"Ann,A\nBob",B\n', None, "line 2 has a stray quote"),
        ('name,group\n"Ann,"A"\n', None, "line 2 has a stray quote"),
        ('name,"group\nAnn,A"\nBob,B\n', None, "line 1 has a stray quote"),
        ('Ann\n"Bob\nCy"\nDi\n', None, "line 2 has a stray quote"),
        ('name\nAnn"\n', None, "line 2 has a stray quote"),
        ("name,group\nAnn,A\n,\nStand 1.9.2026,\n", None, "line 4 .* stands apart like a footer"),
        ("name,group\nAnn,A\n\nName,Email\nBob,b\n", None, "line 4 looks like the header of a second table"),
        ("name\nAnn\0\n", None, "line 2 holds a NUL"),
        ("PK\x03\x04", None, "save the sheet as CSV"),
    ],
)
def test_what_is_unclear_is_refused(read, text, column, message):
    with pytest.raises(BadInput, match=message):
        read(text, column)


@pytest.mark.parametrize(
    ("text", "users"),
    [
        pytest.param(
            "LastName,FirstName,ID,SIS Login ID,Section,Bot (7)\n,,,,,Manual Posting\n    Points Possible,,,,,9.00\n"
            "Lee,Zoë,11,zlee,A,\nRay,Bob,12,bray,A,\nStudent,Test,13,3f2a,A,\n",
            ["zlee", "bray"],
            id="Canvas",
        ),
        pytest.param(
            '"First name",Surname,"ID number",Institution,"Email address","Last downloaded from this course"\n'
            "Zoë,Lee,,,z@example.org,1790000000\nBob,Ray,,,b@example.org,1790000000\n",
            NAMES,
            id="Moodle",
        ),
        pytest.param(
            '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Bot [Total Pts: 9 Score] |123"\n'
            '"Lee"\t"Zoë"\t"zlee"\t""\t""\n"Ray"\t"Bob"\t"bray"\t""\t""\n'
            '"Fox_PreviewUser"\t"Di"\t"dfox_previewuser"\t""\t""\n',
            ["zlee", "bray"],
            id="Blackboard",
        ),
        pytest.param(
            "OrgDefinedId,Username,Last Name,End-of-Line Indicator\n#01,#zlee,Lee,#\n#02,#bray,Ray,#\n",
            ["zlee", "bray"],
            id="Brightspace",
        ),
        pytest.param(
            "Last Name,First Name,Email Address,Bot\nDate,,,1 Sep\nPoints,,,9\nLee,Zoë,z@example.org,\nRay,Bob,,\n",
            NAMES,
            id="Google Classroom",
        ),
        pytest.param(
            '"identifier","github_username","github_id","name"\n"zlee","zo","1","Zo"\n"bray","","",""\n',
            ["zlee", "bray"],
            id="GitHub Classroom",
        ),
        pytest.param(
            "First Name,Last Name,SID,Email,Role\nZoë,Lee,1,z@example.org,Student\nBob,Ray,,b@example.org,TA\n",
            NAMES,
            id="Gradescope",
        ),
    ],
)
def test_as_learning_platforms_export_it(read, text, users):
    assert read(text) == users


def test_each_person_comes_with_their_whole_row(tmp_path):
    (tmp_path / "class.csv").write_text('Games\nName,Team,Note\nAnn,Blue,"one\ntwo",\nBob,Red\n')
    people = [("Ann", 3, ["Ann", "Blue", "one\ntwo"]), ("Bob", 5, ["Bob", "Red", ""])]
    assert read_roster(tmp_path / "class.csv") == (["Name", "Team", "Note"], people)


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("Games\nName,Group\nAnn,A\n", "begins on line 2"),
        ("Name\nAnn\nPrinted on Monday\n", "Line 3 (Printed on Monday) is left out"),
        ("Name,Group\nMornings,\nAnn,A\nBob,A\n", "as a label or footer would: Mornings (line 2)"),
        ("Name\nAnn\nBob\n\nConfidential\n", "as a label or footer would: Confidential (line 5)"),
        ("Name,Group\nAnn,A\nBob,A\n\nCourse,CS101\nRoom,4\n", "footer would: Course (line 5), Room (line 6)"),
        ("Name,Email\nAnn,a@x.org\nBob,b@x.org\nCourse,CS101\n", "an email address: Course (line 4)"),
        ('Name,Email,Note\nAnn,a@x.org,"late\nBob,b@x.org\nCy,Oslo"\nDi,d@x.org\n', "hide people: Ann (line 2)"),
        ('Name,Email,"Note\nAnn"\nBob,b@x.org,\n', "header runs on below line 1"),
        ("Name,Role\nAnn,Student\nBob,Instructor\n", "on the staff: Bob (line 3)"),
        ("Name\n?ucja\n", "lost letters"),
    ],
)
def test_what_is_left_out_or_doubtful_is_announced(read, capsys, text, notice):
    read(text)
    assert notice in capsys.readouterr().err


def test_a_code_page_is_announced_or_given(read, capsys):
    text = "Name\nŁucja\n"
    assert read(text, encoding="cp1250") == ["£ucja"]
    notice = capsys.readouterr().err
    assert "read as Western European (cp1252), which gives '£ucja'" in notice
    assert "--encoding" in notice
    for saved, told in (("cp1250", "Windows-1250"), ("utf-16-le", "utf-16le"), ("utf-8-sig", "cp1250")):
        assert read(text, encoding=saved, told=told) == ["Łucja"]
    assert capsys.readouterr().err == ""
    for told, message in (("utf-8", "not written in utf-8"), ("polish", "unknown encoding"), ("zlib", "not written")):
        with pytest.raises(BadInput, match=message):
            read(text, encoding="cp1250", told=told)


def test_a_roster_of_any_shape_is_cheap(tmp_path):
    cases = {
        "wide": ("name" + "," * 10_000 + "\n" + "".join(f"u{n}\n" for n in range(9000)), "limit is 5,000,000 cells"),
        "open quote": ('name\n"' + "a\n" * 400_000, "line 2 has a quote that is not closed"),
        "large": ("a\n" * 600_000, "limit of 1 MB"),
    }
    for case, (text, _) in cases.items():
        (tmp_path / case).write_text(text)
    found = capped.outcomes(tmp_path, "from crazy8_arena.cli.roster import *", "read_roster(Path(case))", cases)
    assert not capped.misses(found, {case: words for case, (_, words) in cases.items()})
