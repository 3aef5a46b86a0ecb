"""The sample bot in Rust, as a command and as an image."""

import tomllib

import pytest

from crazy8_arena.bots.package import Package
from crazy8_arena.match.job import one_match
from crazy8_arena.runners.base import RunnerSpec
from crazy8_sdk import Rules
from support.containers import cached_image, docker, may_build
from support.matches import play_match
from support.probes import FIRST_LEGAL, PATIENT
from support.rust import SOURCE, built

pytestmark = may_build

COMMAND = tuple(tomllib.loads((SOURCE / "package" / "bot.toml").read_text())["command"])


@pytest.fixture(scope="module")
def binary():
    return built().read_bytes()


def job(bot, opponent, variant="classic", deals=200):
    return one_match(variant, Rules.preset(variant), "seed", (bot, opponent), range(deals), PATIENT, RunnerSpec())


@pytest.fixture
def bots(binary, tmp_path):
    """It and a plain opponent, for the process runner."""
    (tmp_path / "rusty").write_bytes(binary)
    (tmp_path / "rusty").chmod(0o755)
    (tmp_path / "bot.py").write_text(FIRST_LEGAL)
    return Package(tmp_path, "rusty", command=COMMAND), Package(tmp_path, "first", entry="bot.py")


def test_it_beats_a_plain_bot(bots):
    result = play_match(job(*bots, deals=1500))
    assert result.faults == []
    assert result.places[::2].count(1) > 0.53 * 1500


@pytest.mark.parametrize("variant", ["action", "colours", "countdown", "whot"])
def test_it_plays_other_variants(bots, variant):
    result = play_match(job(*bots, variant, deals=10))
    assert (result.start_errors, result.faults) == ([None, None], [])


def test_it_plays_the_same_games_in_isolation(bench, bots, binary):
    package = bench.files({"rusty": binary}, command=COMMAND)
    if bench.way == "image":
        recipe, folder = SOURCE / "Dockerfile", package.folder
        image = cached_image("rusty", [recipe, folder], lambda tag: docker("build", "-f", recipe, "-t", tag, folder))
        package = bench.files({}, image=image)
    result = bench.play(package, deals=200)
    assert result.faults == []
    assert result.records == play_match(job(*bots)).records


def test_its_lock_file_names_only_crates_io():
    packages = tomllib.loads((SOURCE / "Cargo.lock").read_text())["package"]
    assert {package.get("source") for package in packages} == {
        None,
        "registry+https://github.com/rust-lang/crates.io-index",
    }
