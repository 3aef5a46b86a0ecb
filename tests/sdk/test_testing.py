import random
import re
import subprocess
import sys

import pytest

from crazy8_sdk import Action, Bot, Card, Draw, Game, IllegalActionError, NameSuit, Penalty, Play, RoundEnd, Rules
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.testing import play_game, position
from support.games import REPOSITORY, cards, positions, short

GOING_ON = {"rules": "countdown-action", "starter": "5C", "history": [Play(0, "2C", more=True)]}


def legal(view):
    return " ".join(map(short, view.legal))


def test_a_plain_position():
    view = position("8h, 3C KS", "9C")
    assert (view.hand, view.top, view.suit) == (tuple(cards("3C 8H KS")), Card("9", "C"), "C")
    assert (view.counts, view.stock, view.discards, len(view.unseen)) == ((3, 7), 41, (view.top,), 48)
    assert legal(view) == "3C 8H/C 8H/D 8H/H 8H/S"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"hand": "3C KS", "top": "8C", "suit": "spades"}, "KS"),
        ({"hand": "3C KS", "top": "8C", "rules": "basic"}, "/C /D /H /S"),
        ({"hand": "2H 3C", "top": "2C", "rules": "action", "pick_up": 4}, "2H take"),
        ({"hand": "3C 4C", "top": "9C", "rules": Rules(must_play=False), "drawn": "4C"}, "4C"),
        ({"hand": "KS", "top": "9C", "rules": "book", "stock": 0}, "pass"),
        ({"hand": "KS", "top": "9C", "stock": 0}, "draw"),
        ({"hand": "5H 8S", "top": "9C", "rules": "countdown", "scores": [5, 8]}, "5H/C 5H/D 5H/H 5H/S"),
        ({"hand": "JH JC 2D", "top": "JS", "rules": "switch-jacks", "pick_up": 9}, "JC 2D JH take"),
        ({"hand": "2H 3C", "top": "2C", "pick_up": 2, **GOING_ON}, "2H"),
        ({"hand": ["1-cross"], "top": "20", "rules": "whot", "suit": "Crosses"}, "1-cross"),
        ({"hand": Card("3", "C"), "top": Card("9", "C"), "players": 6, "seat": 5}, "3C"),
    ],
)
def test_what_is_legal_in_a_position(arguments, expected):
    assert legal(position(**arguments)) == expected


