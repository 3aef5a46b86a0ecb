"""Tuning and `compare --set` with real bots, through the client and the command."""

import json
import sqlite3
import tomllib
import zipfile
from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest

from crazy8_arena.bots.params import Parameters
from crazy8_arena.compare import NEW
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_arena.tournament.config import TournamentConfig
from crazy8_arena.tournament.formats.base import Request
from crazy8_arena.tournament.formats.tuning import Tuning
from crazy8_arena.verify.report import verify
from crazy8_sdk import ArenaError, Client, Param
from crazy8_sdk.v1.arena_pb2 import TuningTerms
from support.bots import write_bot
from support.hosting import refused

PATIENT = {"move_ms": 2000}
# Below 5 it throws the game away, so a few games are enough to tell.
MINE = {
    "choose": "self.note(repr((self.keep, self.depth)))\nassert self.keep >= 5\nreturn view.legal[0]",
    "top": "from crazy8_sdk import Param",
    "members": "keep = Param(4.0, low=0, high=10)\ndepth = Param(3, low=1, high=6)\nfixed = Param(1.5)",
}


def mine(folder, manifest=None):
    write_bot(folder / "mine" / "bot.py", **MINE)
    if manifest:
        (folder / "mine" / "bot.toml").write_text(manifest)
    return folder / "mine"


def games(records):
    return [(game["deal"], game["seats"], game["params"], game["places"], game["rounds"]) for game in records]


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    with (
        running_arena(folder / "data", Options(workers=2)) as (_, socket),
        Client(f"unix:{socket}", token="") as client,
    ):
        tournament = client.tune(mine(folder), against="greedy", games=700, seed="s", clock=PATIENT).wait()
        yield SimpleNamespace(client=client, tournament=tournament, records=list(tournament.records()), folder=folder)


@pytest.mark.parametrize(
    ("budget", "opponents", "players", "longest"),
    [
        (26, 0, [2], None),
        (30_000, 0, [2], None),
        (30_000, 0, [2], 7),
        (9999, 5, [2, 4], None),
        (2_000_000, 1, [3], 100),
    ],
)
def test_the_schedule_keeps_to_the_budget_and_confirms_on_fresh_deals(budget, opponents, players, longest):
    names = ["mine", *"abcde"[:opponents]]
    request = Request(
        TournamentConfig(bots=names, players=players), names, ("v",), (), TuningTerms(games=budget), longest
    )
    known = Parameters({"keep": Param(1.0, 0, 2)}, set())
    schedule = Tuning.arrange(Request(**vars(request) | {"parameters": lambda: known})).schedule
    heats = list(schedule.heats_for("seed"))
    matches = [match for heat in heats for match in heat]
    assert schedule.is_sound
    assert 0.97 * budget <= sum(len(match.deals) for match in matches) == schedule.games <= budget
    assert len(matches) == schedule.match_count
    assert max(len(match.deals) for match in matches) <= (longest or 2500)
    search, confirmation = matches[: schedule.search_matches], matches[schedule.search_matches :]
    searched, confirmed = ({deal for its in {m.deals for m in part} for deal in its} for part in (search, confirmation))
    assert searched.isdisjoint(confirmed)
    assert not any(NEW in match.seating for match in search)
    seats = {trial: Counter() for trial in schedule.trial_entrants}
    for match in search:
        seats[max(match.seating)][match.deals, tuple(-1 if bot in seats else bot for bot in match.seating)] += 1
    assert all(its == seats[schedule.bots - 1] for its in seats.values())
    for heat in heats:  # no process meets a deal twice
        met = [(place, match.deals) for match in heat for place in enumerate(match.seating)]
        assert len(set(met)) == len(met)


def test_it_finds_better_values_and_confirms_them(tuned):
    result, info = tuned.tournament.tuning(), tuned.tournament.info
    assert (result.verdict, result.bot, result.generation) == ("better", "mine@1", 2)
    assert result.params["keep"] >= 5 and [type(value) for value in result.params.values()] == [float, int]
    assert result.search_games + result.confirmation.games == info.games_played == len(tuned.records) <= 700
    assert result.search_faults > 0 == result.confirmation.new_faults
    confirming = [game for game in tuned.records if "mine (tuned)" in game["seats"]]
    assert all(game["params"][game["seats"].index("mine (tuned)")] == result.params for game in confirming)
    assert [bot.version for bot in tuned.client.bots(all_versions=True) if bot.bot == "mine"] == [1]


def test_each_game_records_the_values_that_the_bot_really_had(tuned):
    checked = set()
    for record in tuned.records[::9]:
        for note in tuned.client.game(record["game"])["notes"]:
            values = {"keep": 4.0, "depth": 3} | record["params"][note["seat"]]
            assert note["text"] == repr((values["keep"], int(values["depth"])))
            checked.add(note["text"])
    assert len(checked) > 10


