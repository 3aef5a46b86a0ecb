"""What a notebook shows, read back from the HTML."""

import json
import lzma
import random
from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from crazy8_sdk import Game
from crazy8_sdk.client.results import GameFault, Rating, Rows
from crazy8_sdk.game.presets import PRESETS

HOSTILE = '<img src=x onerror="alert(1)"> & $x$'
RATING = Rating(1, "best", 1, "local", 26.0, 0.1, 25.5, 26.5, 1, 2, 0.55, 0.5, 0.6, 1200, 660, 0, False, False)


def page(value):
    parsed = BeautifulSoup(value._repr_html_(), "html.parser")
    assert not parsed.select("img")
    return parsed


def cells(table):
    return [[cell.text for cell in row.select("td")] for row in table.select("tbody tr")]


@pytest.fixture
def record():
    with lzma.open(Path(__file__).parent.parent / "released" / "hosted" / "t4.jsonl.xz") as export:
        return json.loads(export.readline())


def test_ratings_show_their_intervals_and_what_is_missing():
    unknown = dict.fromkeys(["mu_low", "mu_high", "rank_low", "rank_high", "win_rate_low", "win_rate_high"])
    new = replace(RATING, bot="new", version=2, owner=HOSTILE, games=0, provisional=True, **unknown)
    shown = page(Rows(Rating, [RATING, new]))
    assert [[cell.replace("\N{EN DASH}", "-") for cell in row] for row in cells(shown)] == [
        ["1", "1-2", "best", "local", "26.00", "25.50-26.50", "", "55.0%", "50.0%-60.0%", "1,200", "0"],
        ["", "", "new@2*", HOSTILE, "", "", "", "", "", "0", "0"],
    ]
    assert "* provisional" in shown.text
    assert cells(page(Rows(Rating))) == []


def test_other_rows_keep_text_as_text_and_say_when_they_are_cut():
    shown = page(Rows(GameFault, [GameFault("t1-g0", 0, "error", 0, 3, HOSTILE + "\x1b\u202e")] * 31))
    assert cells(shown) == [["t1-g0", "0", "error", "0", "3", HOSTILE + r"\x1b\u202e"]] * 30
    assert "The first 30 of 31" in shown.text


def test_a_stored_game_names_its_bots_and_numbers_its_moves(record):
    record["seats"][0] = HOSTILE
    record["notes"] = [{"seat": 0, "move": 2, "text": HOSTILE}]
    record["faults"] = [{"seat": 0, "kind": "timeout", "round": 0, "move": 4}]
    seats, moves = map(cells, page(Game.from_record(record)).select("table"))
    assert seats[0][:2] == [HOSTILE, f"place {record['places'][0]} (timeout at move 4)"]
    remarks = {int(row[0]): row[3] for row in moves if row[0]}
    assert list(remarks) == list(range(record["moves"]))
    assert remarks[2] == HOSTILE and remarks[4].startswith("timeout")

    early = Game.from_record(record, move=3)
    early.apply(early.legal[0])
    assert "played on from move 3" in page(early).text and "timeout" not in page(early).text


@pytest.mark.parametrize("preset", PRESETS)
def test_every_variant_shows_every_card_in_hand(preset):
    game, rng = Game(preset, 3), random.Random(1)
    for moves in (0, 150):
        while game.move < moves and not game.over:
            game.apply(rng.choice(game.plays or game.legal))
        rows = page(game).table.select("tbody tr")
        assert tuple(len(row.select("span")) for row in rows) == game.counts
