"""Quotas, and a teacher's chores from the roster to the final."""

import contextlib
import csv
import io
import random
import stat
from datetime import datetime, timedelta

import pytest

from crazy8_arena.errors import BadInput
from crazy8_arena.service.options import Quotas
from crazy8_arena.store.backup import restore_backup
from crazy8_sdk import Client
from support.bots import bot_source, write_bot
from support.cli import Cli, wait_until
from support.hosting import SMALL_LADDER, after_storing, hosting, refused, statuses
from support.zips import write_zip, zip_contents

pytestmark = pytest.mark.usefixtures("sandbox")

SAMPLES = ["random", "greedy"]


def test_a_term_at_the_command_line(cli):
    (cli.folder / "ladder.toml").write_text(SMALL_LADDER)
    (cli.folder / "class.csv").write_bytes("Name;Group\r\nZoë Lee;A\r\n=Bob;B\r\n".encode("utf-8-sig"))
    zoe, bob = csv.DictReader(io.StringIO(cli("token", "create", "--roster", "class.csv").stdout))
    assert (zoe["user"], bob["user"]) == ("Zoë Lee", "'=Bob")
    address = cli.serve("--ladder", "ladder.toml").address
    as_zoe = {"ARENA_SERVER": address, "ARENA_TOKEN": zoe["token"]}

    assert "zed@1 is accepted" in cli("submit", write_bot(cli.folder / "zed.py"), **as_zoe).stdout
    assert "SyntaxError" in cli("submit", write_bot(cli.folder / "zed.py", "?"), code=2, **as_zoe).stderr
    with Client(address, zoe["token"]) as client:
        wait_until(lambda: any(row.games for row in client.tournament("ladder").ratings()), "the first round")
    cli("deadline", "now")
    assert "submissions closed" in cli("submit", "zed.py", code=1, **as_zoe).stderr
    cli("submit", write_bot(cli.folder / "emailed.py"), "--owner", "=bob")

    (cli.folder / "final.toml").write_text('bots = "all"\ndeals = 2\n')
    table = csv.DictReader(io.StringIO(cli("run", "final.toml", "--format", "csv").stdout))
    assert {(row["bot"], row["owner"]) for row in table} == {("zed", "Zoë Lee"), ("emailed", "'=Bob")}
    assert {frozenset(game["owners"]) for game in cli.export("final")} == {frozenset(["Zoë Lee", "=Bob"])}
    cli("download", "zed")
    assert zip_contents(cli.folder / "zed.zip") == {"zed.py": bot_source().encode()}

    cli("backup", "term.zip")
    with contextlib.closing(Cli(cli.folder / "elsewhere")) as elsewhere:
        elsewhere("restore", cli.folder / "term.zip")
        assert elsewhere.json("ratings", "final") == cli.json("ratings", "final")


def test_quotas(tmp_path):
    quotas = Quotas(uploads_per_hour=2, private_games_per_day=100, private_matches_per_day=10, stored_mb=1)
    with hosting(tmp_path, quotas=quotas) as host:
        ann, bob, teacher = host.client("ann"), host.client("bob"), host.client("teacher", admin=True)
        weights = random.Random(0).randbytes(700_000)
        ann.submit(write_zip(tmp_path / "net.zip", {"bot.py": bot_source(), "model": weights}))
        with refused("RESOURCE_EXHAUSTED", "limit of 1 MB"):
            ann.submit(write_zip(tmp_path / "net.zip", {"bot.py": bot_source(), "model": weights[::-1]}))
        for attempt in (lambda: ann.submit(host.bot("third")), lambda: ann.check("net")):
            with refused("RESOURCE_EXHAUSTED", "2 uploads and checks an hour; try again in"):
                attempt()

        assert ann.run(bots=SAMPLES, deals=30).wait().info.kind == "private"
        with refused("RESOURCE_EXHAUSTED", "60 games, but you have 40 left"):
            ann.run(bots=SAMPLES, deals=30)
        with refused("RESOURCE_EXHAUSTED", "12 matches"):
            bob.run(bots=SAMPLES, deals=6, deals_per_match=1)
        with refused("RESOURCE_EXHAUSTED", "move_ms may be at most 100"):
            bob.run(bots=SAMPLES, deals=1, clock={"move_ms": 5000})
        assert bob.estimate(bots=SAMPLES, deals=50).games == 100
        assert teacher.estimate(bots=SAMPLES, deals=5000).games == 10_000