def test_its_export_verifies_and_forged_values_do_not(tuned, tmp_path):
    def verified(change=lambda game, seat: None, bot="", first=0):
        records = json.loads(json.dumps(tuned.records))
        for game in [game for game in records if bot in game["seats"]][first:]:
            change(game, game["seats"].index(bot))
        (tmp_path / "export").write_text("".join(json.dumps(game) + "\n" for game in records))
        return verify(tmp_path / "export")

    report = verified()
    assert report.verified and report.tournaments[0].tuning == tuned.tournament.tuning()
    assert {row.bot: row.wins for row in report.ratings} == {row.bot: row.wins for row in tuned.tournament.ratings()}
    last = -tuned.tournament.info.deals
    for change, bot, first, problem in [
        (lambda game, seat: game["params"][seat].update(keep=11), "mine (trial 2)", 0, "outside its range"),
        (lambda game, seat: game["params"][seat].update(keep=0.123), "mine (tuned)", last, "confirms other values"),
        (lambda game, seat: game["params"][seat].update(keep=1), "mine", 0, "has other parameters"),
        (lambda game, seat: game.pop("params"), "mine (tuned)", -1, "one set of values for each seat"),
    ]:
        assert problem in verified(change, bot, first).problems[0]


def test_it_resumes_in_the_middle_of_a_generation_to_the_same_games(tuned, tmp_path):
    kept = 45  # of 48 in the search
    tuned.client.admin.backup(tmp_path / "backup.zip")
    zipfile.ZipFile(tmp_path / "backup.zip").extractall(tmp_path / "data")
    with closing(sqlite3.connect(tmp_path / "data" / "arena.db")) as sql, sql:
        (first,) = sql.execute("SELECT first_game FROM matches WHERE number = ?", (kept,)).fetchone()
        sql.execute("DELETE FROM matches WHERE number >= ?", (kept,))
        sql.execute("DELETE FROM games WHERE id >= (1 << 32) + ?", (first,))
        for table in ("faults", "notes", "logs", "outcomes"):
            sql.execute(f"DELETE FROM {table}")
        sql.execute("UPDATE tournaments SET status = 'interrupted', ended = NULL, games_played = ?", (first,))
    with (
        running_arena(tmp_path / "data", Options(workers=1)) as (_, socket),
        Client(f"unix:{socket}", token="") as client,
    ):
        resumed = client.resume().wait()
        assert resumed.tuning() == tuned.tournament.tuning()
        assert games(resumed.records()) == games(tuned.records)


def test_the_command_prints_and_writes_the_values(cli):
    folder = mine(cli.folder, "[params]\nkeep = { value = 4.9, low = 4.8, high = 9 }  # mine\n")
    printed = cli("tune", "mine", "--only", "keep", "--games", 300, "--seed", 1, "--write").stdout
    assert "better: the tuned values are better than those of mine@1" in printed
    written = (folder / "bot.toml").read_text()
    assert tomllib.loads(printed[printed.index("[params]") :]) == tomllib.loads(written) and "# mine" in written
    result = cli.json("resume", "t1")
    assert result["params"] == {"keep": tomllib.loads(written)["params"]["keep"]["value"]}
    assert result["interval"][0] < result["difference"] < result["interval"][1]
    assert "is not a folder" in cli("tune", "mine/bot.py", "--write", code=2).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bot": "random"}, "random has no parameter with a range"),
        ({"only": "kep"}, "did you mean 'keep'"),
        ({"only": "fixed"}, "fixed has no range"),
        ({"games": 25}, "need 26 games, not 25"),
        ({"games": 10**12}, "the limit is 20,000,000"),
        ({"games": -1}, "a whole number above 0"),
        ({"deals": 5}, "takes no deals"),
    ],
)
def test_bad_input_is_refused_and_nothing_stored(tuned, settings, message):
    with pytest.raises(ArenaError, match=message) as refusal:
        tuned.client.tune(**{"bot": "mine"} | settings)
    assert refusal.value.bad_input
    assert len(tuned.client.tournaments()) == 1


def test_set_makes_a_version_of_new_alone(client, tmp_path, caplog):
    folder = mine(tmp_path)
    result = client.compare(folder, folder, params={"keep": 6}, clock=PATIENT).wait().comparison()
    assert (result.new, result.old, result.verdict, result.new_faults) == ("mine@2", "mine@1", "better", 0)
    for params, message in [({"kep": 1}, "did you mean 'keep'"), ({"depth": 2.5}, "whole number")]:
        with refused("INVALID_ARGUMENT", message):
            client.compare("mine@1", "mine@1", params=params)
    (folder / "bot.toml").write_text("[params]\nkeep = 6.0\n")
    assert client.compare(folder, folder / "bot.py", max_deals=1).wait().info.bots == ("mine@2", "mine@1")
    assert "is sent alone, without the [params]" in caplog.text


def test_nobody_gets_a_copy_of_anothers_bot_or_its_values(host):
    ada, bob = host.client("ada"), host.client("bob")
    ada.submit(mine(host.folder, "[params]\nkeep = 6"))
    with refused("PERMISSION_DENIED", "only its owner"):
        bob.compare("mine", "random", params={"keep": 7})
    with refused("PERMISSION_DENIED", "only its owner"):
        bob.tune("mine")
    assert ada.compare("mine", "mine", params={"keep": 7}, max_deals=1).wait().info.bots == ("mine@2", "mine@1")
    assert [bot.version for bot in bob.bots(all_versions=True) if bot.bot == "mine"] == [1]
