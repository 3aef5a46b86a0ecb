"""`arena verify` on real exports, whole and tampered with."""

import copy
import gzip
import json
import random
import re
import struct
import subprocess
import zipfile
from hashlib import sha256, shake_256

import pytest

from crazy8_arena.errors import BadInput
from crazy8_arena.match.job import TimeControl
from crazy8_arena.server.local import running_arena
from crazy8_arena.service.options import Options
from crazy8_arena.tournament.formats.comparison import Comparison, StagedSchedule, Terms
from crazy8_arena.tournament.plan import Entrant, Plan
from crazy8_arena.verify.referee import referee
from crazy8_arena.verify.report import verify
from crazy8_sdk import Client
from crazy8_sdk.game.replay import Mismatch
from crazy8_sdk.game.rules import stored_rules
from crazy8_sdk.game.table import table_for
from support.bots import write_bot
from support.cli import COMMAND

BY_SEAT = ("seats", "versions", "owners", "hashes")
LATER = ["switch-jacks", "pesten"]  # the second is a house rule here


class Played:
    def __init__(self, tournament):
        self.games, self.ratings, self.info = list(tournament.wait().records()), tournament.ratings(), tournament.info


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verify")
    shaky = write_bot(folder / "shaky.py", "assert self.rng.random() > 0.1\nreturn view.legal[-1]")
    house = {"house": {"base": "whot", "scoring": "penalties", "target": 30, "wild_starter": "name_suit"}}
    settings = {"variants": ["action", "house"], "rules": house, "players": [2, 3], "tables": 2, "deals": 8}
    with (
        running_arena(folder / "data", Options(workers=2)) as (_, socket_path),
        Client(f"unix:{socket_path}", token="") as client,
    ):
        yield {
            "cup": Played(client.run(bots=["saver", "random", shaky], seed="cup", **settings)),
            "gauntlet": Played(client.run(bots=["saver", "random"], gauntlet="greedy", deals=4, seed="g")),
            "comparison": Played(client.compare("saver", "random", seed="s", clock={"move_ms": 2000})),
            "sample": Played(client.run(bots=["saver", "random"], gauntlet="greedy", tables=1, deals=2, seed="é")),
            "later": Played(
                client.run(bots=["saver", "random"], variants=LATER, rules={"pesten": {}}, deals=4, seed="l")
            ),
            "duel": Played(client.run(bots=["saver", "random"], variants=["classic", "action"], deals=3, seed="d")),
        }


@pytest.fixture
def games(played):
    return copy.deepcopy(played["cup"].games)


def text(games):
    return "".join(json.dumps(game) + "\n" for game in games)


@pytest.fixture
def check(tmp_path):
    def verified(games, *seeds, plans=()):
        (tmp_path / "export.jsonl").write_text(text(games))
        return verify(tmp_path / "export.jsonl", seeds, plans)

    return verified


def first_event(game, kind, **fields):
    return next(e for r in game["rounds"] for e in r["events"] if e["type"] == kind and fields.items() <= e.items())


def other_card(card):
    return "9C" if card != "9C" else "9D"


@pytest.mark.parametrize("name", ["cup", "gauntlet", "comparison"])
def test_an_export_verifies_in_any_order_with_the_arenas_ratings(played, check, name):
    games = random.Random(1).sample(played[name].games, len(played[name].games))
    report = check(games, played[name].info.seed_hash, plans=[played[name].info.plan_hash])
    assert (report.verified, report.problems, report.games) == (True, (), played[name].info.games)
    assert [vars(row) for row in report.ratings] == [pytest.approx(vars(row)) for row in played[name].ratings]


def test_a_gauntlet_plays_only_its_bot_against_the_field(played):
    tables = {tuple(game["seats"]) for game in played["gauntlet"].games}
    assert tables == {("greedy", "saver"), ("saver", "greedy"), ("greedy", "random"), ("random", "greedy")}


def test_the_deals_follow_from_the_seed_as_the_manual_specifies(played):
    game = next(game for game in played["gauntlet"].games[::-1] if "redrawn" not in game["rounds"][0])
    assert game["seed_hash"] == played["gauntlet"].info.seed_hash == sha256(b"g").hexdigest()
    key = f"crazy8/1/{sha256(b'key/g').hexdigest()}/classic/2"
    pack = [rank + suit for suit in "CDHS" for rank in ("A", *"23456789", "10", *"JQK")]
    numbers = struct.unpack("<52Q", shake_256(f"{key}/cards/{game['deal']}/0/0".encode()).digest(8 * 52))
    order = [card for _, card in sorted(zip(numbers, pack, strict=True))]
    assert game["rounds"][0]["hands"] == [order[0:14:2], order[1:14:2]]
    assert game["rounds"][0]["starter"] == order[14]