def test_a_history_may_be_written_with_text():
    history = [Play(0, "3H"), Draw(1), Penalty(1, 2), Play(1, "8C", "s")]
    view = position("4S KD", "8C", starter="9H", history=history, counts=[2, 6])
    assert (view.suit, view.discards, view.new_events) == ("S", tuple(cards("9H 3H 8C")), view.history)
    assert view.history[0].counts == (3, 4)
    assert view.history[-1] == Play(1, Card("8", "C"), "S")
    assert position("4S", "8C", suit="S").history[1:] == (NameSuit(1, "S"),)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"hand": "1H"}, "'1H' is not a card"),
        ({"hand": "2H", "rules": "mau-mau"}, "the short deck has no 2H"),
        ({"hand": "9C"}, "9C is in the hand and discards 2 times, but the game has 1"),
        ({"hand": ""}, "every hand needs a card"),
        ({"top": "8C"}, "8C is wild, so give the suit that it named"),
        ({"suit": "H"}, "9C is not wild"),
        ({"top": "8C", "suit": "stars"}, "unknown suit 'stars'"),
        ({"counts": [3, 5]}, "counts gives seat 0 3 cards, but hand has 2"),
        ({"counts": [2, 5], "players": 3}, "a hand size for each of 3 seats"),
        ({"counts": [2, 50]}, "need 53 cards; there are 52"),
        ({"players": 9}, "2 to 8 players"),
        ({"seat": 2}, "seat must be from 0 to 1"),
        ({"direction": 0}, "direction must be 1 or -1"),
        ({"stock": 43}, "stock must be from 0 to 42"),
        ({"pick_up": 2}, "pick_up needs a pick-up card on top"),
        ({"top": "2C", "rules": "action", "pick_up": 3}, "a pick-up of 3 cannot come from 2C"),
        ({"top": "JS", "rules": "switch-jacks", "pick_up": 8}, "a pick-up of 8 cannot come from JS"),
        ({"top": "QH", "rules": "countdown-action", "pick_up": 5}, "QH is not one in this variant"),
        ({"top": "2C", "pick_up": 2, **GOING_ON}, "no card of hand may follow it"),
        ({"top": "2C", "hand": "2H", **GOING_ON}, "give pick_up"),
        ({"top": "2C", **GOING_ON, "seat": 1}, "seat 0 played with more, so it is to move"),
        ({"top": "2C", **GOING_ON, "drawn": "KS"}, "next move must be of that rank"),
        ({"top": "2C", **GOING_ON, "rules": "classic"}, "only in a variant with multiples"),
        ({"drawn": "5D"}, "must also be in hand"),
        ({"drawn": "KS", "rules": "basic"}, "with draw=one"),
        ({"scores": [10, 0]}, "has no scores"),
        ({"scores": [0, 8], "rules": "countdown"}, "scores are from 1 to 8"),
        ({"history": [Play(1, "9C")]}, "needs starter"),
        ({"history": [Play(1, "4C")], "starter": "5C"}, "leaves 4C on top, not 9C"),
        ({"history": [Play(1, "8C"), Play(1, "9C")], "starter": "5C"}, "needs a suit, as in Play(1, '8C', 'C')"),
        ({"history": [Play(1, "8C")], "starter": "5C", "top": "8C", "suit": "S"}, "its play needs a suit"),
        ({"history": [Play(1, "5H", "C"), Play(1, "9C")], "starter": "5C"}, "5H is not wild for seat 1"),
        ({"history": [Play(1, "9C", "H")], "starter": "5C", "rules": "countdown"}, "9C is not wild for seat 1"),
        ({"history": [Draw(0, "4D")]}, "you take 4D in the history, but neither hold nor play it"),
        ({"history": [Penalty(0, 1, "4D")]}, "you take 4D in the history"),
        ({"history": [Draw(2)]}, "a seat that the table lacks"),
        ({"history": [Penalty(1, 7)]}, "seat 1 takes more cards"),
        ({"history": ["draw"]}, "history holds events"),
        ({"rules": "clasic"}, "did you mean 'classic'"),
    ],
)
def test_an_impossible_position_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        position(**{"hand": "3C KS", "top": "9C"} | arguments)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_real_position_can_be_written_down(preset):
    game = Game(Rules.preset(preset).changed(round_limit=1, move_limit=80), 3)
    for _ in positions(game, random.Random(1), eagerness=0.6):
        real = game.view()
        deal, *events = real.history
        before = len(events) - real.drawn
        if not all(isinstance(event, Draw) for event in events[before:]):
            continue
        facts = {name: getattr(real, name) for name in ("rules", "counts", "seat", "direction", "pick_up", "scores")}
        drawn = [event.card for event in events[before:]]
        view = position(real.hand, real.top, **facts, drawn=drawn, starter=deal.starter, history=events[:before])
        for name in ("legal", "suit", "top_is_wild", "stock", "discards", "drawn", "played", "move", "dealer"):
            assert getattr(view, name) == getattr(real, name), name


class Dice(Bot):
    def choose(self, view):
        assert len(view.legal) > 1
        self.note(f"at {view.move}")
        return self.rng.choice(view.plays or view.legal)


def test_a_game_repeats_with_its_seed():
    first, again, other = (play_game([Dice] * 3, "action", seed) for seed in (1, 1, 2))
    assert first.events == again.events != other.events
    assert isinstance(first.events[-1], RoundEnd) and 1 in first.places
    assert first.notes and all(text == f"at {move}" for move, text in first.notes.items())


def test_the_hooks_are_called():
    calls = []

    class Hooked(Bot):
        @classmethod
        def load(cls):
            calls.append("load")

        @classmethod
        def choose_batch(cls, bots, views):
            return [view.legal[0] for view in views]

        def game_over(self, result):
            self.result = result

    play_game([Hooked, Hooked])
    game = play_game([Hooked, Hooked], "points")
    assert calls == ["load"]
    assert [(bot.result.place, bot.result.scores) for bot in game.bots] == [(p, game.scores) for p in game.places]


def test_a_bots_mistakes_reach_the_test():
    class Raises(Bot):
        def choose(self, view):
            raise KeyError("mine")

    class Cheats(Bot):
        def choose(self, view):
            return Action.take()

    with pytest.raises(KeyError, match="mine"):
        play_game([Raises, Raises])
    with pytest.raises(IllegalActionError, match="choose returned <take>"):
        play_game([Cheats, Cheats])
    with pytest.raises(TypeError, match="takes classes"):
        play_game([Dice(), Dice()])


def test_the_examples_in_the_sdk_page_run(tmp_path):
    """As one file, in order, and then its tests."""
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs" / "sdk.md").read_text(), re.DOTALL)
    tests = re.findall(r"^def (test_\w+)", "".join(blocks), re.MULTILINE)
    assert len(blocks) >= 5 and tests
    (tmp_path / "page.py").write_text("\n".join([*blocks, *(f"{test}()" for test in tests)]))
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)
