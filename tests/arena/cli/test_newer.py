"""The command against an arena of a later release: a real one, whose answers are altered on the way out."""

import json

import pytest

from crazy8_arena.server.local import running_arena
from crazy8_arena.server.methods import Methods
from crazy8_arena.service.options import Options
from crazy8_sdk import ArenaError, Client
from support.stored_games import stored_tournament, versions_of

CHANGES = {
    "trumps": lambda game: game["rules"].update(trumps=2),
    "format 99": lambda game: game.update(format=99, seats=None, faults=None),
    "swap": lambda game: game["rounds"][0]["events"].insert(1, {"type": "swap", "seat": 0}),
    "round 0": lambda game: game["rounds"][0].update(end="resigned"),
}


@pytest.fixture
def newer(tmp_path, monkeypatch):
    """Yields the arena's address, and the changes that it makes to games and to tournaments' rules."""
    changes = {}

    def alter(method, field):
        usual = getattr(Methods, method)

        def altered(*arguments):
            response = usual(*arguments)
            if method in changes:
                changes[method](value := json.loads(getattr(response, field)))
                setattr(response, field, json.dumps(value))
            return response

        monkeypatch.setattr(Methods, method, altered)

    alter("GetGame", "json")
    alter("GetTournament", "rules_json")
    with running_arena(tmp_path / "newer", Options(workers=1)) as (arena, socket_path):
        stored_tournament(arena.store, versions_of(arena.store, "ab"), ["classic"], (2,), deals=1)
        yield f"unix:{socket_path}", changes


@pytest.mark.parametrize("cause", CHANGES)
def test_a_newer_game_asks_for_an_upgrade(cli, newer, cause):
    address, changes = newer
    changes["GetGame"] = CHANGES[cause]
    for words in (["replay", "t1-g1"], ["report", "--out", "site"]):
        (line,) = cli(*words, code=1, ARENA_SERVER=address).stderr.splitlines()
        assert cause in line
        assert line.endswith("upgrade crazy8-arena")
    assert cli.json("replay", "t1-g1", ARENA_SERVER=address)["game"] == "t1-g1"


def test_newer_rules_stop_only_what_needs_them(cli, newer):
    address, changes = newer
    changes["GetTournament"] = lambda rules: rules["classic"].update(trumps=2)
    assert "upgrade crazy8-arena" in cli("report", "--out", "site", code=1, ARENA_SERVER=address).stderr
    assert len(cli.json("ratings", ARENA_SERVER=address)) == 2
    with Client(address, token="") as client, pytest.raises(ArenaError, match=r"trumps.*upgrade"):
        client.tournament().rules()
