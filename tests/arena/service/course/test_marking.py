"""From a class's submissions to its grades."""

import contextlib
import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from crazy8_arena.bots.file_names import folder_names
from crazy8_arena.bots.samples import samples
from support.bots import write_bot
from support.cli import Cli
from support.hosting import SMALL_LADDER, hosting, refused

ROSTER = "Name,Login,Id,status,Group\n" + "".join(
    f"{name},{login},00{number},enrolled,{team}\n"
    for number, (name, login, team) in enumerate(
        [
            ("Ann A", "ann", "../Red"),
            ("=1+1", "bob", "../Red"),
            ("Çelik", "cy", ""),
            ("Di D", "di", ""),
            ("Ed E", "ed", ""),
            ("Fay F", "fay", ""),
            ("Gus G", "gus", ""),
        ]
    )
)
BREAKS_LATER = "assert view.players == 2\nreturn view.legal[0]"


def table(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.fixture(scope="module")
def host(tmp_path_factory, sandbox):
    with hosting(tmp_path_factory.mktemp("marking"), SMALL_LADDER + "bots_per_user = 2\n") as shared:
        yield shared


@pytest.fixture(scope="module")
def cli(host, teacher):
    """The teacher's, after a final for three players, at whose tables cy's bot and one of di's always fail."""
    with contextlib.closing(Cli(host.folder)) as cli:
        (cli.folder / "class.csv").write_text(ROSTER, encoding="utf-8")
        tokens = table(cli("token", "create", "--roster", "class.csv", "--team-column", "group"))
        assert list(tokens[1]) == ["user", "token", "Name", "Id", "status", "Group"]
        assert (tokens[1]["Name"], tokens[1]["Id"]) == ("'=1+1", "001")
        good = samples()["greedy"]
        for owner, name, file in (
            ("bob", "red", good),
            ("cy", "crow", host.bot("crow", BREAKS_LATER)),
            ("di", "dove", host.bot("dove")),
            ("di", "duck", host.bot("duck", BREAKS_LATER, top="# duck")),
            ("ed", "eel", good),
            ("fay", "fox", host.bot("fox", top="import torchh")),
        ):
            teacher.submit(file, name, owner=owner, raise_on_rejection=False)
        teacher.run(name="final", bots=["all", "random"], players=3, deals=4).wait()
        teacher.admin.disqualify("eel")
        teacher.submit(host.bot("crow"), owner="cy")
        teacher.admin.set_deadline(datetime.now(UTC) - timedelta(1))
        teacher.admin.extend("ann", datetime.now(UTC) + timedelta(1))
        yield cli


def test_the_class_list_shows_what_needs_attention(cli, teacher):
    people = {person.user: person for person in teacher.admin.people()}
    assert [p.status for p in people.values()] == ["on_time"] * 2 + ["late"] * 3 + ["missing"] * 2
    assert (people["ann"].same_files, people["ed"].same_files, people["cy"].same_files) == (
        ("ed",),
        ("../Red",),
        ("di",),
    )
    lines = {line.split()[0]: line for line in cli("people").stdout.splitlines()}
    assert "named 'torchh'" in lines["fay"] and "extension until" in lines["bob"] and "disqualified" in lines["ed"]


def test_everybody_gets_a_grade(cli, teacher):
    ann, bob, cy, di, ed, fay, gus = teacher.admin.grades("final", baseline="random")
    rated = {row.bot: row for row in teacher.tournament("final").ratings()}
    assert (ann.bot, ann.status, ann.rank) == (bob.bot, bob.status, bob.rank) == ("red", "on_time", rated["red"].rank)
    assert ann.margin == pytest.approx(rated["red"].mu - rated["random"].mu)
    assert (ann.rank_low, ann.rank_high) == (rated["red"].rank_low, rated["red"].rank_high)
    assert (cy.status, cy.version, cy.verdict, cy.note) == ("late", 1, "worse", "crow@2 came afterwards")
    assert cy.margin_low < cy.margin < cy.margin_high < 0 < cy.faults
    assert di.bot == "dove" and di.note.startswith("duck@1 also played")
    assert (ed.disqualified, ed.bot, ed.rank, ed.verdict) == (True, "eel", None, None)
    assert [(row.status, row.note) for row in (fay, gus)] == [
        ("missing", "their last submission was rejected"),
        ("missing", None),
    ]
    assert gus.details["Id"] == "006"
    cy, di = teacher.admin.grades("final", baseline="crow")[2:4]
    assert (cy.verdict, cy.rank, di.verdict) == (None, rated["crow"].rank, "better")


def test_brightspace_gets_its_marks_back_with_the_end_of_line_last(cli):
    (cli.folder / "d2l.csv").write_text("OrgDefinedId,Username,End-of-Line Indicator\n#001,#bob,#\n")
    [row] = table(cli("grades", "final", "--baseline", "random", "--roster", "d2l.csv", "--format", "csv"))
    assert list(row.items())[:3] == [("OrgDefinedId", "#001"), ("Username", "#bob"), ("user", "bob")]
    assert (row["status"], list(row.items())[-1]) == ("on_time", ("End-of-Line Indicator", "#"))


def test_a_gradebook_gets_its_own_rows_and_columns_back(cli):
    (cli.folder / "book.csv").write_text("Name,Login,status\n@Bob,BOB,x\nÇelik,cy,x\nNew,zed,x\n", encoding="utf-8")
    words = ("grades", "final", "--baseline", "random", "--roster", "book.csv", "--format", "csv")
    done = cli(*words, PYTHONIOENCODING="ascii")
    rows = table(done)
    assert list(rows[0])[:4] == ["Name", "Login", "roster status", "user"]
    assert [(row["Name"], row["status"]) for row in rows] == [
        ("'@Bob", "on_time"),
        ("Çelik", "late"),
        ("New", "missing"),
    ]
    assert float(rows[1]["margin"]) < 0
    assert "Left out, though a bot of theirs played: ann, di, ed." in done.stderr
    assert "none of these is a user" in cli(*words, "--column", "Name", code=2).stderr


def test_the_undecided_are_told_how_many_deals_they_need(cli, teacher):
    short = teacher.run(bots=["red", "crow@1"], players=2, deals=3, seed="short").wait()
    with refused("NOT_FOUND", "the baseline must have played"):
        teacher.admin.grades(short.id, baseline="greedy")
    ann = teacher.admin.grades(short.id, baseline="crow")[0]
    assert (ann.verdict, ann.margin_low) == ("undecided", None)
    assert ann.more_deals >= 27 if abs(ann.margin) > 0.01 else ann.more_deals is None
    assert "Undecided: 1 bot" in cli("grades", short.id, "--baseline", "crow").stderr


def test_only_a_finished_tournament_is_graded(cli, teacher):
    endless = teacher.run(bots=["random", "greedy"], deals=1_000_000)
    for ref, cause in ((endless.id, "has not finished"), ("ladder", "never finishes")):
        with refused("INVALID_ARGUMENT", cause):
            teacher.admin.grades(ref, baseline="random")
    with refused("INVALID_ARGUMENT", "cancelled"):
        teacher.admin.grades(endless.cancel().id, baseline="random")


def test_every_bot_is_downloaded_into_a_safe_folder(cli):
    cli("download", "--all")
    folder = cli.folder / "submissions"
    files = sorted(path.parent.relative_to(folder).as_posix() for path in folder.rglob("*.py"))
    assert files == ["_Red/red", "cy/crow", "di/dove", "di/duck", "ed/eel"]
    first = next(csv.DictReader(io.StringIO((folder / "index.csv").read_text())))
    assert (first["folder"], first["owner"], first["members"]) == ("_Red/red", "../Red", "ann; bob")
    assert "already exists" in cli("download", "--all", code=2).stderr
    names = ["..", "a/b", "a b", "A\\B", "con", "-rf", "Zoë.", "index.csv"]
    safe = ["_", "a_b", "a_b_2", "A_B_3", "_con", "rf", "Zoë", "index.csv_2"]
    assert list(folder_names(names, taken=["index.csv"]).values()) == safe


def test_pruning_spares_what_is_kept(cli, teacher, host):
    other = teacher.run(bots=["random", "greedy"], deals=1).wait()
    with refused("NOT_FOUND"):
        teacher.admin.prune(0, keep="finale")
    assert not other.refresh().info.pruned
    assert "Spared: t1" in cli("prune", "--older-than", 0, "--keep", "final").stderr
    assert other.refresh().info.pruned and teacher.game("t1-g0")
    teacher.download("crow@1", host.folder / "crow.zip")
    teacher.admin.prune(0)
    assert teacher.admin.grades("final", baseline="random")[2].verdict == "worse", "grades outlive the games"


def test_waiting_ends_with_a_rating_or_the_reason_for_none(tmp_path, sandbox):
    with hosting(tmp_path) as host, contextlib.closing(Cli(tmp_path / "home")) as cli:
        admin, ann = host.client("teacher", admin=True).admin, host.client("ann")
        as_bob = {"ARENA_SERVER": host.address, "ARENA_TOKEN": host.token("bob")}
        admin.pause_ladder()
        host.arena.pick_up_work()
        first = ann.submit(host.bot("mine"))
        assert ann.wait_for_rating(first) is None
        done = cli("submit", write_bot(cli.folder / "mine.py"), "--wait", **as_bob)
        assert "mine-2@1: not rated, since the ladder is paused; number 2 in the queue" in done.stderr
        assert "The name mine is taken" in done.stderr
        admin.resume_ladder()
        assert ann.wait_for_rating(first).games
        assert "mine-2@1: provisional, mu" in cli("submit", "mine.py", "--wait", **as_bob).stdout
        assert "28 left this hour" in cli("status", **as_bob).stdout
        assert "this arena has no ladder" in cli("submit", "mine.py", "--wait").stderr
