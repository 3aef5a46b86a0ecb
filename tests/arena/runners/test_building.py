import os
import socket
import stat
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from crazy8_arena.bots.manifest import content_hash, read_package
from crazy8_arena.errors import ArenaFailure
from crazy8_arena.match.job import TimeControl, one_match
from crazy8_arena.runners import building
from crazy8_arena.runners.base import RunnerSpec
from crazy8_arena.runners.building import BuildFailed, built
from crazy8_arena.runners.languages import find_languages
from crazy8_sdk import Rules
from support.bots import write_built_bot
from support.containers import ISOLATED_RUNNERS, isolated_spec, may_build
from support.matches import play_match, sample

pytestmark = may_build
confined = pytest.mark.parametrize("spec", ISOLATED_RUNNERS, indirect=True)
sandboxed = pytest.mark.parametrize("spec", ["sandbox"], indirect=True)
local = pytest.mark.parametrize("spec", ["process"], indirect=True)


@pytest.fixture(params=["process", *ISOLATED_RUNNERS])
def spec(request, tmp_path):
    plain = RunnerSpec() if request.param == "process" else isolated_spec(request.param)
    return replace(plain, builds=str(tmp_path / "data" / "builds"))


@pytest.fixture
def bot(tmp_path):
    return lambda *steps, **more: read_package(write_built_bot(tmp_path / "bot", *steps, **more))


def failure(package, spec):
    with pytest.raises(BuildFailed) as raised:
        built(package, spec)
    return str(raised.value)


def stamp(package):
    return (package.folder / "stamp").read_text()


def test_a_bot_plays_from_a_copy_that_is_built_once_and_on_no_clock(bot, spec):
    package = bot("time.sleep(2.5); open('make.py', 'w').close()")
    job = one_match("classic", Rules(), "s", [package, package], range(4), TimeControl(start_s=2), spec)
    with ThreadPoolExecutor() as threads:
        others = [threads.submit(lambda: stamp(built(package, spec))) for _ in range(2)]
        result = play_match(job)
    assert (result.faults, result.start_errors, len(result.records)) == ([], [None, None], 4)
    assert {other.result() for other in others} == {stamp(built(package, spec))}
    assert content_hash(package.folder) == package.hash


def test_a_failure_shows_the_first_and_last_words_and_keeps_nothing(bot, spec, tmp_path):
    words = failure(bot("print('first'); print('noise\\n' * 10**6); sys.exit('last')"), spec)
    assert words.startswith("first\nnoise")
    assert words.endswith("last\n\nthe build failed: python3 exited with status 1")
    assert len(words) < 6100
    assert [path.suffix for path in (tmp_path / "data" / "builds").glob("*/*")] == [".lock"]


def test_a_missing_compiler_is_named(bot, spec):
    assert failure(bot(build='["cobol-85", "bot.cob"]'), spec).startswith("the build needs cobol-85, which is not")


@confined
def test_a_build_reaches_neither_the_hosts_files_nor_its_network(bot, spec, tmp_path):
    (secret := tmp_path / "secret").write_text("seed")
    with socket.create_server(("127.0.0.1", 0)) as server:
        steps = f"""
            import socket
            assert os.getuid() != 0 and not os.path.exists({str(secret)!r}) and not os.access("/bot", os.W_OK)
            assert socket.socket().connect_ex({server.getsockname()})
        """
        assert stamp(built(bot(steps), spec))


@confined
def test_only_plain_files_of_its_own_folder_are_kept(bot, spec, tmp_path):
    (secret := tmp_path / "secret").write_text("seed")
    steps = f"""
        os.symlink({str(secret)!r}, "host"); os.symlink("/", "root"); os.symlink("/dev/urandom", "device")
        os.symlink(sys.executable, "python"); os.symlink("loop", "loop"); os.mkfifo("pipe")
        os.symlink("stamp", "link"); os.chmod("stamp", 0o6777)
    """
    folder = built(bot(steps), spec).folder
    modes = {path.name: path.lstat().st_mode for path in folder.iterdir()}
    assert modes == dict.fromkeys(
        ["bot.toml", "link", "make.py", "made.py", "source.txt", "stamp"], stat.S_IFREG | 0o755
    )


@sandboxed
@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("open('sparse', 'w').truncate(1 << 40)", "the build left 1,048,576.0 MB; the limit is 250 MB"),
        ("for n in range(2000): open(f'f{n}', 'w').close()", "the build left 2,005 files; the limit is 2,000"),
        ("open(b'\\xff', 'w').close()", "the build left a file that cannot be kept"),
        ("open('..\\\\up', 'w').close()", "the build left files that cannot be kept"),
        ("os.kill(os.getppid(), 9)", "the build was killed by signal 9"),
    ],
)
def test_a_result_that_cannot_be_kept_fails_the_build(bot, spec, steps, words):
    assert words in failure(bot(steps), spec)


