"""What the commands say must be what a reader would take it for, and their advice must work as printed."""

import contextlib
import csv
import io
import os
import re
import resource
import shlex
import signal
import subprocess
import sys

import pytest

from crazy8_arena.server.locks import FolderLock
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.store.store import Store
from crazy8_arena.text import shortened
from crazy8_sdk import ArenaError, Rules
from crazy8_sdk.shell import command_line
from support.bots import write_bot
from support.cli import COMMAND, Cli, wait_until
from support.hosting import refused
from support.stored_games import stored_tournament, versions_of

AWKWARD = "Émile's (b+t)"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """t1 is two versions of one bot; t2 is unfinished; t3 to t7 are a ladder's rounds, of which three count."""
    cli = Cli(tmp_path_factory.mktemp("stored"))
    with contextlib.closing(Store(cli.data)) as store:
        mine = [store.bots.snapshot("mine", "local", files, True) for files in ("old", "new")]
        stored_tournament(store, mine[::-1], deals=10)
        bots = versions_of(store, [AWKWARD, "b", "c"])
        stored_tournament(store, bots, status="interrupted", matches=3)
        rules = {"quick": Rules.preset("quick").to_dict()}
        store.ladder.save(LadderRecord("Term", [bot.id for bot in bots], rules, [2]))
        for variants, status in [(["quick"], "finished")] * 2 + [
            (["quick"], "cancelled"),
            (["action"], "finished"),
            (["quick", "action"], "finished"),
        ]:
            stored_tournament(store, bots, variants, deals=4, gauntlet=(0,), kind="ladder", faulty=(0,), status=status)
        store.matches.prune(3)
    return cli


def test_wins_and_losses_are_those_of_the_newest_version(stored):
    rating = next(row for row in stored.json("ratings", "t1") if row["version"] == 2)
    for result, place, count in (("win", 1, rating["wins"]), ("loss", 2, 20 - rating["wins"])):
        games = stored.json("games", "t1", "--bot", "mine", "--result", result)
        assert [game["places"][game["versions"].index(2)] for game in games] == [place] * count and count
    table = stored("games", "t1", "--bot", "mine", "--result", "loss")
    assert "mine@2 2nd, mine@1 1st" in table.stdout and "mine@2 1st" not in table.stdout
    assert "the newest, mine@2" in table.stderr


def test_the_advice_of_the_ladders_ratings_shows_every_fault_in_them(stored, tmp_path):
    elsewhere = Cli(tmp_path)
    ratings = elsewhere("ratings", "ladder", "--data", stored.data, "--format", "csv")
    (faults,) = [int(row["faults"]) for row in csv.DictReader(io.StringIO(ratings.stdout)) if row["bot"] == AWKWARD]
    logs = elsewhere.json(*shlex.split(re.search("see: arena (.*)", ratings.stderr)[1]))
    assert (logs["tournament"], logs["fault_count"], len(logs["faults"])) == ("ladder", faults, faults)
    assert {fault["game"].partition("-")[0] for fault in logs["faults"]} == {"t3", "t4", "t7"}
    assert "t7 is one round of the ladder" in stored("logs", AWKWARD).stderr


@pytest.mark.parametrize("words", ["ratings", "ratings --head-to-head", "ratings --by-variant", "summary", "export"])
def test_results_of_an_unfinished_tournament_come_with_one_warning(stored, words):
    done = stored(*words.split(), "t2", "--format", "csv")
    assert done.stderr.count("warning: t2 is interrupted: 6 of 12 games played") == 1
    assert len(set(map(len, csv.reader(io.StringIO(done.stdout))))) == 1


def test_a_finished_tournament_has_no_such_warning(stored):
    assert "partial" not in stored("ratings", "t1", "--format", "csv").stderr


def test_the_list_of_tournaments_shows_the_ladder_to_people(stored):
    table = stored("tournaments")
    assert re.search(r"^ladder +Term ", table.stdout, re.MULTILINE) and "tournaments --ladder" in table.stderr
    assert [row["id"] for row in stored.json("tournaments")] == ["t2", "t1"]


def test_info_tells_an_admin_that_the_deadline_has_passed_in_local_time(cli):
    assert "closed at" in cli("deadline", "2020-03-31T17:00Z").stderr
    shown = cli("info", TZ="JST-9").stdout
    assert re.search("Submissions +closed.*only admins", shown)
    assert "2020-03-31T17:00:00Z (2020-04-01 02:00:00 JST here)" in shown


def test_a_folder_that_is_taken_for_a_name_is_uploaded_with_a_word(host, cli):
    write_bot(cli.folder / "mine" / "bot.py")
    server = {"ARENA_SERVER": host.address, "ARENA_TOKEN": host.token("ann")}
    assert cli("run", "mine", "random", "--dry-run", **server).stderr.count("Uploading the folder mine.") == 1
    assert cli("run", "./mine", "random", "--dry-run", **server).stderr == ""


