import json
import sys

from support.bots import write_built_bot
from support.cli import Cli

PYTHON = json.dumps(sys.executable)


def test_a_bot_is_built_once_and_a_failure_shows_its_words(tmp_path):
    cli, counted = Cli(tmp_path), tmp_path / "count"
    settings = {"build": f'[{PYTHON}, "make.py"]', "start": f'command = [{PYTHON}, "made.py"]\nprotocol = "lines"'}
    write_built_bot(tmp_path / "mine", f"with open({str(counted)!a}, 'a') as file: file.write('+')", **settings)
    cli("check", "mine", "--players", 2, "--variant", "classic")
    cli("run", "mine", "random", "--deals", 2)
    assert counted.read_text() == "+"
    write_built_bot(tmp_path / "mine", "sys.exit('bot.c:3: error')", **settings)
    assert "it cannot be built:\nbot.c:3: error" in cli("check", "mine", code=2).stderr
    assert cli.json("info")["languages"]["python"] == sys.version.split()[0]
