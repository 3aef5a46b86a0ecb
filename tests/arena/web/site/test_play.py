"""The site's tables, by their routes."""

import dataclasses
import json
import re

import pytest

from crazy8_arena.service.options import Quotas
from crazy8_arena.service.play import tables
from support.cli import wait_until
from support.courses import Student, course, words
from support.playing import Sitter


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with course(tmp_path_factory.mktemp("play")) as host:
        yield host


def cards_in(value, cards):
    return set(re.findall(r'"([^"]+)"', json.dumps(value))) & set(cards)


@pytest.mark.parametrize(("variant", "seat"), [("classic", 0), ("action", 2), ("countdown", 1)])
def test_a_card_reaches_the_page_only_once_the_person_has_seen_it(host, variant, seat):
    sitter = Sitter(host.url).deal("random", "saver", variant=variant, seat=seat)
    assert sitter.get(f"{sitter.table}/replay").status == 403
    whole = sitter.finish().replay()
    assert len(sitter.frames) == len(whole["frames"])
    assert sitter.result["places"] == whole["places"]
    seen = set()
    for told, frame in zip(sitter.frames, whole["frames"], strict=True):
        if "hands" in frame:
            seen = {*frame["hands"][seat], frame["starter"]}
        for event in frame["events"]:
            if event["type"] == "play" or event.get("seat") == seat:
                seen |= cards_in(event, whole["cards"])
        assert cards_in(told, whole["cards"]) <= seen
        assert "forced" not in told
    assert all(hand[0] for hand in whole["frames"][0]["hands"])


def test_a_table_is_its_players_alone(host):
    sitter, other = Student(host, "ann").deal("saver"), Student(host, "boss", admin=True)
    for path in ("", "/news", "/replay"):
        assert other.get(sitter.table + path).status == 404
    assert other.post(f"{sitter.table}/move", after=sitter.told, choice=0).status == 404
    assert other.post(f"{sitter.table}/leave").status == 404

    assert sitter.post(f"{sitter.table}/move", after=sitter.told, choice=99).status == 400
    before = sitter.told
    sitter.move()
    again = json.loads(sitter.post(f"{sitter.table}/move", after=before, choice=0).text)
    assert "has moved on" in again["refused"]
    assert again["told"] == sitter.told

    sitter.post(f"{sitter.table}/leave")
    assert sitter.get(f"{sitter.table}/replay").status == 403


def test_an_entrys_fault_shows_its_words_only_to_its_owner(host):
    choose = "if view.players == 3:\n    raise ValueError('my-secret')\nreturn view.legal[0]"
    assert host.client("bea").submit(host.bot("brittle", choose)).accepted
    assert "Sign in to play against entries" in words(Sitter(host.url).ask_for("brittle"))
    for user, may_read in (("bea", True), ("cy", False)):
        sitter = Student(host, user)
        wait_until(lambda s=sitter: "faults" in "".join(s.deal("brittle", "saver").finish().heard), "it to be asked")
        assert "my-secret" not in "".join(sitter.heard)
        assert ("my-secret" in sitter.get(f"{sitter.table}/replay").text) == may_read


@pytest.mark.parametrize(
    ("bots", "game", "problem"),
    [
        ([], {}, "from 1 to 7 opponents"),
        (["savor"], {}, "savor"),
        (["/etc/passwd"], {}, "/etc/passwd"),
        (["saver"], {"seat": 2}, "only 2 seats"),
        (["saver"], {"variant": "<b>"}, "<b>"),
        (["saver"] * 8, {}, "not 8"),
    ],
)
def test_a_game_that_cannot_be_dealt_is_explained(host, bots, game, problem):
    refused = Student(host, "dee").ask_for(*bots, **game)
    assert refused.status == 400
    assert problem in words(refused).partition("Opponents")[0]


def test_tables_are_limited_close_when_idle_and_leave_the_ladder_its_worker(tmp_path, monkeypatch):
    with course(tmp_path, tables=2, workers=1, quotas=Quotas(private_games_per_day=0)) as host:
        visitor, ann, bea = Sitter(host.url).deal("saver"), Student(host, "ann"), Student(host, "bea")
        assert "visitors' tables are taken" in words(Sitter(host.url).ask_for("saver"))
        ann.deal("saver")
        assert "All tables are taken" in words(bea.ask_for("saver"))

        assert host.client("ann").submit(host.bot("anns")).accepted
        host.arena.pick_up_work()
        host.wait_for_rounds(1)
        assert "no private games" in words(bea.ask_for("anns"))

        host.arena.tables.house = dataclasses.replace(host.arena.tables.house, idle_seconds=0.05)
        assert ann.ask_for("anns").status == 303
        wait_until(lambda: bea.ask_for("saver").status == 303, "the idle table to close")
        assert visitor.move().closed is None

        monkeypatch.setattr(tables, "GAMES_PER_HOUR", 2)
        assert "may begin 2 games an hour" in words(ann.ask_for("saver"))
