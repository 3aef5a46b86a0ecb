"""The index of games, against looking at each game."""

import itertools

import pytest

from crazy8_arena.service.people.access import OWNER
from crazy8_arena.store import index
from crazy8_arena.store.ladder import LadderRecord
from crazy8_sdk.game.rules import Rules
from crazy8_sdk.v1.arena_pb2 import ListGamesRequest
from support.stored_games import store_matches, stored_tournament, versions_of
from support.web import fetch, games_in


def fits(game, bot, variant, players, result, faults, deal):
    bot = "a@2" if result and bot == "a" else bot  # a result is the newest version's
    labels = [(name, f"{name}@{version}") for name, version in zip(game["seats"], game["versions"], strict=True)]
    seats = [seat for seat, names in enumerate(labels) if not bot or bot in names]
    won = max(game["places"]) > 1 and any(game["places"][seat] == 1 for seat in seats)
    return (
        seats
        and variant in ("", game["variant"])
        and players in (0, game["players"])
        and deal in (None, game["deal"])
        and result in ("", "win" if won else "loss")
        and (not faults or any(fault["seat"] in seats for fault in game["faults"]))
    )


def test_every_filter_finds_what_a_scan_of_the_export_does(bare_site, monkeypatch):
    monkeypatch.setattr(index, "_GAMES_SCANNED_AT_ONCE", 37)
    store, games = bare_site.store, bare_site.arena.games
    bots = [*versions_of(store, "abc"), store.bots.snapshot("a", "local", "other files", True)]
    stored_tournament(store, bots, ("quick", "action"), (2, 3), deals=4, faulty=(0, 1))
    records, scope = list(bare_site.client.tournament().records()), bare_site.arena.scopes.find(OWNER, "t1")
    assert any(max(game["places"]) == 1 for game in records), "a game that nobody wins is among them"
    names = ("bot", "variant", "players", "result", "faults", "deal")
    for values in itertools.product(
        ("", "a", "a@2", "b"), ("", "action"), (0, 3), ("", "win", "loss"), (0, 1), (None, 3)
    ):
        wanted = dict(zip(names, values, strict=True)) | {"faults": bool(values[4])}
        if wanted["bot"] or not wanted["result"]:
            expected = [game["game"] for game in records if fits(game, **wanted)]
            page, total = games.page(OWNER, scope, ListGamesRequest(**wanted, offset=len(expected) // 3, limit=40))
            assert ([game.game for game in page], total) == (expected[len(expected) // 3 :][:40], len(expected)), wanted


def test_the_ladder_lists_its_newest_round_first_and_follows_a_bot_through_them(site):
    ladder = site.client.tournament("ladder")
    _, newer, older = (site.client.tournament(info.id) for info in site.client.tournaments(ladder=True))
    assert ladder.games() == newer.games() + older.games()
    assert ladder.games(bot="climber@1", result="win") == older.games(bot="climber", result="win")
    assert ladder.games(bot="nobody") == []


def test_lists_and_summaries_take_in_rounds_played_since_they_were_last_asked_for(bare_site):
    store, client = bare_site.store, bare_site.client
    bots = versions_of(store, "abc")
    settings = {name: Rules.preset(name).to_dict() for name in ("quick", "action")}
    store.ladder.save(LadderRecord("Term", [bot.id for bot in bots], settings, [2]))
    ladder, rounds = client.tournament("ladder"), []
    assert ladder.games() == ladder.summary() == []
    for variants in (["quick"], ["action", "quick"], ["action"]):
        rounds.insert(0, client.tournament(stored_tournament(store, bots, variants, kind="ladder", faulty=(1,)).id))
        for wanted in ({}, {"bot": "b", "faults": True}, {"bot": "c", "result": "win", "variant": "quick"}):
            played = [one for one in rounds if wanted.get("variant") in (None, *one.info.variants)]
            assert ladder.games(**wanted) == [game for one in played for game in one.games(**wanted)]
        for summary in ladder.summary():
            games = ladder.games(variant=summary.variant)
            assert (summary.games, summary.moves) == (len(games), sum(game.moves for game in games) / len(games))


def test_a_list_takes_in_matches_stored_since_it_was_last_asked_for(bare_site):
    store = bare_site.store
    made = stored_tournament(store, versions_of(store, "ab"), status="interrupted", matches=1)
    tournament = bare_site.client.tournament(made.id)
    assert len(tournament.games()) == tournament.summary()[0].games == 2
    store_matches(store, made, skip=1)
    assert len(tournament.games()) == tournament.summary()[0].games == 4


@pytest.mark.parametrize("players", [2, 5, 8])
def test_the_same_deal_is_found_from_every_seat(site, players):
    games = site.client.tournament(site.ids["decks"]).games(variant="whot", players=players)
    assert len(games) == players
    assert all(site.arena.games.same_deal(OWNER, game.game) == games for game in games)


def test_a_name_alone_finds_the_results_of_its_newest_version(bare_site):
    store = bare_site.store
    stored_tournament(store, [store.bots.snapshot("mine", "local", files, True) for files in "ab"], deals=10)
    bare, newest = (
        fetch(bare_site.url, f"/tournaments/t1/games?bot={bot}&result=loss").text for bot in ("mine", "mine@2")
    )
    assert 0 < len(games_in(bare)) < 20 and games_in(bare) == games_in(newest)
    assert '<option value="mine@2" selected>' in bare


def test_a_saved_table_of_an_unfinished_tournament_is_named_as_partial(bare_site):
    bots = versions_of(bare_site.store, "ab")
    stored_tournament(bare_site.store, bots)
    stored_tournament(bare_site.store, bots, status="interrupted", matches=1)
    for id, name in (("t1", "t1-ratings.csv"), ("t2", "t2-ratings-partial.csv")):
        assert name in fetch(bare_site.url, f"/tournaments/{id}/ratings.csv").headers["Content-Disposition"]