@local
def test_the_arena_itself_bounds_what_it_is_sent(bot, spec, monkeypatch):
    monkeypatch.setattr(building, "_LARGEST_ZIP", 1 << 20)
    assert "left more than the limit" in failure(bot("open('large', 'w').truncate(8 << 20)"), spec)


@confined
def test_a_build_has_limits_of_its_own(bot, spec, monkeypatch, tmp_path):
    spec = replace(spec, limits=replace(spec.limits, memory_mb=64, scratch_mb=1))
    assert built(bot("held = b'x' * (100 << 20); open('table', 'wb').write(held[:5 << 20])"), spec)
    monkeypatch.setattr(building, "LIMITS", replace(building.LIMITS, memory_mb=64, processes=10))
    assert "Error" in failure(bot("for _ in range(12): os.fork() or time.sleep(60)"), spec)
    greedy = failure(bot("held = b'x' * (100 << 20); time.sleep(60)"), spec)
    assert greedy.endswith("the build ran out of memory (the limit is 64 MB)")
    monkeypatch.setattr(building, "SECONDS", 1)
    assert failure(bot("time.sleep(60)"), spec).endswith("the build took longer than the limit of 1 s")


@local
def test_of_a_build_cache_only_the_program_is_kept(bot, spec):
    steps = "os.mkdir('target')\nfor name in ('CACHEDIR.TAG', 'junk', 'bot'): open(f'target/{name}', 'w').close()"
    package = built(bot(steps, start='command = ["target/bot"]'), spec)
    assert os.listdir(package.folder / "target") == ["bot"]
    assert package.command == ("./target/bot",)


@local
def test_a_build_cannot_change_how_its_bot_is_started(bot, spec):
    source = bot("open('bot.toml', 'w').write('image = \"other\"')")
    assert replace(built(source, spec), folder=source.folder) == replace(source, build=None)


@local
def test_a_result_that_lacks_a_file_is_built_again(bot, spec):
    first = built(package := bot(), spec)
    before = stamp(first)
    (first.folder / "made.py").unlink()
    assert stamp(built(package, spec)) != before
    assert (first.folder / "made.py").exists()


@sandboxed
def test_runners_share_no_result(bot, spec):
    package = bot()
    assert stamp(built(package, spec)) != stamp(built(package, replace(spec, name="process")))


@pytest.fixture
def install(tmp_path, monkeypatch):
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setenv("ARENA_PORTABLE", "1")  # or a launcher would keep the PATH that it began with

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{textwrap.dedent(script)}")
        (folder / name).chmod(0o755)

    return write


@local
def test_a_new_toolchain_builds_again_and_its_failure_is_not_the_bots(bot, spec, install, tmp_path):
    spec, package = replace(spec, arena_id=str(tmp_path)), bot(build='["g++"]')
    install("g++", "echo 1 > stamp")
    assert stamp(built(package, spec)) == "1\n"
    install("g++", "echo 22 > stamp")
    assert stamp(built(package, spec, proven=True)) == "22\n"
    install("g++", "echo broken; exit 1")
    assert stamp(built(package, spec)) == "22\n"
    restored = replace(spec, builds=str(tmp_path / "restored"))
    with pytest.raises(ArenaFailure, match=r"cannot build the bot \w+ again:\nbroken"):
        play_match(one_match("classic", Rules(), "s", [package, sample("random")], range(2), runner=restored))


def test_languages_are_those_that_really_run(install, tmp_path):
    spec = RunnerSpec(arena_id=str(tmp_path))
    install("g++", "echo 'g++ (Debian 1.2.3-4) 5.6.7'")
    install("javac", "echo 'Picked up JAVA_TOOL_OPTIONS: -Dx=1.5' >&2; echo javac 21")
    install("go", "exit 1")
    found = find_languages(spec)
    assert (found["cpp"], found["java"], found["python"]) == ("5.6.7", "21", sys.version.split()[0])
    assert "go" not in found
    install("go", "echo go version go1.22.1 linux/amd64")
    assert find_languages(spec)["go"] == "1.22.1"


@pytest.mark.parametrize("spec", ["docker"], indirect=True)
def test_languages_are_the_images_and_not_the_hosts(spec):
    assert list(find_languages(spec)) == ["python"]
