"""`load_bot` takes what the command takes."""

import shutil
import sys
import zipfile

import pytest

from crazy8_sdk.loading import LoadError
from crazy8_sdk.samples import samples
from crazy8_sdk.testing import load_bot, play_game
from support.bots import write_bot
from support.zips import write_zip

LOADS = """
@classmethod
def load(cls):
    with open("weights.txt") as file:
        cls.weights = file.read()
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


def write_folder(folder, mark):
    choose = "self.note(merit.MARK + self.weights)\nreturn view.legal[0]"
    write_bot(folder / "src" / "main.py", choose, top="import merit", members=LOADS)
    (folder / "src" / "merit.py").write_text(f"MARK = {mark!r}")
    (folder / "weights.txt").write_text(mark.upper())
    (folder / "bot.toml").write_text('entry = "src/main.py"\n')


def test_samples_load_by_name():
    assert {"random", "tracker"} < samples().keys()
    assert play_game([load_bot(" Tracker"), load_bot("random")]).places


def test_a_folder_goes_before_a_sample_as_in_the_command(tmp_path):
    write_bot(tmp_path / "tracker" / "bot.py")
    assert load_bot("tracker").__name__ == "Tested"


def test_each_folder_or_zip_has_its_own_helpers_and_files(tmp_path):
    for mark in "abc":
        write_folder(tmp_path / mark, mark)
    shutil.make_archive("wrapped", "zip", tmp_path, "c")
    bots = [load_bot("a"), load_bot(tmp_path / "b" / "bot.toml"), load_bot("wrapped.zip"), load_bot("./a")]
    assert [set(play_game([bot, bot]).notes.values()) for bot in bots] == [{"aA"}, {"bB"}, {"cC"}, {"aA"}]


def test_what_is_no_python_bot_is_explained(tmp_path):
    (tmp_path / "js").mkdir()
    (tmp_path / "js" / "bot.toml").write_text('command = ["node", "bot.js"]')
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.zip").write_text("text")
    write_zip(tmp_path / "unbounded.zip", {"bot.py": ""}, zipfile.ZIP_BZIP2)
    for ref, complaint in {
        "js": "js: .* only an arena can run it",
        "empty": "empty: there is no bot.py",
        "broken.zip": "not a readable zip",
        "unbounded.zip": "unusual compression",
        "traker": "did you mean 'tracker'",
    }.items():
        with pytest.raises(LoadError, match=complaint):
            load_bot(ref)
    with pytest.raises(FileNotFoundError, match=r"missing\.py"):
        load_bot("missing.py")
