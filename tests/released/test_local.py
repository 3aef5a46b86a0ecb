"""A data folder from one person's machine, with faults, notes and logs, opens whole.

local/ has its backup, beside the games and ratings that the release gave. Those files are never made again.
"""

import gzip
import json
from pathlib import Path

import pytest

from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_arena.store.backup import restore_backup
from crazy8_sdk import Client

FILES = Path(__file__).with_name("local")


def test_it_opens_and_resumes(tmp_path):
    expected = json.loads(gzip.decompress((FILES / "expected.json.gz").read_bytes()))
    restore_backup(FILES / "data.zip", tmp_path / "data")
    with (
        running_arena(tmp_path / "data", Options(workers=2)) as (_, socket_path),
        Client(f"unix:{socket_path}", token="") as client,
    ):
        assert [info.status for info in client.tournaments()] == ["interrupted", "finished"]
        client.resume().wait()
        for name, then in expected.items():
            tournament = client.tournament(name)
            for old, new in zip(then["games"], tournament.records(), strict=True):
                assert {field: new[field] for field in old} == old
            for old, new in zip(then["ratings"], tournament.ratings(), strict=True):
                assert {field: getattr(new, field) for field in old} == pytest.approx(old, abs=1e-4)

        logs = client.logs("mine")
        assert logs.matches and logs.faults[0].detail.endswith("ValueError: third move")
        assert any(client.game(game.game)["notes"] for game in client.tournament("whole").games(bot="mine"))
        assert [bot.bot for bot in client.bots() if bot.status == "active"] == ["steady"]
