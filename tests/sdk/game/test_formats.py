"""Released formats. If one of these fails, stored games or older bots break: add a version instead."""

import json
from hashlib import sha256

import pytest

from crazy8_sdk import Game, Rules
from crazy8_sdk.game.cards import DECKS
from crazy8_sdk.game.shuffle import Deals, seed_hash
from crazy8_sdk.game.table import table_for
from crazy8_sdk.rl import Encoding
from crazy8_sdk.wire import describe_table
from support.games import dealt, make, record, short, staged

# By preset, digests of the action numbering and of one whole game's record.
PINNED = {
    "classic": ("ae832173462d", "2bbee3c2b06c"),
    "basic": ("ad1f8297210d", "04bbb9c233e7"),
    "quick": ("ae832173462d", "ae4df03af9a1"),
    "draw-three": ("ae832173462d", "1cacd3faa041"),
    "book": ("ae832173462d", "aa4144db56d4"),
    "action": ("ae832173462d", "b40a478e4b6a"),
    "strict": ("f90bb650998f", "b920ba6308f8"),
    "points": ("ae832173462d", "a79d4b6cb9b3"),
    "penalties": ("ae832173462d", "e9c21c35ff0c"),
    "countdown": ("9abb154c4dfc", "b6fc93bb5d10"),
    "switch": ("b54b4b81fb0c", "0c1bc514e445"),
    "mau-mau": ("d8eed6425e88", "4e35b4bf4a09"),
    "last-card": ("b54b4b81fb0c", "fa0f8ad27fdf"),
    "whot": ("3b94d66b0417", "4cbdb7af3b31"),
    "colours": ("21f4c0c4efbb", "a250ae88977c"),
    "colours-500": ("21f4c0c4efbb", "8388b1c97db5"),
}
# By preset, digests of `released_forms`.
RELEASED_FORMS = {
    "classic": ("be231ce00efe", "f82e806f01d6", "01b88cedb2a8"),
    "basic": ("2f087f31df13", "467338341e38", "17914dbffecc"),
    "quick": ("27bfb6221840", "11aff104625f", "3d199d6e3f48"),
    "draw-three": ("7644de3d41b2", "d68cc626a5a6", "5c4ff1742b5d"),
    "book": ("adac70c889cd", "a98fa53733b1", "2b8fcec9f7a8"),
    "action": ("072522912808", "7cf801001437", "088acd011b9f"),
    "strict": ("020b34de18f9", "a5c67bcce1ac", "607ee7a9412a"),
    "points": ("92ad172538db", "45b791fb2e73", "87e77996fa14"),
    "penalties": ("47530010fdab", "12fb5ac3aca6", "2df4cbfb7a7d"),
    "countdown": ("67d98d02efa4", "e1de30544c61", "1ac8ecf8f641"),
    "switch": ("82c548be1807", "81a3e6c27999", "368f88979443"),
    "mau-mau": ("fe07403e59b5", "7b3c0434de7d", "14aee6777377"),
    "last-card": ("c7d15c7b93b2", "d40c787c50be", "062490114d24"),
    "whot": ("ae949c2f2587", "a16e5f7047f0", "2196ae224d3b"),
    "colours": ("8ba82b950e2d", "55ebadf33fe5", "95a3d2de1bf2"),
    "colours-500": ("ea2170da6d9d", "6a8f2d8f7fdb", "67d289c99bed"),
}


def digest(data):
    return sha256(data).hexdigest()[:12]


def test_shuffle_version_1():
    deals = Deals("pinned", "classic", 2)
    assert list(deals.shuffle(7)(bytes(range(12)), 1, 2)) == [7, 10, 8, 9, 11, 4, 1, 0, 3, 5, 6, 2]
    assert deals.bot_seed(7, 1) == 2148744568848691893
    assert seed_hash("pinned") == sha256(b"pinned").hexdigest()


def test_every_part_of_the_key_changes_the_shuffle():
    key = ("seed", "classic", 2, 0, 0, 0)
    keys = [key, *((*key[:at], other, *key[at + 1 :]) for at, other in enumerate(("seeds", "quick", 3, 1, 1, 1)))]
    assert len({Deals(*key[:3]).shuffle(key[3])(bytes(range(52)), *key[4:]) for key in keys}) == 7


@pytest.mark.parametrize(
    ("deck", "ids"),
    [
        ("standard", {0: "AC", 12: "KC", 13: "AD", 33: "8H", 51: "KS"}),
        ("short", {0: "7C", 7: "AC", 8: "7D", 31: "AS"}),
        ("whot", {0: "1-circle", 12: "1-triangle", 24: "1-cross", 33: "1-square", 42: "1-star", 49: "20"}),
        ("colours", {0: "0-red", 12: "draw2-red", 13: "0-blue", 26: "0-green", 52: "wild", 53: "wild4"}),
    ],
)
def test_card_ids(deck, ids):
    assert {index: str(DECKS[deck].cards[index]) for index in ids} == ids


def test_the_first_action_ids():
    expected = "draw pass take /C /D /H /S AC 2C 3C 4C 5C 6C 7C 8C/C 8C/D 8C/H 8C/S 9C"
    assert " ".join(map(short, table_for(Rules(), 2).actions[:19])) == expected


def test_the_bytes_of_every_kind_of_event():
    game = dealt("basic", "AC 8D | 3C 4C", "8C 5H 6H 7H", draw="one_then_play", move_limit=6)
    make(game, "/C AC! draw pass draw pass")
    assert record(game).hex(" ") == "71 07 ff 00 14 ff 02 03 ff 51 00 08 00 21 1e 31 20 1f 30 82 00 38 00 0c"
    game = make(staged("basic", "8D KS | 4D", "2C 9C"), "8D/S")
    assert record(game).hex(" ") == "10 14 03 60 40 01 08 ff"


@pytest.mark.parametrize("preset", PINNED)
def test_each_presets_numbering_and_game(preset):
    game = Game(preset, 3, "pinned")
    while not game.over:
        game.apply(game.legal[-1] if game.move % 7 == 0 else game.legal[0])
    numbering = " ".join(map(short, table_for(Rules.preset(preset), 3).actions))
    assert (digest(numbering.encode()), digest(record(game))) == PINNED[preset]


def released_forms(preset):
    """What plans and exports hash, what a bot is sent, and what a policy sees."""
    rules, view = Rules.preset(preset), Game(preset, 3, "pinned").view()
    setup = describe_table(table_for(rules, 3), 1).SerializeToString(deterministic=True)
    return tuple(map(digest, (json.dumps(rules.to_dict()).encode(), setup, Encoding.of(view).observe(view).tobytes())))


@pytest.mark.parametrize("preset", RELEASED_FORMS)
def test_no_new_setting_shows_in_a_released_preset(preset):
    assert released_forms(preset) == RELEASED_FORMS[preset]
