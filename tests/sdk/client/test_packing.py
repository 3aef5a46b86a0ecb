import io
import os

import pytest

from crazy8_sdk import ArenaError
from crazy8_sdk.client.packing import MAX_FILES, MAX_UNPACKED_MB, MAX_UPLOAD_MB, LocalBot, local_name, locate
from support.zips import zip_contents


def make(folder, *names, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def packed(path):
    return set(zip_contents(io.BytesIO(b"".join(piece.data for piece in LocalBot("mine", path).pieces()))))


def test_a_folder_goes_without_its_clutter(tmp_path):
    kept = {"bot.py", "data/model.bin", "env/settings.py", "node_modules/grpc/index.js"}
    make(tmp_path, *kept, ".git/HEAD", "__pycache__/bot.pyc", "data/.DS_Store", ".venv/lib/a.py")
    make(tmp_path, "py311/pyvenv.cfg", "py311/lib/a.py", "conda/conda-meta/history", "arena-data/arena.db")
    (tmp_path / "py311/python").symlink_to("/usr/bin/python3")
    (tmp_path / ".#bot.py").symlink_to("an editor's lock")
    (tmp_path / "data/loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    os.utime(tmp_path / "bot.py", (0, 0))
    assert packed(tmp_path) == kept


@pytest.mark.parametrize("command", ["['target/release/bot']", r"['target\release\bot']", "'./target/release/bot -q'"])
def test_a_build_cache_gives_only_the_program(tmp_path, command):
    make(tmp_path, "target/CACHEDIR.TAG", "target/release/bot", "target/release/bot.d")
    make(tmp_path, "bot.toml", text=f"command = {command}")
    assert packed(tmp_path) == packed(tmp_path / "bot.toml") == {"bot.toml", "target/release/bot"}


def test_nothing_outside_the_folder_is_sent(tmp_path):
    make(tmp_path, "secret", "mine/bot.toml", text="command = ['cat', '../secret']")
    assert packed(tmp_path / "mine") == {"bot.toml"}
    (tmp_path / "mine/link").symlink_to("../secret")
    with pytest.raises(ArenaError, match="link that leaves"):
        packed(tmp_path / "mine")


@pytest.mark.parametrize(("name", "megabytes"), [("model.bin", MAX_UNPACKED_MB), ("bot.zip", MAX_UPLOAD_MB)])
def test_too_large_is_refused_before_sending(tmp_path, name, megabytes):
    os.truncate(make(tmp_path, name) / name, (megabytes << 20) + 1)
    with pytest.raises(ArenaError, match=f"the limit is {megabytes} MB") as refusal:
        LocalBot("mine", tmp_path / name if name.endswith(".zip") else tmp_path)
    assert refusal.value.bad_input


def test_the_limit_of_files(tmp_path):
    assert len(packed(make(tmp_path, *(f"data/{number}" for number in range(MAX_FILES))))) == MAX_FILES
    with pytest.raises(ArenaError, match="limit of 2000 files; it was passed in data"):
        packed(make(tmp_path, "bot.py"))


@pytest.mark.parametrize(
    ("ref", "name"),
    [
        ("solo.py", "solo"),
        ("my bot", "my bot"),
        ("my bot/bot.py", "my bot"),
        ("my bot\\bot.py", "my bot"),
        ("named", "Given"),
        ("named/bot.toml", "Given"),
        ("new = solo.py", "new"),
        ("cafe\u0301.py", "café"),
        ("greedy", "greedy"),
        ("theirs@2", "theirs@2"),
    ],
)
def test_what_a_bot_is_called(tmp_path, monkeypatch, ref, name):
    make(tmp_path, "solo.py", "café.py", "my bot/bot.py", "greedy/notes.txt")
    monkeypatch.chdir(make(tmp_path, "named/bot.toml", text="name = 'Given'"))
    assert local_name(ref) == name


def test_a_mistyped_path_or_another_kind_of_file(tmp_path):
    with pytest.raises(ArenaError, match=r"did you mean 'mine\.py'"):
        locate("mien.py", make(tmp_path, "mine.py", "mine.ipynb"))
    with pytest.raises(ArenaError, match=r"give a \.py file, a folder or a zip"):
        packed(tmp_path / "mine.ipynb")
