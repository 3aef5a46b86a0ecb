"""`[params]` in bot.toml: reading it, writing it, and what a bot is then given."""

import codecs
import subprocess
import sys

import pytest

from crazy8_arena.bots.manifest import read_package
from crazy8_arena.bots.params import parameters, write_values
from crazy8_arena.errors import BadInput
from crazy8_sdk import ArenaError
from crazy8_sdk.params import ParamError
from crazy8_sdk.v1 import bot_pb2
from support.bots import lines_source
from support.matches import Bots, play, sample

WRITES_WITHOUT_ROOM = """
import pathlib, resource
from crazy8_arena.bots.params import write_values
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
write_values(pathlib.Path(), {"keep": 2.0})
"""


def with_manifest(folder, content):
    (folder / "bot.py").touch()
    (folder / "bot.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("params = 3", "must be a table"),
        ("[params]\nkeep = '2,5'", "keep: the value must be a number, not '2,5'"),
        ("[params]\nkeep = nan", "keep: the value must be a number between"),
        ("[params]\nkeep = { value = 1, hihg = 2 }", "did you mean 'high'"),
        ("[params]\nkeep = { low = 0, high = 2 }", "needs a value"),
        ("[params]\nkeep = { value = 3, low = 0, high = 2 }", "at most 2, not 3"),
        ("[params]\n'a b' = 1", "cannot name a parameter"),
        ("[params]\nkeep = 1\nentry = 'bot.py'", r"put \[params\] last"),
        ("[params]\n" + "".join(f"p{n} = 1\n" for n in range(101)), "limit of 100 parameters"),
    ],
)
def test_a_bad_table_says_why(tmp_path, manifest, message):
    with pytest.raises(BadInput, match=message):
        read_package(with_manifest(tmp_path, manifest))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "[params]\nkeep = 4.5\n"),
        ("entry = 'bot.py'", "entry = 'bot.py'\n\n[params]\nkeep = 4.5\n"),
        ("[params]\r\nkeep = 1  # mine\r\nn = 2\r\n", "[params]\r\nkeep = 4.5  # mine\r\nn = 2\r\n"),
        ("[Params]\nkeep = { Value = 1.0, high = 9 }\n", "[Params]\nkeep = { Value = 4.5, high = 9 }\n"),
        ("[params.keep]\nvalue = 1.0\nlow = 0\n", "[params.keep]\nvalue = 4.5\nlow = 0\n"),
        ("params.keep = 1\nname = 'a'\n", "params.keep = 4.5\nname = 'a'\n"),
        (codecs.BOM_UTF16_LE + "# é\n[params]\nkeep\u00a0= 1\n".encode("utf-16-le"), "# é\n[params]\nkeep = 4.5\n"),
    ],
)
def test_writing_changes_only_the_values_and_so_the_hash(tmp_path, before, after):
    old = read_package(with_manifest(tmp_path, before))
    assert write_values(tmp_path, {"keep": 4.5}).read_bytes().decode() == after
    assert read_package(tmp_path).values == old.values | {"keep": 4.5}
    assert read_package(tmp_path).hash != old.hash


@pytest.mark.parametrize(("comment", "encoding"), [("привет", "cp1251"), ("память", "cp866"), ("あとで", "shift_jis")])
def test_writing_keeps_the_bytes_of_another_code_page(tmp_path, comment, encoding):
    before = f"# {comment}\n[params]\nkeep = 1.0\n".encode(encoding)
    assert write_values(with_manifest(tmp_path, before), {"keep": 2.0}).read_bytes() == before.replace(b"1.0", b"2.0")


@pytest.mark.parametrize("before", ["[params]\noops = ", "params = 3"])
def test_a_file_that_has_become_invalid_is_left_alone(tmp_path, before):
    with pytest.raises((ArenaError, ParamError)):
        write_values(with_manifest(tmp_path, before), {"keep": 2.0})
    assert (tmp_path / "bot.toml").read_text() == before


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    with_manifest(tmp_path, "[params]\nkeep = 1.0\n")
    done = subprocess.run([sys.executable, "-B", "-c", WRITES_WITHOUT_ROOM], cwd=tmp_path, capture_output=True)
    assert b"File too large" in done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "bot.py": "",
        "bot.toml": "[params]\nkeep = 1.0\n",
    }


def test_a_check_warns_of_a_range_that_tuning_would_refuse(client, tmp_path):
    folder = Bots(tmp_path).python(top="from crazy8_sdk import Param", members="keep = Param(1, 0, 10)").folder
    (folder / "bot.toml").write_text("# Jiří\n[params]\nkeep = { value = 1, high = 50 }", encoding="cp1250")
    verdict = client.check(folder, ["classic"], [2])
    assert verdict.passed and "high in bot.toml must be at most 10" in verdict.warning
    assert "bot.toml is not Unicode" in verdict.warning, "one warning hides no other"


def test_bot_toml_may_narrow_a_declared_range_but_not_widen_it(tmp_path):
    def merged(line):
        greeting = bot_pb2.Greeting(params=[bot_pb2.Param(name="keep", value=2, low=0, high=10)])
        return repr(parameters(read_package(with_manifest(tmp_path, f"[params]\n{line}")), greeting).params)

    assert merged("keep = { value = 2, high = 4 }") == "{'keep': Param(2.0, low=0.0, high=4.0)}"
    with pytest.raises(ParamError, match=r"keep: high in bot\.toml must be at most 10, not 40"):
        merged("keep = { value = 2, high = 40 }")


def test_a_bot_that_speaks_lines_gets_the_values_with_its_setup(tmp_path):
    source = lines_source(setup="print(message['params'], file=sys.stderr); reply(ready=True)")
    bot = Bots(tmp_path).program(source, "protocol = 'lines'\n[params]\nn = { value = 3, high = 6 }\nkeep = 2.5")
    assert play(bot, sample("random"), deals=1).logs[0].strip() == "{'keep': 2.5, 'n': 3}"


def test_a_python_bot_has_them_in_load_and_in_its_workers(tmp_path):
    top = "import multiprocessing\nfrom crazy8_sdk import Param\ndef there():\n    return Tested.depth"
    members = """
        depth = Param(3)

        @classmethod
        def load(cls):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(cls.depth, pool.apply(there), flush=True)
    """
    folder = Bots(tmp_path).python(top=top, members=members).folder
    write_values(folder, {"depth": 5})
    result = play(read_package(folder), sample("random"), deals=1, start_s=60)
    assert (result.logs[0].strip(), result.faults) == ("5 5", [])
