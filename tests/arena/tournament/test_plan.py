"""A stored tournament keeps the versions that it was made with."""

import json
from dataclasses import replace

import pytest

from crazy8_arena.errors import Newer
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.tournament import plan as plans
from crazy8_sdk import ArenaError
from support.stored_games import stored_tournament, versions_of


@pytest.fixture
def stored(local_arena):
    store = local_arena[0].store
    return stored_tournament(store, versions_of(store, "ab"))


def test_raising_a_version_changes_no_stored_hash_or_export(stored, client, monkeypatch):
    before = client.tournament().info.plan_hash, list(client.tournament().records())
    monkeypatch.setattr(plans, "SHUFFLE_VERSION", 2)
    monkeypatch.setattr(plans, "SCHEDULE_FORMATS", (*plans.SCHEDULE_FORMATS, 99))
    assert (client.tournament().info.plan_hash, list(client.tournament().records())) == before
    assert replace(stored.plan, shuffle=2).hash("s") != stored.plan.hash("s")


def test_what_a_later_release_stored_is_not_misread(stored, local_arena):
    written = json.loads(stored.plan_json)
    for later in ({"shuffle": 2}, {"schedule": written["schedule"] | {"format": 99}}):
        with pytest.raises(Newer, match="upgrade"):
            plans.Plan.from_json(json.dumps(written | later))
    arena, client = local_arena
    with arena.store.database.write() as sql:
        sql.execute("UPDATE games SET format = 2")
    with pytest.raises(ArenaError, match="game record format 2; upgrade"):
        client.game("t1-g0")


def test_a_ladder_keeps_its_ratings_when_a_setting_is_added(local_arena):
    arena, client = local_arena
    bots = versions_of(arena.store, "ab")
    round = stored_tournament(arena.store, bots, kind="ladder")
    older = {name: value for name, value in round.plan.settings["classic"].items() if name != "round_limit"}
    arena.store.ladder.save(LadderRecord("Term", [bot.id for bot in bots], {"classic": older}, [2]))
    assert [row.games for row in client.tournament("ladder").ratings()] == [4, 4]