def test_a_folder_without_a_bot_is_not_called_unknown(client, tmp_path):
    for name in ("js2", "greedy"):
        (tmp_path / name).mkdir()
    for attempt in (client.check, lambda bot: client.run(bots=[bot, "random"]), lambda bot: client.download(bot, "x")):
        with refused("NOT_FOUND", "the folder js2 has no bot.py and no bot.toml"):
            attempt("js2")
    with refused("NOT_FOUND", "unknown bot 'js3'"):
        client.run(bots=["greedy", "js3"])


def test_a_submitted_name_does_not_stand_for_a_draft_in_the_logs(local_arena, cli):
    arena, client = local_arena
    store, (other,) = arena.store, versions_of(arena.store, ["other"])
    stored_tournament(store, [store.bots.snapshot("mine", "local", "first draft", True), other])
    entered = store.bots.submit("mine", "local", "entered", True)
    with refused("NOT_FOUND", "mine@2 has not played yet; your latest draft is mine@1"):
        client.logs("mine")
    stored_tournament(store, [entered, other])
    stored_tournament(store, [store.bots.snapshot("mine", "local", "later draft", True), other])
    assert [client.logs(*asked).version for asked in (["mine"], ["mine@3"], ["mine", "t3"])] == [2, 3, 3]
    assert "unsubmitted version: arena logs mine@3" in cli("logs", "mine").stderr


def test_waiting_for_the_ladder_advises_nothing_that_is_refused(local_arena):
    arena, client = local_arena
    arena.store.ladder.save(LadderRecord("Term", [], {"classic": Rules().to_dict()}, [2]))
    with pytest.raises(ArenaError, match="never finishes") as refusal:
        client.tournament("ladder").wait()
    assert "resume" not in str(refusal.value)


def test_advice_survives_a_real_shell():
    words = [AWKWARD, "a b", "$HOME", "*", "x;y", "", '"', "~"]
    line = command_line(sys.executable, "-c", "import sys; print(ascii(sys.argv[1:]))", *words)
    assert subprocess.run(line, shell=True, capture_output=True, text=True).stdout.strip() == ascii(words)


def test_a_cause_is_never_cut_inside_a_number():
    cause = "it regains 100 ms"
    assert {shortened(cause, most) for most in range(10, 18)} == {"it regains ...", "it regains 100 ...", cause}


def test_ctrl_c_in_one_run_tells_the_other_why_it_stopped(cli):
    write_bot(cli.folder / "stuck.py", "time.sleep(1000)")
    (cli.folder / "cup.toml").write_text('bots = ["stuck.py", "random"]\nworkers = 4\nclock.move_ms = 60000\ndeals = 1')
    owner, owner_log = cli.start("run", "cup.toml")
    wait_until(lambda: "t1:" in owner_log.read_text(), "the first tournament")
    guest, guest_log = cli.start("run", "cup.toml")
    wait_until(lambda: "t2:" in guest_log.read_text(), "the second tournament")
    os.killpg(owner.pid, signal.SIGINT)
    assert (guest.wait(), owner.wait()) == (1, 1)
    assert guest_log.read_text().endswith("and that command was stopped.\nContinue it with: arena resume t2\n")


@pytest.mark.parametrize(
    "words",
    ["run random gredy", "submit broken.py", "withdraw nobody", "serve --ladder bad.toml", "restore broken.py"],
)
def test_a_failed_command_leaves_no_data_folder(cli, words):
    write_bot(cli.folder / "broken.py", top="1 / 0")
    (cli.folder / "bad.toml").write_text('bots = ["gredy"]')
    cli(*words.split(), "--data", "new/data", code=2)
    assert not (cli.folder / "new").exists()


def test_a_failed_command_keeps_what_was_there(cli):
    cli.data.mkdir()
    cli("withdraw", "nobody", code=2)
    assert list(cli.data.iterdir()) == []
    cli("deadline", "2040-01-01")
    cli("withdraw", "nobody", code=2)
    assert cli.json("info")["deadline"]


def test_a_removed_lock_lets_only_one_arena_in(tmp_path):
    leaving, waiting = FolderLock(tmp_path / "data"), FolderLock(tmp_path / "data")
    assert leaving.try_to_own()
    leaving.remove()
    leaving.close()
    with contextlib.closing(waiting), contextlib.closing(FolderLock(tmp_path / "data")) as newcomer:
        assert newcomer.try_to_own() and not waiting.try_to_own()


def test_a_new_bot_that_cannot_be_written_leaves_nothing(cli):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    environment = cli.environment | {"PYTHONDONTWRITEBYTECODE": "1"}
    made = subprocess.run(
        [*COMMAND, "new", "bots/mine"], cwd=cli.folder, env=environment, capture_output=True, preexec_fn=small_disk
    )
    assert made.returncode == 2 and b"cannot make bots/mine" in made.stderr
    assert not (cli.folder / "bots").exists()
