import os

import pytest

from crazy8_arena.bots.manifest import content_hash, read_package
from crazy8_arena.errors import BadInput
from crazy8_sdk import ArenaError


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"bot.py": "", "helper.py": ""}, {"entry": "bot.py", "name": None}),
        ({"Bot.PY": "", "helper.py": ""}, {"entry": "Bot.PY"}),
        ({"only.py": "", "notes.txt": ""}, {"entry": "only.py"}),
        ({"bot.py": "", "bot.toml": "name = 2048"}, {"entry": "bot.py", "name": "2048"}),
        ({"bot.py": "", "Bot.TOML": "Name = 'Zoë'\r\n".encode("utf-8-sig")}, {"name": "Zoë"}),
        ({"bot.py": "", "bot.toml": "name = 'Zoë'".encode("utf-16")}, {"name": "Zoë"}),
        ({"bot.py": "", "bot.toml": "name = 'Zoë'".encode("cp1252")}, {"name": "Zoë"}),
        ({"src/a.py": "", "bot.toml": r"entry = '.\src\a.py'"}, {"entry": "src/a.py"}),
        ({"run": "", "bot.toml": "command = ['run', '--depth', 3]"}, {"command": ("./run", "--depth", "3")}),
        ({"bot.toml": """command = 'java -jar "my bot.jar"'"""}, {"command": ("java", "-jar", "my bot.jar")}),
        ({"bot.toml": "image = 'example.org/bots/a:1'"}, {"image": "example.org/bots/a:1", "entry": None}),
        ({"bot.toml": "command = 'node bot.js'\nprotocol = 'Lines'"}, {"speaks_lines": True}),
        ({"bot.toml": "image = 'mine:1'\nprotocol = 'lines'"}, {"speaks_lines": True}),
        ({"bot.py": "", "bot.toml": "protocol = 'gRPC'"}, {"speaks_lines": False}),
    ],
)
def test_how_a_bot_starts(tmp_path, files, wanted):
    assert wanted.items() <= vars(read_package(folder_of(tmp_path, files))).items()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("entrey = 'bot.py'", "did you mean 'entry'"),
        ("entry = 'bots.py'", "did you mean 'bot.py'"),
        ("entry = '../outside.py'", "unknown entry file"),
        ("entry = '{outside}'", "unknown entry file"),
        ("entry = 'bot.py'\ncommand = ['x']", "both entry and command"),
        ("command = ['x']\nprotocol = 'line'", "did you mean 'lines'"),
        ("protocol = 'lines'", "needs a command"),
        ("command = []", "list of words"),
        ("command = 'say \"hello'", "cannot read the command"),
        ('command = ["a\\u0000b"]', "NUL"),
        ("image = '--privileged'", "not the name of an image"),
        ("name = true", "name must be text"),
        ("```toml\nname = 'mine'\n```", "delete the lines of ```"),
        ("name = mine", "needs quotes"),
        ("name = \u201cmine\u201d", "straight quotes"),
    ],
)
def test_a_bad_manifest_names_its_fault(tmp_path, manifest, message):
    files = {"outside.py": "", "bot/bot.py": "", "bot/bot.toml": manifest.format(outside=tmp_path / "outside.py")}
    with pytest.raises((BadInput, ArenaError), match=message):
        read_package(folder_of(tmp_path, files) / "bot")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.py": "", "b.py": ""}, "there is no bot.py"),
        ({"bot.toml": ""}, "or an image$"),
        ({"README.txt": "", "mine/bot.py": ""}, "give the folder mine alone"),
        ({"run": "", "bot.toml.txt": ""}, "rename bot.toml.txt"),
    ],
)
def test_a_folder_without_a_bot(tmp_path, files, message):
    with pytest.raises(BadInput, match=message):
        read_package(folder_of(tmp_path, files))


def test_the_hash_follows_names_and_contents_only(tmp_path):
    kinds = [{"a": "1", "b": "2"}, {"a": "2", "b": "1"}, {"a": "12", "b": ""}, {"a": "1", "c/b": "2"}]
    hashes = [content_hash(folder_of(tmp_path / str(number), files)) for number, files in enumerate(kinds)]
    assert len(set(hashes)) == len(kinds)
    os.utime(tmp_path / "0/a", (0, 0))
    (tmp_path / "0/a").chmod(0o700)
    assert content_hash(tmp_path / "0") == hashes[0]
