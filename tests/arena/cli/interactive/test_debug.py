"""`arena debug` and notes, as an author uses them."""

import json
import zipfile

import pytest

from crazy8_arena.records.views import rerun
from crazy8_arena.service.people.access import Caller
from support.bots import write_bot
from support.cli import Cli

# Its note is a digest of all that it was shown, its random numbers and the order of a set.
WITNESS = """
facts = [name for name, member in vars(type(view)).items() if isinstance(member, property)]
seen = [getattr(view, name) for name in facts if name != "time_left"]
self.note(hashlib.md5(repr((seen, self.rng.random(), set(map(str, view.cards)))).encode()).hexdigest()[:8])
return self.rng.choice(view.plays or view.legal)
"""


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("debug"))
    write_bot(cli.folder / "witness" / "bot.py", WITNESS, top="import hashlib\nopen('beside.txt').close()")
    (cli.folder / "witness" / "beside.txt").touch()
    write_bot(
        cli.folder / "shaky.py",
        "self.note('\\x1b[2J' + 'x' * 300)\nassert view.move < 6, 'too late'\nreturn view.legal[0]",
    )
    cli("run", "witness", "shaky.py", "saver", "--players", 3, "--variant", "points", "--deals", 1, "--seed", 1)
    return cli


@pytest.fixture(scope="module")
def game(author):
    return author.json("replay", "t1-g0")


def notes_of(game, bot):
    return {note["move"]: note["text"] for note in game["notes"] if game["seats"][note["seat"]] == bot}


def test_the_bot_gets_exactly_the_views_and_random_numbers_of_its_seat(author, game):
    notes = notes_of(game, "witness")
    assert len(game["rounds"]) > 1
    assert [turn.view.move for turn in rerun(game, game["seats"].index("witness")).turns] == list(notes)
    (author.folder / "echo").mkdir()
    (author.folder / "echo" / "beside.txt").touch()
    source = (author.folder / "witness" / "bot.py").read_text()
    (author.folder / "echo" / "bot.py").write_text(source.replace("self.note(", "print(view.move, "))
    done = author("debug", "t1-g0", "witness=echo", "--format", "json", PYTHONHASHSEED="random")
    assert json.loads(done.stdout) == []
    assert [line for line in done.stderr.splitlines() if line[0].isdigit()] == [f"{m} {n}" for m, n in notes.items()]


def test_a_stored_version_or_a_zip_runs_too(author):
    with zipfile.ZipFile(author.folder / "renamed.zip", "w") as archive:
        for name in ("bot.py", "beside.txt"):
            archive.write(author.folder / "witness" / name, name)
    for bot in ("witness@1", "renamed.zip"):
        done = author("debug", "t1-g0", bot)
        assert "No choice differs" in done.stdout
        assert "with the same files" in done.stderr
        assert "restarted" not in done.stderr


def test_when_the_same_files_choose_differently_it_says_why_they_might(cli):
    moody = "return view.legal[-1 if view.time_left == float('inf') else 0]"
    cli("run", write_bot(cli.folder / "moody.py", moody), "saver", "--deals", 1, "--seed", 1)
    assert "may have been restarted" in cli("debug", "t1-g0", "moody.py").stderr
    write_bot(cli.folder / "moody.py", "return view.legal[-1]")
    changed = cli("debug", "t1-g0", "moody.py")
    assert "differ from the record" in changed.stdout
    assert "restarted" not in changed.stderr


def test_it_lists_the_moves_where_another_version_differs(author, game):
    seat = game["seats"].index("saver")
    write_bot(author.folder / "last.py", "return view.legal[-1]")
    turns = [turn for turn in rerun(game, seat).turns if turn.recorded != turn.view.legal[-1]]
    listed = author.json("debug", "t1-g0", "last.py", "--seat", seat)
    assert [(row["move"], row["recorded"], row["chosen"]) for row in listed] == [
        (turn.view.move, str(turn.recorded), str(turn.view.legal[-1])) for turn in turns
    ]
    assert listed


def test_an_exception_shows_again_until_it_is_fixed(author, game):
    (fault,) = game["faults"]
    failed = author("debug", "t1-g0", "shaky.py", code=1).stderr
    assert f"raised at move {fault['move']}" in failed
    assert 'File "shaky.py"' in failed
    assert "debugging.py" not in failed
    assert failed.rstrip().endswith("AssertionError: too late")
    write_bot(author.folder / "fixed" / "shaky.py")
    assert "did not recur" in author("debug", "t1-g0", "fixed/shaky.py").stderr
    write_bot(author.folder / "fixed" / "shaky.py", "return None")
    assert "answered illegally" in author("debug", "t1-g0", "fixed/shaky.py", code=1).stderr


def test_a_breakpoint_stops_only_at_the_move_asked_for(author, game):
    move = list(notes_of(game, "witness"))[2]
    write_bot(author.folder / "stop" / "witness.py", "breakpoint()\nreturn view.legal[0]")
    shown = author("debug", "t1-g0", "stop/witness.py", "--move", move, input="p 'at', view.move\nc\n").stdout
    assert shown.count("('at', ") == shown.count(f"('at', {move})") == 1
    assert "Recorded" in shown
    stepped = author("debug", "t1-g0", "witness", "--move", move, "--pdb", input="p 'at', view.move\nc\n").stdout
    assert f"('at', {move})" in stepped
    assert notes_of(game, "witness")[move] in stepped


def test_a_model_pickled_by_running_the_bot_as_a_script_loads(author):
    top = "import pickle\nclass Model: pass"
    load = "@classmethod\ndef load(cls):\n    pickle.loads(b'c__main__\\nModel\\n(tR.')"
    write_bot(author.folder / "pickled" / "witness.py", top=top, members=load)
    assert "from the record" in author("debug", "t1-g0", "pickled/witness.py").stdout


def test_bad_input_says_what_would_work(author):
    assert "choose with --seat: 0 for " in author("debug", "t1-g0", "greedy", code=2).stderr
    assert "it was asked at" in author("debug", "t1-g0", "witness", "--move", 99_999, code=2).stderr
    (author.folder / "rusty").mkdir()
    (author.folder / "rusty" / "bot.toml").write_text('command = ["true"]')
    assert "only a Python bot" in author("debug", "t1-g0", "rusty", code=2).stderr


def test_other_people_get_neither_a_bots_notes_nor_its_code_run_for_them(local_arena, cli):
    arena, client = local_arena
    client.run(
        bots=[write_bot(cli.folder / "mine.py", "self.note('secret')\nreturn view.legal[0]"), "saver"], deals=1, seed=1
    ).wait()
    assert {note["text"] for note in client.game("t1-g0")["notes"]} == {"secret"}
    assert arena.games.game(Caller("ada"), "t1-g0")["notes"] == []
    arena.store.bots.submit("theirs", "ada", client.game("t1-g0")["hashes"][0], trusted=False)
    for command in (["debug", "t1-g0"], ["play"]):
        assert "theirs belongs to ada" in cli(*command, "theirs", code=1).stderr


def test_notes_show_in_replays_as_text_and_never_in_exports(author, game):
    shown = author("replay", "t1-g0").stdout
    for move, note in notes_of(game, "witness").items():
        assert any(line.split()[:1] == [str(move)] and f"[note: {note}]" in line for line in shown.splitlines())
    assert {len(note) for note in notes_of(game, "shaky").values()} == {200}
    assert "\x1b" not in shown
    assert "notes" not in author.export()[0]
