"""A hosted data folder that the first release wrote opens, resumes and carries on, and its exports verify.

The files in hosted/ came from commit 57803c6 and are never made again. The backup holds tokens, a ladder of three
rounds (t1 to t3), a decided comparison (t4), a gauntlet on sampled tables (t5), and a comparison against a field (t6)
and a round-robin (t7) that were cut midway. The exports, and "ended" in expected.json, are what the release gave once
it had resumed those two.
"""

import contextlib
import dataclasses
import hashlib
import json
import lzma
from pathlib import Path

import pytest

from crazy8_sdk import ArenaError, Client
from support.bots import write_bot
from support.cli import Cli, wait_until

FILES = Path(__file__).with_name("hosted")
THEN = json.loads((FILES / "expected.json").read_text())
FINISHED, CUT = ("ladder", "t4", "t5"), ("t6", "t7")
# The release wrote new-run.jsonl.xz from these.
NEW_RUN = "run random greedy saver --variant action --players 2 --players 3 --deals 3 --seed released --same-deals"


def exported(name):
    return lzma.decompress((FILES / f"{name}.jsonl.xz").read_bytes())


def assert_keeps(now, then):
    """Later releases may add fields."""
    if dataclasses.is_dataclass(now):
        now = dataclasses.asdict(now)
    if isinstance(then, dict):
        for field, value in then.items():
            assert_keeps(now[field], value)
    elif isinstance(then, list):
        for new, old in zip(now, then, strict=True):
            assert_keeps(new, old)
    else:
        assert now == (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then)


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    with contextlib.closing(Cli(tmp_path_factory.mktemp("released"))) as cli:
        cli("restore", FILES / "data.zip")
        yield cli


@pytest.fixture(scope="module")
def opened(restored):
    """Its tournaments, before anything has resumed them."""
    return restored.json("tournaments")


@pytest.fixture(scope="module")
def address(restored, opened, sandbox):
    return restored.serve("--ladder", FILES / "ladder.toml", "--workers", 2).address


@pytest.fixture(scope="module")
def tutor(address):
    with Client(address, THEN["tokens"]["tutor"]) as client:
        yield client


def test_it_opens_with_its_tournaments_and_their_hashes(opened):
    assert_keeps(opened, THEN["tournaments"])
    assert {each["id"] for each in opened if each["status"] == "interrupted"} == set(CUT)


def test_it_keeps_its_bots_rounds_and_tokens(restored, address, tutor):
    stored = [[bot for bot in bots if bot["status"] != "sample"] for bots in (restored.json("bots"), THEN["bots"])]
    assert_keeps(*stored)
    assert_keeps(tutor.tournaments(ladder=True)[::-1], THEN["rounds"])
    with Client(address, THEN["tokens"]["gone"]) as revoked, pytest.raises(ArenaError, match="token"):
        revoked.info()


@pytest.mark.parametrize("name", FINISHED + CUT)
def test_it_ends_with_the_same_games_and_ratings(tutor, name):
    tournament, then = tutor.tournament(name), THEN["ended"][name]
    if name in CUT:
        tournament.wait()
    assert b"".join(tournament.export()) == exported(name)
    assert_keeps(tournament.ratings(), then["ratings"])
    assert_keeps(tournament.info.comparison, then["comparison"])


def test_its_csv_export_is_the_same(restored):
    text = restored("export", "t5", "--format", "csv").stdout
    assert hashlib.sha256(text.encode()).hexdigest() == THEN["ended"]["t5"]["csv_sha256"]


def test_its_exports_verify(cli):
    for name in FINISHED + CUT:
        (cli.folder / "games.jsonl").write_bytes(exported(name))
        published = THEN["rounds"] if name == "ladder" else [each for each in THEN["tournaments"] if each["id"] == name]
        cli("verify", "games.jsonl", *(f"--plan-hash={each['plan_hash']}" for each in published))


def test_its_ladder_carries_on(restored, address, tutor):
    """Last of those that use the server, since it changes the ladder."""

    def games():
        return {rating.bot: rating.games for rating in tutor.tournament("ladder").ratings()}

    before = games()
    with Client(address, THEN["tokens"]["bob"]) as bob:
        assert bob.submit(write_bot(restored.folder / "bee.py")).version == 2
    wait_until(lambda: games()["ant"] > before["ant"], "a round against the new version")
    assert b"".join(tutor.tournament("ladder").export()).startswith(exported("ladder"))


def test_the_same_seed_still_gives_the_same_export(cli):
    cli(*NEW_RUN.split())
    assert cli("export").stdout.encode() == exported("new-run")


def test_its_users_are_people_without_teams(tutor):
    people = {person.user: person for person in tutor.admin.people()}
    assert {user: (person.team, person.details) for user, person in people.items()} == dict.fromkeys(
        ("ann", "bob", "gone"), (None, {})
    )
    assert (people["ann"].submitted, people["gone"].status) == ("2026-12-25T17:55:59Z", "missing")
    assert people["gone"].revoked
    tutor.admin.set_team(["bob", "gone"], "pair")
    assert [(bot.bot, bot.status) for bot in tutor.status("gone").bots] == [("bee", "active")]