def test_tournaments_queue_and_an_entrant_has_two_at_most(host, teacher):
    endless = {"bots": SAMPLES, "deals": 20_000, "workers": 1}
    ann = host.client("ann")
    own = [ann.run(**endless) for _ in range(2)]
    with refused("RESOURCE_EXHAUSTED", "2 unfinished tournaments"):
        ann.run(bots=SAMPLES, deals=1)
    public = [teacher.run(**endless | {"deals": 1_000_000}) for _ in range(2)]
    waiting = teacher.run(bots=SAMPLES, deals=1)
    assert next(waiting.watch()).status == "queued"
    assert {tournament.cancel().info.status for tournament in (*own, *public)} == {"cancelled"}
    assert waiting.wait().info.games_played == 2


def test_the_deadline_of_the_ladder_file_yields_to_a_later_command(tmp_path):
    config = SMALL_LADDER + "deadline = 2020-03-31T17:00:00+02:00"
    tomorrow = datetime.now() + timedelta(1)
    with hosting(tmp_path, config) as host:
        with refused("PERMISSION_DENIED", "closed at 2020-03-31T15:00:00Z"):
            host.client("ann").submit(host.bot("late"))
        host.client("teacher", admin=True).admin.set_deadline(tomorrow)
    with hosting(tmp_path, config) as host:
        assert host.client("ann").info().closed is None
    with hosting(tmp_path, config.replace("2020", "2021")) as host:
        assert "2021-03-31" in host.client("ann").info().closed


def test_all_is_every_active_submission(host, teacher):
    for name in ("in", "also", "left", "barred"):
        host.client(f"{name}'s author").submit(host.bot(name))
    teacher.withdraw("left")
    teacher.admin.disqualify("barred")
    assert teacher.run(bots="all", deals=1).wait().info.bots == ("in@1", "also@1")
    assert statuses(teacher) == {"in": "active", "also": "active", "left": "withdrawn", "barred": "disqualified"}


def test_pruning_drops_games_and_keeps_ratings(host, teacher):
    tournament = teacher.run(bots=SAMPLES, deals=40).wait()
    ratings, database = tournament.ratings(), host.arena.store.database
    assert teacher.admin.prune(1).games == 0
    counted = teacher.admin.prune(0, dry_run=True)
    assert len(list(tournament.records())) == 80 <= counted.games
    assert teacher.admin.prune(0) == counted
    assert database.value("SELECT count(*) FROM games") == 0
    with refused("NOT_FOUND", "pruned"):
        teacher.game(f"{tournament.id}-g0")
    with database.write() as sql:
        sql.execute("DELETE FROM standings")
    assert tournament.ratings() == ratings
    with refused("INVALID_ARGUMENT"):
        teacher.admin.prune(float("nan"))


def test_a_backup_made_during_a_tournament_resumes_to_the_same_games(tmp_path, monkeypatch):
    saved = tmp_path / "backup.zip"
    with hosting(tmp_path / "first") as host:
        token, teacher = host.token("ann"), host.client("teacher", admin=True)
        with Client(host.address, token) as ann:
            ann.submit(host.bot("ant"))
        after_storing(monkeypatch, lambda: saved.exists() or teacher.admin.backup(saved))
        games = list(teacher.run(bots=["ant", "greedy"], deals=5).wait().records())
        first_id = host.arena.store.database.setting("arena_id")
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600

    with pytest.raises(BadInput, match="is not empty"):
        restore_backup(saved, tmp_path / "first/arena-data")
    restore_backup(saved, tmp_path / "second/arena-data")
    with hosting(tmp_path / "second", ladder=None) as host, Client(host.address, token) as ann:
        assert host.arena.store.database.setting("arena_id") != first_id
        assert ann.tournament("t1").info.matches_played == 1
        host.arena.pick_up_work()
        assert list(ann.tournament("t1").wait().records()) == games


@pytest.mark.parametrize("files", [{"bot.py": ""}, {"arena.db": "not a database" * 100}, None])
def test_what_is_no_backup_restores_nothing(tmp_path, files):
    if files:
        write_zip(tmp_path / "backup.zip", files)
    with pytest.raises(BadInput, match=r"not a backup|cannot restore"):
        restore_backup(tmp_path / "backup.zip", tmp_path / "data")
    assert not list(tmp_path.glob("data/*"))