def manual_plan(games):
    """As docs/fairness.md specifies it, for an export in which every bot and variant has a game."""
    first, terms = games[0], games[0].get("comparison")
    bots = {
        f"{name}@{version}": {"owner": owner, "hash": hash}
        for game in games
        for name, version, owner, hash in zip(*(game[field] for field in BY_SEAT), strict=True)
    }
    return {
        "seed": first["seed"],
        "shuffle": first["shuffle"],
        "schedule": first["schedule"] | ({"deals": terms["max_deals"]} if terms else {}),
        "entrants": [bots[label] for label in first["schedule"]["bots"]],
        "rules": {game["variant"]: game["rules"] for game in games},
        "comparison": terms,
    }


def digest(plan):
    return sha256(json.dumps(plan, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def replanned(games):
    """With the plan hash that a careful forger would write."""
    forged = digest(manual_plan(games))
    return [game | {"plan_hash": forged} for game in games]


@pytest.mark.parametrize("name", ["cup", "gauntlet", "comparison"])
def test_the_plan_hash_follows_from_the_export_as_the_manual_specifies(played, name):
    games = played[name].games
    assert games[0]["plan_hash"] == played[name].info.plan_hash == digest(manual_plan(games))


def test_the_plan_hash_is_pinned():
    entrants = Entrant("b", 2, "zoë", "bb"), Entrant("a", 1, "ann", "aa")
    schedule = StagedSchedule(2, ("v",), (2,), deals=50, deals_per_match=250)
    plan = Plan(entrants, {"v": {"z": True, "a": ["8"]}}, schedule, TimeControl(), Comparison, Terms(1.0, 900))
    written = (
        b'{"comparison":{"margin":1.0,"max_deals":900,"method":1},'
        b'"entrants":[{"hash":"bb","owner":"zo\\u00eb"},{"hash":"aa","owner":"ann"}],'
        b'"rules":{"v":{"a":["8"],"z":true}},'
        b'"schedule":{"bots":["b@2","a@1"],"deals":900,"deals_per_match":250,"field":0,"first_stage":50,"format":1,'
        b'"gauntlet":[],"players":[2],"tables":null,"variants":["v"]},"seed":"s","shuffle":1}'
    )
    assert plan.hash("s") == sha256(written).hexdigest()


def swap_the_bots(games):
    for game in games:
        for values in (*(game[field] for field in BY_SEAT), game["schedule"]["bots"]):
            values.reverse()
    return games


def drop_a_variant(games):
    kept = [game for game in games if game["variant"] == "classic"]
    return [g | {"schedule": g["schedule"] | {"variants": ["classic"]}, "games_played": len(kept)} for g in kept]


def change_the_owners(games):
    return [game | {"owners": ["eve", "eve"]} for game in games]


@pytest.mark.parametrize("forge", [swap_the_bots, drop_a_variant, change_the_owners])
def test_a_consistent_forgery_does_not_fit_the_plan_hash(played, check, forge):
    info, forged = played["duel"].info, forge(copy.deepcopy(played["duel"].games))
    (problem,) = check(forged, info.seed_hash).problems
    assert "not as planned" in problem
    (problem,) = check(replanned(forged), plans=[info.plan_hash]).problems
    assert "no tournament here has the plan hash" in problem


def test_the_plan_hash_covers_bots_that_have_no_game(played, check):
    games = copy.deepcopy(played["sample"].games)
    assert check(games, plans=[played["sample"].info.plan_hash]).verified
    for game in games:
        (idle,) = game["unplayed"]["entrants"]
        idle["hash"] = "0" * 64
    assert "not as planned" in check(games).problems[0]
    for game in games:
        del game["unplayed"]
    assert "cannot be checked" in check(games).problems[0]


def test_calling_it_cancelled_does_not_get_a_forgery_past_the_plan_hash(played, check):
    kept = [game for game in swap_the_bots(copy.deepcopy(played["duel"].games)) if game["variant"] == "classic"]
    forged = [game | {"status": "cancelled", "games_played": len(kept)} for game in kept]
    assert check(forged).problems == ("t6: its plan hash cannot be checked, for no sound game has action",)


def renumbered(games):
    return [game | {"tournament": "t9", "game": "t9-" + game["game"].partition("-")[2]} for game in games]


def test_a_copy_under_another_id_is_refused(played, check):
    info, games = played["duel"].info, played["duel"].games
    assert check(games + renumbered(games)).problems == (
        "t6 and t9 have the same seed; verify each in a file of its own",
    )
    cancelled = [game | {"status": "cancelled"} for game in games]
    forged = renumbered(replanned(swap_the_bots(copy.deepcopy(games))))
    assert "t6 and t9 both have the seed hash" in check(cancelled + forged, info.seed_hash).problems[0]
    assert "t6 and t9 have the same seed" in check(cancelled + forged, plans=[info.plan_hash]).problems[0]
    assert "both have the plan hash" in check(cancelled + renumbered(games), plans=[info.plan_hash]).problems[0]


def test_it_names_rated_tournaments_that_no_given_hash_covers(played, cli):
    both = [game | {"status": "cancelled"} for game in played["duel"].games] + played["gauntlet"].games
    shown = cli("verify", "-", "--plan-hash", played["duel"].info.plan_hash, input=text(both)).stdout
    assert "Rated, but covered by no hash that you gave: t2." in shown


def test_the_number_of_games_must_be_the_one_stated(played, check):
    games = [game | {"games_played": 11} for game in played["duel"].games]
    assert check(games).problems == ("t6 had 11 games, but there are 12 here",)


def put(target, key, value):
    target[key] = value(target[key]) if callable(value) else value


CHANGES = {
    "a card dealt to seat 1 is": lambda g: put(g["rounds"][0]["hands"][1], 2, other_card),
    "the starter is": lambda g: put(g["rounds"][0], "starter", other_card),
    "draws 9[CD], but the deal gives": lambda g: put(first_event(g, "draw"), "card", other_card),
    "is not legal; seat": lambda g: put(first_event(g, "play"), "card", g["rounds"][0]["starter"]),
    "card: .1.. is not legal": lambda g: put(first_event(g, "play"), "card", [1]),
    "but the rules give": lambda g: put(first_event(g, "play"), "seat", lambda seat: 1 - seat),
    "the record stops": lambda g: g["rounds"][0]["events"].pop(),
    "but goes on with": lambda g: g["rounds"][0]["events"].append({"type": "pass", "seat": 0}),
    "it goes on to round 1": lambda g: g["rounds"].append(g["rounds"][0]),
    "the places are": lambda g: g["places"].reverse(),
    "the points are": lambda g: g["rounds"][0]["points"].reverse(),
    "is said to end as blocked": lambda g: put(g["rounds"][0], "end", "blocked"),
    "is said to have": lambda g: put(g, "moves", lambda moves: moves + 1),
    "the seating is": lambda g: g["seats"].reverse(),
    "the deal is 7": lambda g: put(g, "deal", 7),
    "the variant is": lambda g: put(g, "variant", "house"),
    "is charged with a fault": lambda g: g["faults"].append({"seat": 0, "kind": "error", "round": 0, "move": 999}),
    'rules of action is given as {"move_limit": 1999}': lambda g: put(g["rules"], "move_limit", 1999),
    "its rules cannot be played": lambda g: put(g["rules"], "deck", "tarot"),
    'is given as {"hash": "0"}': lambda g: put(g["hashes"], 0, "0"),
    'seed is given as "other"': lambda g: put(g, "seed", "other"),
    "seed is given as null": lambda g: g.pop("seed"),
    "not one that an arena makes": lambda g: put(g["schedule"], "gauntlet", [9]),
    "is missing": lambda g: g.pop("places"),
}


@pytest.mark.parametrize("message", CHANGES)
def test_a_change_is_named_with_its_game(games, check, message):
    game = next(game for game in games if not game["faults"] and '"draw"' in json.dumps(game["rounds"]))
    CHANGES[message](game)
    report = check(games)
    assert not report.verified
    assert not report.ratings
    assert any(re.search(message, problem) and problem.startswith(game["game"]) for problem in report.problems)
    assert all(game["game"] in problem for problem in report.problems)


def test_no_value_can_be_changed_unnoticed_or_crash_the_check(played, check):
    def leaves(node):
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(value) if value and isinstance(value, dict | list) else [(node, key)]

    rng = random.Random(0)
    for _ in range(150):
        games = json.loads(json.dumps(played["gauntlet"].games))
        node, key = rng.choice(list(leaves(rng.choice(games))))
        node[key] = rng.choice([odd for odd in (-1, 77, 10**30, "x", "", 1.5, [1], {"a": 1}) if odd != node[key]])
        try:
            assert not check(games).verified, key
        except BadInput as refusal:
            assert "upgrade" in str(refusal)


def test_a_faulted_seat_must_take_the_fallbacks_moves_and_come_last(games, check):
    faulted = next(game for game in games if game["faults"] and game["players"] == 2)
    faulted["places"].reverse()
    sound = next(game for game in games if "shaky" in game["seats"] and game["faults"] == [] and game["moves"] > 30)
    sound["faults"] = [{"seat": sound["seats"].index("shaky"), "kind": "timeout", "round": 0, "move": 0}]
    problems = dict(problem.split(": ", 1) for problem in check(games).problems)
    assert "the places are" in problems[faulted["game"]]
    assert "had a fault, so its move must be" in problems[sound["game"]]


def test_missing_and_doubled_games_are_named(games, check):
    last = len(games) - 1
    assert set(check([*games[1:5], *games[20:-1], games[3]]).problems) == {
        "t1-g0 is missing",
        "15 games are missing: t1-g5 to t1-g19",
        f"t1-g{last} is missing",
        "t1-g3 appears more than once",
    }


def test_a_change_to_every_line_is_found_too(games, check):
    assert "the seed's hash is" in check([game | {"seed_hash": "0" * 64} for game in games]).problems[0]
    assert "no tournament here has the seed hash" in check(games, "0" * 64).problems[0]
    for game in games:
        game["rules"]["round_limit"] = 199
    assert check(replanned(games)).problems == (
        't1: action is played with {"round_limit": 199}, but that variant has {"round_limit": 200}',
    )


def test_the_flag_more_is_checked_and_a_house_rule_may_have_a_later_presets_name(played, check):
    games = copy.deepcopy(played["later"].games)
    assert check(games).verified
    del next(event for game in games for event in game["rounds"][0]["events"] if event.get("more"))["more"]
    assert not check(games).verified


def test_two_owners_may_have_bots_of_one_name(games, check):
    renamed = manual_plan(games)
    renamed["schedule"] = json.loads(json.dumps(renamed["schedule"]).replace("shaky", "saver"))
    namesakes = [json.loads(json.dumps(g).replace("shaky", "saver")) | {"plan_hash": digest(renamed)} for g in games]
    assert check(namesakes).verified


def test_a_comparison_cannot_be_cut_short_or_lose_a_game(played, check):
    games = copy.deepcopy(played["comparison"].games)
    assert check(games[:-1]).problems == (f"{games[-1]['game']} is missing",)
    first_stage = [game | {"schedule": game["schedule"] | {"deals": 50}, "games_played": 100} for game in games[:100]]
    assert "stops undecided after 50 of 50,000 deals" in check(first_stage).problems[0]
    with pytest.raises(BadInput, match="comparison method 2"):
        check([game | {"comparison": game["comparison"] | {"method": 2}} for game in first_stage])
    lax = [game | {"comparison": game["comparison"] | {"margin": 90}} for game in games]
    assert "decided after 50 deals, but went on" in check(lax).problems[0]


def test_many_tournaments_in_one_file_are_rated_together(played, check):
    report = check([game for tournament in played.values() for game in tournament.games])
    assert [(one.tournament, one.status) for one in report.tournaments] == [(f"t{n}", "finished") for n in range(1, 7)]
    assert {row.bot for row in report.ratings} == {"saver", "random", "greedy", "shaky"}
    assert report.verified


def test_unfinished_and_cancelled_tournaments(local_arena, check):
    arena, client = local_arena
    tournament = client.run(bots=["saver", "random"], deals=20_000, deals_per_match=5, variants="mau-mau")
    assert tournament.info.seed is None
    published = tournament.info.plan_hash
    next(info for info in tournament.watch() if info.matches_played >= 2)
    arena.director.stop()
    games = list(tournament.records())
    report = check(games)
    assert (report.verified, report.problems, report.tournaments[0].status) == (False, (), "unfinished")
    games[0]["rounds"][0]["starter"] = games[0]["rounds"][0]["hands"][0][0]
    assert "cards that the deck could not have given" in check(games).problems[0]

    games = list(tournament.cancel().records())
    report = check(games, tournament.info.seed_hash, plans=[published])
    assert (report.verified, report.tournaments[0].status) == (True, "cancelled")
    assert check(games[1:]).problems == (f"{games[0]['game']} is missing",)
    assert "so 5 are missing" in check(games[5:]).problems[0]


def test_a_tournament_cancelled_before_a_variant_was_played_fits_its_plan_hash(local_arena, check):
    arena, client = local_arena
    tournament = client.run(bots=["saver", "random", "greedy"], variants=["classic", "action"], deals=1).wait()
    with arena.store.database.write() as sql:
        sql.execute("DELETE FROM matches WHERE number > 0")
        sql.execute("UPDATE tournaments SET status = 'cancelled', games_played = 1, matches_played = 1")
    (game,) = tournament.records()
    assert (len(game["unplayed"]["entrants"]), list(game["unplayed"]["rules"])) == (1, ["action"])
    assert check([game], plans=[tournament.info.plan_hash]).verified


def zipped(path, data, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("cup/export.jsonl", data)
        archive.writestr("__MACOSX/cup/._export.jsonl", "")


@pytest.mark.parametrize(
    "save",
    [
        lambda path, data: path.write_bytes(data.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        lambda path, data: path.write_bytes(data.replace("\n", "\r\n").encode("utf-16")),
        lambda path, data: path.write_bytes(gzip.compress(data.rstrip().encode())),
        lambda path, data: path.write_text(
            data.replace('"moves"', '"later": 1, "moves"').replace('"card"', '"x": 1, "card"')
        ),
        lambda path, data: path.write_text(data.replace('"events": [', '"events": [{"type": "chat"}, ')),
        zipped,
    ],
    ids=["BOM and CRLF", "UTF-16", "gzip", "new fields", "new events", "zip"],
)
def test_files_as_people_save_them(played, tmp_path, save):
    save(tmp_path / "saved", text(played["gauntlet"].games))
    assert verify(tmp_path / "saved").verified


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_that_could_inflate_without_bound_is_refused(played, tmp_path, method):
    zipped(tmp_path / "saved", text(played["duel"].games), method)
    with pytest.raises(BadInput, match="unusual compression; unpack it"):
        verify(tmp_path / "saved")


def test_a_zip_can_be_piped_in(played, tmp_path):
    zipped(tmp_path / "saved", text(played["duel"].games))
    command = [*COMMAND, "verify", "-", "--plan-hash", played["duel"].info.plan_hash]
    done = subprocess.run(command, input=(tmp_path / "saved").read_bytes(), capture_output=True, check=True)
    assert b"fit the plan hash that you gave" in done.stdout


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "holds no games"),
        (b"game,tournament\nt1-g0,t1\n", "--format jsonl"),
        (b'{\n  "game": "t1-g0"\n}', "a game on each line"),
        (b"\x89PNG\xff\x00", "is not an export"),
        (b"[" * 100_000, "is not an export"),
        (b'{"format": 2}', "upgrade"),
        (gzip.compress(b" " * 1000)[:-12], "cannot read"),
        (b"PK broken", "cannot read"),
    ],
    ids=range(8),
)
def test_other_files_are_refused(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(BadInput, match=message):
        verify(tmp_path / "file")


def test_the_command_needs_no_arena_and_has_three_exit_codes(cli, games):
    assert "Verified" in cli("verify", "-", "--seed-hash", games[0]["seed_hash"].upper(), input=text(games)).stdout
    assert "No such file" in cli("verify", "absent.jsonl", code=2).stderr
    games[0]["seats"][0] = "\x1b[2J"
    (cli.folder / "cut.jsonl").write_text(text(games)[:-100])
    failed = cli("verify", "cut.jsonl", code=1)
    assert f"line {len(games)} is not whole JSON" in failed.stdout
    assert "\x1b" not in failed.stdout + failed.stderr
    assert not cli.data.exists()


@pytest.mark.parametrize(("damage", "cause"), [("cut", "line 4 is not whole JSON"), ("renamed", "more than once")])
def test_a_damaged_line_is_named_before_the_game_that_it_leaves_missing(games, tmp_path, damage, cause):
    lines = text(games).splitlines()
    lines[3] = lines[3][:-50] if damage == "cut" else lines[2]
    (tmp_path / "export.jsonl").write_text("\n".join(lines))
    first, second = verify(tmp_path / "export.jsonl").problems
    assert cause in first and second == "t1-g3 is missing"


def test_a_game_is_dealt_again_by_its_own_shuffle_version(games):
    game = games[0]
    table = table_for(stored_rules(game["rules"]), game["players"])
    assert referee(game, table)
    with pytest.raises(Mismatch):
        referee(game | {"shuffle": 2}, table)
