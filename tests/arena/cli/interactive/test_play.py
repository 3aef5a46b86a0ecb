"""`arena play`, with a script in the person's seat."""

import io
import re

import pytest

from crazy8_arena.cli.interactive.person import Left, Person
from crazy8_sdk import Action, Game, Rules
from crazy8_sdk.game.presets import PRESETS
from crazy8_sdk.game.table import table_for
from crazy8_sdk.testing import position
from support.bots import write_bot
from support.games import cards, dealt, make, short

FIRST_OPTIONS = "1\n" * 3000


@pytest.fixture
def answer(monkeypatch):
    def typed(keys, view):
        monkeypatch.setattr("sys.stdin", io.StringIO(keys))
        return Person("test", table_for(view.rules, view.players), ["You", "bot"], view.seat).choose(view)

    return typed


@pytest.mark.parametrize(
    ("keys", "action"),
    [
        ("1\n", Action.play("3C")),
        (" 3c \n", Action.play("3C")),
        ("play 3C\n", Action.play("3C")),
        ("8h s\n", Action.play("8H", "S")),
        ("8H, Diamonds\n", Action.play("8H", "D")),
        ("2\nhea\n", Action.play("8H", "H")),
        ("8h\n1\n", Action.play("8H", "C")),
        ("KS\n0\n99\n\nrules\n?\n[red]\nd\n", Action.draw()),
    ],
)
def test_answers_as_people_type_them(answer, keys, action):
    assert answer(keys, position(hand="8H 3C KS", top="9C", rules="basic")) == action


@pytest.mark.parametrize(
    ("keys", "moves", "left"),
    [
        ("kc\nn\n", "KC", "KD KH KS 4S"),
        ("1\nyes\nks\n2\n", "KC+ KS", "KD KH 4S"),
        ("kc kh, KD\n", "KC+ KH+ KD", "KS 4S"),
        ("kc kd kh ks\n", "KC+ KD+ KH+ KS!", "4S"),
        ("kh kc\nkc kc\nkc 4s\nkc kd x\nkc\ny\nks kh\n", "KC+ KS+ KH", "KD 4S"),
    ],
)
def test_several_cards_are_typed_together_or_one_at_a_time(keys, moves, left, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(keys))
    game = dealt("switch-jacks", "KC KD KH KS 4S | 3D 4D 5D 6D 7D | 3H 4H 5H 6H 7H", "9C", reverse=[])
    person, made = Person("test", table_for(game.rules, 3), ["You", "a", "b"], 0), []
    while game.seat == 0:
        made.append(person.choose(game.view()))
        game.apply(made[-1])
    assert (" ".join(map(short, made)), sorted(game.hand(0))) == (moves, sorted(cards(left)))


def test_cards_typed_together_cannot_finish_on_an_action(answer):
    view = position(hand="KC KD KH", top="9C", rules="switch-jacks")
    assert answer("kc kd kh\nkc\nno\n", view) == Action.play("KC")


def test_the_answers_to_a_pick_up_are_named(answer, capsys):
    assert answer("jh\n", position(hand="JH 4C 5C", top="2C", pick_up=2, rules="switch-jacks")) == Action.play("JH")
    assert "take 2 or cancel them" in capsys.readouterr().out


def test_a_card_is_said_to_cancel_only_when_it_does(capsys):
    game = make(dealt("switch-jacks", "2C JD 5S 6S | JH 4D 5D 6D", "9C"), "2C JH JD")
    Person("test", table_for(game.rules, 2), ["You", "bot"], 0).hear(game.view(0).history, game.scores)
    assert capsys.readouterr().out.endswith("  bot plays JH, which cancels the pick-up\n  You play JD\n")


def test_the_call_is_made_and_the_end_of_input_leaves(answer):
    view = position(hand="20 3-star", top="5-circle", rules="whot")
    assert answer("20 sq\n", view) == Action.play("20", "square", call=True)
    with pytest.raises(Left):
        answer("20\ns\n", view)  # both square and star begin so


@pytest.mark.parametrize("variant", PRESETS)
def test_a_person_can_finish_every_variant(variant, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(FIRST_OPTIONS))
    game = Game(Rules.preset(variant).changed(round_limit=2), 3, seed=variant)
    person = Person(variant, table_for(game.rules, 3), ["a", "b", "You"], 2)
    while not game.over:
        view = game.view(2)
        person.hear(view.new_events, view.scores)
        game.apply(person.choose(view) if game.seat == 2 else game.legal[0])
    person.see_result(game.places, game.scores)
    shown = capsys.readouterr().out
    assert f"{game.places[2]}. You" in shown
    assert all(re.fullmatch(r"\d+ cards?", taken) for taken in re.findall(r"  [ab] (?:draws|takes) (.*)", shown))


def test_a_seeded_game_repeats_and_stores_nothing(cli):
    words = ("play", "saver", "saver", "--variant", "Mau Mau", "--seat", 1, "--seed", 3)
    shown = cli(*words, input=FIRST_OPTIONS).stdout
    assert "saver#2 deals" in shown
    assert re.search(r"^\d\. You$", shown, re.MULTILINE)
    assert cli(*words, input=FIRST_OPTIONS).stdout == shown
    assert not cli.data.exists()


def test_a_bots_fault_loses_it_the_game_and_its_output_stays_hidden(cli):
    write_bot(cli.folder / "broken.py", "print('secret', view.hand)\nreturn 1 / 0")
    done = cli("play", "broken.py", "--variant", "basic", "--seed", 1, input=FIRST_OPTIONS)
    assert "ZeroDivisionError" in done.stdout
    assert "You win!" in done.stdout
    assert "secret" not in done.stdout + done.stderr


def test_bad_input_is_refused_before_the_deal(cli):
    write_bot(cli.folder / "dead.py", top="import absent")
    assert "No module named 'absent'" in cli("play", "dead.py", code=2).stderr
    assert "did you mean 'saver'" in cli("play", "sever", code=2).stderr
    assert "at most 7 bots" in cli("play", *["saver"] * 8, code=2).stderr
    assert "no seat 2" in cli("play", "saver", "--seat", 2, code=2).stderr


@pytest.mark.parametrize(
    ("places", "said"),
    [((1, 2, 3), "You win!"), ((1, 1, 3), "You share first"), ((2, 1, 2), "You lose."), ((1, 1, 1), "nobody wins")],
)
def test_the_result_is_a_win_only_if_the_ratings_count_one(places, said, capsys):
    Person("test", table_for(Rules(), 3), ["You", "a", "b"], 0).see_result(places, (0, 0, 0))
    assert said in capsys.readouterr().out
