"""What tables show of a version that has not been rated yet."""

import re

import pytest

from crazy8_arena.service.results.predecessors import predecessors
from crazy8_arena.store.ladder import LadderRecord
from crazy8_arena.tournament.plan import Entrant
from crazy8_sdk import Rules
from support.stored_games import stored_tournament, versions_of


def bot(label, owner="ann"):
    name, version = label.split("@")
    return Entrant(name, int(version), owner, label)


@pytest.mark.parametrize(
    ("games", "last"),
    [
        ({"ant@2": 100, "ant@1": 100}, "ant@2"),
        ({"ant@2": 10, "ant@1": 100}, "ant@1"),
        ({"ant@3": 59, "ant@2": 100}, "ant@2"),
        ({"ant@3": 60, "ant@2": 100}, None),
        ({"ant@2": 10}, "ant@2"),
        ({"ant@3": 2, "ant@2": 10}, None),
        ({"replaced@1": 100}, "replaced@1"),
        ({"replaced@1": 100, "ant@1": 100}, "ant@1"),
        ({"withdrawn@1": 100}, None),
    ],
)
def test_the_predecessor_is_the_owners_last_version_that_says_more(games, last):
    played = {bot("ant@2", "another"): 100} | {bot(label): count for label, count in games.items()}
    assert predecessors([bot("ant@3")], played, {"replaced"}, (), 60) == ({bot("ant@3"): bot(last)} if last else {})


def test_a_bot_that_has_changed_hands_keeps_its_predecessor():
    before, now = bot("ant@1"), bot("ant@2", "Red")
    assert predecessors([now], {before: 100}, (), {before, now}, 60) == {now: before}


def test_the_leader_stays_on_top_until_its_new_version_is_rated(local_arena, cli):
    arena, client = local_arena
    store = arena.store
    record = LadderRecord("Term", [v.id for v in versions_of(store, "ab")], {"classic": Rules().to_dict()}, [2])
    store.ladder.save(record)

    def a_round():
        field = store.ladder.field(record)[:3]
        stored_tournament(store, field, deals=30, gauntlet=(2,), kind="ladder", faulty=(0, 1))
        return client.tournament("ladder").ratings()

    client.admin.create_tokens(["ann"])
    store.bots.submit("ace", "ann", "old", True)
    leader = a_round()[0]
    store.bots.submit("ace", "ann", "new", True), store.bots.submit("aaa", "bob", "first", True)
    rows = {row.bot: row for row in client.tournament("ladder").ratings()}
    new = rows["ace"]
    assert (new.version, new.games, new.rank, new.win_rate) == (2, 0, 4, 0)
    assert (new.previous_bot, new.previous_version, new.previous_rank, new.previous_mu) == ("ace", 1, 1, leader.mu)
    assert rows["aaa"].previous_rank is None
    assert client.tournament("ladder").ratings("classic", 2)[-1].previous_rank == 1

    shown = cli("ratings", "ladder").stdout
    assert re.search(rf"\(1\) +ace@2\* +ann +\({leader.mu:.2f}\)[^%]*\n +1 ", shown)
    assert re.search(r"\n +aaa\* +bob +0 +0\s*$", shown)
    [own] = client.status("ann").bots
    assert (own.rating, own.previous_version, own.previous_rank, own.previous_mu) == (None, 1, 1, leader.mu)
    assert f"ace@1's place: rank 1 of 4, mu {leader.mu:.2f}" in cli("status", "--user", "ann").stdout

    assert not any(row.previous_bot for row in a_round())
    assert "Meanwhile" not in cli("status", "--user", "ann").stdout
