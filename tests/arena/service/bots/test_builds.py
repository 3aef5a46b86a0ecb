"""Bots with a `build`, through the command, a hosted arena and the store."""

import os
import shutil
import zipfile

import pytest

from crazy8_arena.bots import archive
from crazy8_arena.bots.build import Builds
from crazy8_arena.bots.manifest import content_hash, read_package
from crazy8_arena.errors import BadInput
from crazy8_arena.store.packages import Packages
from crazy8_sdk import ArenaError
from crazy8_sdk.client.packing import LocalBot
from support.bots import write_bot, write_built_bot
from support.containers import need_sandbox


def stamps(data):
    return {path.read_text() for path in data.glob("builds/*/*/stamp")}


def test_commands_share_one_build_and_make_it_again_after_a_restore(cli):
    counted = cli.folder / "count"
    write_built_bot(cli.folder / "mine", f"open({str(counted)!r}, 'a').write('+')")
    cli("check", "mine", "--players", 2, "--variant", "classic")
    cli("run", "mine", "random", "greedy", "--deals", 2)
    cli("play", "mine", "--seed", "test", input="1\n" * 500)
    assert counted.read_text() == "+"
    cli("backup", "all.zip")
    cli("--data", "restored", "restore", "all.zip")
    cli("--data", "restored", "run", "mine@1", "random", "--deals", 2)
    assert counted.read_text() == "++"
    assert sorted(os.listdir(cli.folder / "mine")) == ["bot.toml", "make.py", "source.txt"]


def test_commands_show_a_compilers_words_as_text(cli):
    write_built_bot(cli.folder / "mine", "sys.exit('[red]bot.c:3: \\x1b[2Jerror')")
    for words in ("check mine", "run mine random", "play random mine"):
        done = cli(*words.split(), code=2)
        assert "cannot be built" in done.stderr
        assert "[red]bot.c:3: \\x1b[2Jerror" in done.stderr


def test_debug_runs_a_python_bot_with_what_its_build_made(cli):
    write_built_bot(cli.folder / "mine", start='entry = "bot.py"')
    write_bot(cli.folder / "mine" / "bot.py", top="open('stamp').close()")
    cli("run", "mine", "random", "--deals", 1)
    assert "No choice differs" in cli("debug", "t1-g0", "mine").stdout


def test_a_submission_is_built_confined_and_a_failure_leaves_the_last_version(host, tmp_path):
    need_sandbox()
    client, data = host.client("builder"), host.arena.store.folder
    first = client.submit(write_built_bot(tmp_path / "mine", f"assert not os.path.exists({str(tmp_path)!r})"))
    assert first.accepted
    assert content_hash(data / "bots" / first.hash) == first.hash
    with pytest.raises(ArenaError, match=r"not accepted: it cannot be built:\nbot\.c:3: error"):
        client.submit(write_built_bot(tmp_path / "mine", "sys.exit('bot.c:3: error')"))
    assert [(bot.hash, bot.status) for bot in client.bots() if bot.bot == "mine"] == [(first.hash, "active")]
    shutil.rmtree(data / "builds")
    tournament = client.run(bots=["mine", "random"], deals=2).wait()
    assert [record["faults"] for record in tournament.records()] == [[]] * 4
    assert len(stamps(data)) == 1
    about = client.info()
    assert (about.limits["build_s"], about.languages["python"]) == (120, about.libraries["python"])


def fill(folder):
    folder.mkdir()
    (folder / "program").write_bytes(bytes(1000))


def test_builds_count_as_their_versions_space_and_are_pruned_with_it(tmp_path):
    packages = Packages(tmp_path, keeping=True)
    packages.keep(package := read_package(write_built_bot(tmp_path / "mine")))
    source = packages.size(package.hash)
    packages.builds.get(package.hash, "sandbox-1", fill)
    assert packages.size(package.hash) == source + 1000
    assert packages.free(set, dry_run=True) == packages.free(set, dry_run=False) == [source + 1000]
    assert not (tmp_path / "builds" / package.hash).exists()


def test_only_the_last_few_builds_of_bots_that_were_not_kept_remain(tmp_path):
    packages, bots = Packages(tmp_path, keeping=True), [f"{number:064}" for number in range(12)]
    with packages.staging():
        packages.use(bots[0])
        with packages.staging():
            for age, bot in enumerate(bots):
                os.utime(Builds(tmp_path / "builds").get(bot, "sandbox-1", fill).parent, (age, age))
        assert list(filter(packages.builds.size, bots)) == [bots[0], *bots[4:]]
    assert list(filter(packages.builds.size, bots)) == bots[4:]


@pytest.mark.parametrize("zipped", [False, True])
def test_what_a_local_build_left_is_no_part_of_a_version(tmp_path, zipped):
    folder = write_built_bot(tmp_path / "mine", start='command = ["./bot"]')
    for name in ("configure", "table.out", "lib/vendored.jar", "src/target/Aim.java"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("source")
    source = content_hash(folder)
    for name in ("bot", "a.out", "bot.exe", "out/Bot$1.class", "bot.o", "target/bot.jar", "bot.dSYM/Info.plist"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(b"\xcf\xfa\xed\xfe")
    if zipped:
        shutil.make_archive(tmp_path / "sent", "zip", tmp_path, "mine")
    else:
        (tmp_path / "sent.zip").write_bytes(b"".join(piece.data for piece in LocalBot("mine", folder).pieces()))
        assert len(zipfile.ZipFile(tmp_path / "sent.zip").namelist()) == 7
    archive.unpack(tmp_path / "sent.zip", tmp_path / "received")
    assert content_hash(tmp_path / "received") == source


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"build": "[]"}, "build must be a list of words"),
        ({"build": '[["make"], ["make", "install"]]'}, "build must be a list of words"),
        ({"start": 'image = "mine"'}, "both build and image"),
    ],
)
def test_a_bad_build_key_is_refused(tmp_path, settings, message):
    with pytest.raises(BadInput, match=message):
        read_package(write_built_bot(tmp_path, **settings))
