"""Before, moves, after: each setting, and the awkward pairs.

A row is a position (rules, hands by seat, discard pile, stock), the moves made in it, and what must then hold.
"""

import pytest

from crazy8_sdk import Deal, Draw, Ending, NameSuit, Pass, Penalty, Play, Reshuffle, RoundEnd
from support.games import cards, dealt, make, short, staged


def card(name):
    return cards(name)[0]


def took(seat, names=""):
    return Penalty(seat, len(cards(names)), tuple(cards(names)))


def check(game, moves, after):
    make(game, moves)
    for name, expected in after.items():
        if name == "legal":
            assert " ".join(map(short, game.legal)) == expected
        elif name == "hands":
            held = [sorted(game.hand(seat)) for seat in range(game.players)]
            assert held == [sorted(cards(hand)) for hand in expected.split("|")]
        elif name == "events":
            assert list(game.history[-len(expected) :]) == expected
        elif name == "end":
            assert [event.end for event in game.history if isinstance(event, RoundEnd)] == [expected]
        else:
            assert getattr(game, name) == expected, name


def table(rows):
    return pytest.mark.parametrize(("game", "moves", "after"), rows.values(), ids=list(rows))


def row(game, moves="", **after):
    return game, moves, after


WILD_8H = "8H/C 8H/D 8H/H 8H/S"
THREE = "QC AC 2C 3C 4C | 2D 5H 6H | 2S 5S 6S"

MATCHING = {
    "suit or rank": row(staged("classic", "3C 9H KS | 4D", "9C", "5D"), legal="3C 9H"),
    "a wild names any suit": row(staged("classic", "8H KS | 4D", "9C", "5D"), legal=WILD_8H),
    "only the named suit or a wild follows": row(
        staged("classic", "8S KS | 4D 5S 8H", "9C"), "8S/D", suit="D", legal=f"4D {WILD_8H}"
    ),
    "twins are one action": row(staged("classic", "3C 3C KS | 4D", "9C", decks=2), legal="3C"),
    "no wilds": row(staged("classic", "8H 8C | 4D", "9C", wild=[]), legal="8C"),
    "two wild ranks": row(staged("classic", "JH 3D | 4D", "9C", wild=["8", "J"]), legal="JH/C JH/D JH/H JH/S"),
    "must match: off suit": row(staged("strict", "8H KS | 4D", "9C", "5D"), legal="draw"),
    "must match: on suit": row(staged("strict", "8H KS | 4D", "9H", "5D"), legal=WILD_8H),
    "must match: on a wild": row(staged("strict", "8C KS | 8H 4S", "9C", "5D"), "8C/D", legal=WILD_8H),
    "must match spares suitless wilds": row(
        staged("whot", "20 3-star 4-star | 4-circle", "7-cross", wild_must_match=True), "20/star", suit="star"
    ),
    "a last wild names no suit": row(staged("classic", "8H | 4D", "9C"), legal="8H"),
    "a lone wild cannot finish": row(staged("strict", "8C | 4D", "9C", "5D"), legal="draw"),
    "a lone wild and nothing to draw": row(staged("strict", "8C | 4D", "9C"), legal="pass"),
    "a lone wild stays barred after a draw": row(staged("strict", "8C | 4D", "9C", "5D 6D"), "draw", legal="draw"),
    "up_to frees a lone wild": row(
        staged("classic", "8H | 4D", "9C", "5D 6D", draw="up_to", finish_on_wild=False), "draw", legal=WILD_8H
    ),
    "last resort: suit in hand": row(staged("classic", "3C 9H | 4D", "9C", last_resort=9), legal="3C"),
    "last resort: a rank match does not bar it": row(
        staged("classic", "KC 9H | 4D", "9C", last_resort="K"), legal="KC 9H"
    ),
    "last resort: a wild of the suit bars it": row(
        staged("classic", "8H KH | 4D", "9H", last_resort="K"), legal=WILD_8H
    ),
    "last resort: drawn": row(
        staged("colours", "3-red 4-blue | 4-green", "9-red", "wild4 1-red"), "draw", legal="pass"
    ),
}

DRAWING = {
    "must play": row(staged("classic", "3C KS | 4D", "9C", "5D"), legal="3C"),
    "may draw": row(staged("classic", "3C KS | 4D", "9C", "5D", must_play=False), legal="3C draw"),
    "may pass with nothing to draw": row(staged("classic", "3C KS | 4D", "9C", must_play=False), legal="3C pass"),
    "until_playable: goes on": row(staged("classic", "KS | 4D", "9C", "5D 6C"), "draw", seat=0, legal="draw"),
    "until_playable: only the drawn card": row(
        staged("classic", "3C | 4D", "9C", "5D 6C 7C", must_play=False), "draw draw", legal="6C"
    ),
    "until_playable: runs dry": row(staged("classic", "KS | 4D", "9C", "5D"), "draw", legal="pass"),
    "one: no play and no pass": row(
        staged("classic", "KS | 4D", "9C", "6C 7C", draw="one"), "draw", seat=1, events=[Draw(0, card("6C"))]
    ),
    "one_then_play: forced": row(staged("quick", "KS | 4D", "9C", "6C 7C"), "draw", legal="6C"),
    "one_then_play: no fit": row(staged("quick", "KS | 4D", "9C", "6D 7C"), "draw", seat=0, legal="pass"),
    "one_then_play: free": row(staged("quick", "3C | 4D", "9C", "6C 7C", must_play=False), "draw", legal="6C pass"),
    "up_to: any card after a draw": row(staged("draw-three", "3C | 4D", "9C", "6C 7D"), "draw", legal="3C 6C draw"),
    "up_to: pass at the limit": row(
        staged("draw-three", "3C | 4D", "9C", "5D 6D 7D JD"), "draw draw draw", legal="3C pass"
    ),
    "up_to: own limit": row(staged("draw-three", "KS | 4D", "9C", "5D 6D", draw_limit=1), "draw", legal="pass"),
    "up_to: the count starts again": row(
        staged("draw-three", "KS | 4D", "9C", "5D 6D", draw_limit=1), "draw pass", seat=1, legal="draw"
    ),
    "up_to: must play": row(staged("classic", "KS | 4D", "9C", "6C 7D", draw="up_to"), "draw", legal="6C"),
    "reshuffle when needed": row(
        staged("classic", "KS | 4D", "2D 5H 9C"),
        "draw",
        events=[Reshuffle(), Draw(0, card("2D"))],
        discards=(card("9C"),),
        stock_cards=(card("5H"),),
    ),
    "no reshuffle before it is needed": row(
        staged("classic", "KS | 4D", "2D 9C", "6C"), "draw", stock_cards=(), discards=tuple(cards("2D 9C"))
    ),
    "book never reshuffles": row(staged("book", "KS | 4D", "2D 5H 9C"), legal="pass"),
}

ACTIONS = {
    "skip": row(staged("action", THREE, "9C", "7D"), "QC", seat=2),
    "skip with two": row(staged("action", "QC 3C | 4D", "9C"), "QC", seat=0),
    "reverse": row(staged("action", THREE, "9C", "7D"), "AC", seat=2, direction=-1),
    "skip after a reverse": row(staged("action", "AC 3C | 4D | 5D | QC 6D", "9C"), "AC QC", seat=1),
    "reverse with two": row(staged("action", "AC 3C | 4D", "9C"), "AC", seat=0),
    "reverse with two, off": row(staged("action", "AC 3C | 4D", "9C", reverse_skips_with_two=False), "AC", seat=1),
    "play again": row(staged("classic", THREE, "9C", play_again=3), "3C", seat=0),
    "others draw in the order of play": row(
        staged("action", "AC 4C | 5D | 3C 6D", "9C", "7H 9H", others_draw=3),
        "AC 3C",
        seat=1,
        events=[took(1, "7H"), took(0, "9H")],
    ),
    "others draw on a short stock": row(
        staged("book", THREE, "9C", "7H", others_draw=3), "3C", events=[took(1, "7H"), took(2)]
    ),
    "a pick-up costs the turn": row(
        staged("action", THREE, "9C", "7C 9H JH"), "2C take", seat=2, pick_up=0, move=2, events=[took(1, "7C 9H")]
    ),
    "only the same rank answers": row(staged("action", "2C KS | 2D 3C 8H", "9C", "7H"), "2C", legal="2D take"),
    "stacks add up": row(staged("action", THREE, "9C", "7H"), "2C 2D 2S", seat=0, pick_up=6, legal="take"),
    "another pick-up rank does not answer": row(staged("last-card", "2C KS KH | 5C 4D", "9C"), "2C", legal="take"),
    "no stacking": row(staged("action", THREE, "9C", "7H", stack_pick_ups=False), "2C", legal="take"),
    "a spent pick-up is a plain card": row(staged("action", THREE, "9C", "7H 9H"), "2C take", legal="2S"),
    "pick-up on a short stock": row(
        staged("action", THREE, "9C", "7H", empty_stock="pass"), "2C take", pick_up=0, events=[took(1, "7H")]
    ),
    "pick-up on an empty stock": row(
        staged("action", THREE, "9C", empty_stock="pass"), "2C take", seat=2, events=[took(1)]
    ),
    "pick-up across a reshuffle": row(
        staged("action", THREE, "9C", "7H"), "2C take", events=[Reshuffle(), took(1, "7H 9C")]
    ),
    "stacking ignores must-match": row(
        staged("strict", "8C KS | 8H 4D", "9C", pick_up={8: 2}), "8C/S", legal=f"{WILD_8H} take"
    ),
    "stacking obeys finish_on_wild": row(staged("strict", "8C KS | 8H", "9C", pick_up={8: 2}), "8C/S", legal="take"),
    "stacking obeys last_resort": row(staged("action", "2C KS | 2D 3C", "9C", last_resort=2), "2C", legal="take"),
    "the last card has no effect": row(
        staged("action", "2C | 4D", "9C", "7H 9H"), "2C", hands=" | 4D", pick_up=0, places=(1, 2)
    ),
}

CALLING = {
    "the calling form is first": row(staged("switch", "3C KS | 4D", "9C"), legal="3C! 3C"),
    "no call with more cards": row(staged("switch", "3C KS KH | 4D", "9C"), legal="3C"),
    "no call on the last card": row(staged("switch", "3C | 4D", "9C"), legal="3C"),
    "called": row(staged("switch", "3C KS | 4D", "9C", "7H"), "3C!", events=[Play(0, card("3C"), call=True)]),
    "missed": row(staged("basic", "3C KS | 4D", "9C", "7H 9H JH"), "3C", seat=1, move=1, events=[took(0, "7H 9H")]),
    "missed on a short stock": row(
        staged("basic", "3C KS | 4D", "9C", "7H", empty_stock="pass"), "3C", events=[took(0, "7H")]
    ),
    "missed on a pick-up": row(
        staged("switch", "2C KS | 4D", "9C", "7H 9H JH"), "2C take", events=[took(0, "7H"), took(1, "9H JH")]
    ),
    "missed on an others-draw": row(
        staged("basic", "3C KS | 4D", "9C", "7H 9H JH", others_draw=3), "3C", events=[took(0, "7H 9H"), took(1, "JH")]
    ),
    "due after a draw": row(staged("switch", "KS | 4D", "9C", "3C 7H"), "draw", legal="3C! 3C"),
}

PAIR, TRIO = "3H 4H | 5S 6S", "3H 2H | 5S 6S | 7D 9D"
STARTERS = {
    "dealt singly, and seat 0 leads": row(dealt("classic", TRIO, "KC 10C"), "draw", hands="3H 2H 10C | 5S 6S | 7D 9D"),
    "wild: redrawn": row(
        dealt("classic", PAIR, "8C KD"),
        events=[Deal(1, (2, 2), (tuple(cards("3H 4H")), tuple(cards("5S 6S"))), card("KD"), (card("8C"),))],
    ),
    "wild: the dealer names": row(dealt("basic", TRIO, "8C"), seat=2, suit=None, legal="/C /D /H /S"),
    "wild: named": row(
        dealt("basic", TRIO, "8C"), "/H", seat=0, move=1, events=[NameSuit(2, "H")], legal="2H! 2H 3H! 3H draw"
    ),
    "wild and an action: redrawn": row(dealt("basic", PAIR, "8C KD", skip=8, action_starter="ignore"), top=card("KD")),
    "skip": row(dealt("action", TRIO, "QC"), seat=1, move=0),
    "reverse": row(dealt("action", TRIO, "AC"), seat=1, direction=-1),
    "reverse with two": row(dealt("action", PAIR, "AC"), seat=1),
    "reverse with two, off": row(dealt("action", PAIR, "AC", reverse_skips_with_two=False), seat=0),
    "pick-up": row(dealt("action", TRIO, "2C"), seat=0, pick_up=2, legal="2H take"),
    "play again": row(dealt("classic", TRIO, "KC", play_again="K"), seat=2),
    "others draw": row(
        dealt("classic", TRIO, "KC JC QC", others_draw="K"), seat=0, events=[took(0, "JC"), took(1, "QC")]
    ),
    "ignored": row(dealt("action", TRIO, "2C", action_starter="ignore"), seat=0, pick_up=0),
    "redrawn": row(dealt("action", TRIO, "2C QC KD", action_starter="redraw"), seat=0, top=card("KD")),
}

ENDINGS = {
    "places by points": row(staged("classic", "3C | KS | 4D 6D | 8H", "9C"), "3C", places=(1, 2, 2, 4), end=Ending.OUT),
    "out beats a hand worth nothing": row(staged("colours", "3-red | 0-blue", "9-red"), "3-red", places=(1, 2)),
    "blocked": row(staged("book", "KS | 4D | 4H", "9C"), "pass pass pass", places=(3, 1, 1), end=Ending.BLOCKED),
    "not blocked before everyone passes": row(staged("book", "KS | 4D | 4H", "9C"), "pass pass", over=False),
    "a play breaks the run": row(staged("book", "KS | 4C 5D", "9C"), "pass 4C pass", over=False),
    "a pass after the last draw counts": row(
        staged("book", "KS | 4D", "9C", "5D"), "draw pass pass", events=[Pass(1), RoundEnd(Ending.BLOCKED, (15, 4))]
    ),
    "a pass with cards to draw does not": row(
        staged("quick", "KS | 4D", "9C", "5D 6D"), "draw pass draw pass", over=False
    ),
    "move limit": row(staged("classic", "3C KS | 4D", "9C", move_limit=1), "3C", places=(2, 1), end=Ending.MOVE_LIMIT),
    "move limit: penalties are paid": row(
        staged("switch", "3C 4S | 5D", "9C", "KH", move_limit=1), "3C", events=[RoundEnd(Ending.MOVE_LIMIT, (14, 5))]
    ),
    "move limit: a pick-up lapses": row(
        staged("action", "2C KS | 4D", "9C", "7H 9H", move_limit=1), "2C", hands="KS | 4D", pick_up=0
    ),
    "out comes before the limit": row(staged("classic", "3C | 4D", "9C", move_limit=1), "3C", end=Ending.OUT),
    "blocked comes before the limit": row(
        staged("book", "KS | 4D", "9C", move_limit=2), "pass pass", end=Ending.BLOCKED
    ),
}

SCORING = {
    "the winner collects": row(staged("points", "3C | KS | 8H", "9C"), "3C", scores=(60, 0, 0), round=1, over=False),
    "joint winners split the rest": row(staged("points", "4S | 4D | 7H", "9C"), "pass pass pass", scores=(3, 3, 0)),
    "target: 50 a player": row(staged("points", "3C | KS", "9C", scores=(90, 95)), "3C", places=(1, 2)),
    "short of the target": row(staged("points", "3C | KS", "9C", scores=(89, 95)), "3C", over=False),
    "own target": row(staged("points", "3C | KS", "9C", target=10), "3C", over=True),
    "penalties": row(
        staged("penalties", "3C | KS | 4D", "9C", scores=(20, 140, 0)), "3C", scores=(20, 150, 4), places=(2, 3, 1)
    ),
    "round limit": row(staged("penalties", "3C | KS", "9C", scores=(20, 10), round_limit=1), "3C", places=(1, 1)),
}

COUNTDOWN = {
    "your number is wild": row(staged("countdown", "5H 8D KS | 4D", "9C", scores=(5, 8)), legal="5H/C 5H/D 5H/H 5H/S"),
    "one is the ace": row(staged("countdown", "AH KS | 4D", "9C", scores=(1, 8)), "AH/S", suit="S"),
    "another's wild cannot be followed by rank": row(
        staged("countdown", "5H KS | 5D 4S", "9C", scores=(5, 8)), "5H/S", legal="4S"
    ),
    "a wild that is an action card does both": row(
        staged("countdown", "2H KS | 2D 4S", "9C", scores=(2, 8), pick_up={2: 2}),
        "2H/S",
        suit="S",
        pick_up=2,
        legal="2D take",
    ),
    "a wild that skips": row(
        staged("countdown", "5H KS | 4D | 4S", "9C", scores=(5, 8, 8), skip=5), "5H/S", seat=2, legal="4S"
    ),
    "wild for its holder costs 50": row(
        staged("countdown", "3C | 5D | 5H", "9C", scores=(8, 5, 8), round_limit=1),
        "3C",
        events=[RoundEnd(Ending.OUT, (0, 50, 5))],
    ),
    "the winner is dealt one fewer": row(
        staged("countdown", "3C | 4D", "9C", scores=(5, 8), hand_size=2), "3C", scores=(4, 8), counts=(4, 8), seat=1
    ),
    "joint winners": row(staged("countdown", "4S | 4D | 7H", "9C"), "pass pass pass", scores=(7, 7, 8)),
    "first to nought": row(staged("countdown", "3C | 4D | 4H", "9C", scores=(1, 7, 3)), "3C", places=(1, 3, 2)),
    "any starter stays, as a plain card": row(
        dealt("countdown", "AH 2H 3H 4H 5H 6H 7H 9H | AS 2S 3S 4S 5S 6S 7S 9S", "8C", skip=8),
        top=card("8C"),
        suit="C",
        seat=0,
    ),
}


SINGLE_CARDS = {
    "a card has an action that its rank lacks": row(
        staged("classic", "QS 3C | 4D", "9S", "5D", pick_up={"QS": 5}), "QS", pick_up=5
    ),
    "the rest of its rank are plain": row(
        staged("classic", "QH 3C | 4H", "9H", "5D", pick_up={"QS": 5}), "QH", pick_up=0, legal="4H"
    ),
    "and do not stack": row(staged("classic", "QS 3C | QH 4D", "9S", "5D", pick_up={"QS": 5}), "QS", legal="take"),
    "its own action replaces its rank's": row(
        staged("action", "QS 3C | 4D | 5H", "9S", "5D", reverse=["QS"]), "QS", seat=2, direction=-1, pick_up=0
    ),
    "its own count replaces its rank's": row(
        staged("action", "2S 3C | 2H 4D", "9S", "5D", pick_up={"2": 2, "2S": 7}), "2S 2H", pick_up=9
    ),
    "it acts as the starter": row(dealt("classic", "3C | 4D", "QS", pick_up={"QS": 5}), pick_up=5, legal="take"),
    "it is redrawn, but not its rank": row(
        dealt("classic", "3C | 4D", "QS QH", skip=["QS"], action_starter="redraw"), top=card("QH")
    ),
    "in a deck with long names": row(
        staged("colours", "7-red 1-blue | 2-red | 3-red", "9-red", skip=["7-RED"]), "7-red!", seat=2
    ),
}

LADDER = {"2": 2, "3": 3, "4": 3, "5": 5}
ANSWERS = {
    "same_rank": row(staged("classic", "3C KC | 2C 3D 4D 5D", "9C", pick_up=LADDER), "3C", legal="3D take"),
    "any": row(
        staged("classic", "3C KC | 2D 3D 4D 5D 8C", "9C", pick_up=LADDER, stack_with="any"),
        "3C",
        legal="2D 3D 4D 5D take",
    ),
    "not_lower looks at the top card and not the sum": row(
        staged("classic", "3C 2H 4H 5H | 3D KD", "9C", pick_up=LADDER, stack_with="not_lower"),
        "3C 3D",
        legal="4H 5H take",
        pick_up=6,
    ),
    "nothing stacks without stacking": row(
        staged("classic", "3C KC | 3D 5D", "9C", pick_up=LADDER, stack_with="any", stack_pick_ups=False),
        "3C",
        legal="take",
    ),
    "a wild that stacks names a suit": row(
        staged("pesten", "2C KC QC | joker 4D 5D", "9C"), "2C joker/H", pick_up=7, suit="H", seat=0
    ),
    "a last resort is still one": row(
        staged("colours-stack", "draw2-red 1-red 2-red | wild4 5-red draw2-blue", "9-red"),
        "draw2-red",
        legal="draw2-blue take",
    ),
    "a cancel goes on any card, and ends the turn": row(
        staged("switch-jacks", "2C 5H 6C | JH 4D 5D", "9C", "7D"),
        "2C JH",
        pick_up=0,
        seat=0,
        legal="5H! 5H",
        hands="5H 6C | 4D 5D",
    ),
    "it needs no stacking": row(
        staged("action", "2C 5H | 7H 2D", "9C", cancel_pick_up="7", stack_pick_ups=False), "2C", legal="7H take"
    ),
    "it has no action that time": row(
        staged("action", "2C 5H | AH 4D | 5S", "9C", cancel_pick_up="A"), "2C AH", direction=1, seat=2
    ),
    "otherwise it is an ordinary card": row(
        staged("action", "AC AH 5D | 4D | 5S", "9C", cancel_pick_up="A"), "AC", direction=-1, seat=2
    ),
    "which has to fit": row(staged("action", "AH 5C | 4D", "9C", cancel_pick_up="A"), legal="5C"),
    "a wild that cancels names a suit": row(
        staged("action", "2C 5H | 8H 4D", "9C", cancel_pick_up="8"), "2C", legal=f"{WILD_8H} take"
    ),
    "a last card cancels only if it may finish": row(
        staged("action", "2C 5H | AH", "9C", cancel_pick_up="A", finish_on_action=False), "2C", legal="take"
    ),
    "or stacks": row(staged("action", "2C 5H | 2H", "9C", finish_on_action=False), "2C", legal="take"),
}

FINISHING = {
    "not on an action": row(staged("action", "QC | 4D", "9C", "5D", finish_on_action=False), legal="draw"),
    "until there is another card": row(
        staged("action", "QC | 4D", "9C", "5D", finish_on_action=False, draw="up_to"), "draw", legal="QC"
    ),
    "a plain wild may": row(staged("action", "8H | 4D", "9C", finish_on_action=False), "8H", places=(1, 2)),
    "a card that only cancels may": row(staged("switch-jacks", "JH | 4D", "9H"), "JH", places=(1, 2)),
}

JOKERS = {
    "a joker is wild": row(
        staged("classic", "joker KS | 4D", "9C", jokers=1, wild="joker", wild_must_match=True),
        legal="joker/C joker/D joker/H joker/S",
    ),
    "and costs as one": row(
        staged("classic", "9H | joker", "9C", jokers=1, wild="joker"), "9H", events=[RoundEnd(Ending.OUT, (0, 50))]
    ),
    "in the short deck too": row(
        staged("mau-mau", "9H | joker", "9C", jokers=1, wild="joker"), "9H", events=[RoundEnd(Ending.OUT, (0, 20))]
    ),
}

WILD_ON_WILD = {
    "is barred": row(staged("classic", "8H KS | 8D 4D 5C", "9C", wild_on_wild=False), "8H/D", legal="4D"),
    "until a plain card is on top": row(
        staged("classic", "8H 8S KS | 4D 5C", "9C", wild_on_wild=False), "8H/D 4D 8S/C", suit="C"
    ),
    "on a wild starter too": row(
        dealt("basic", "8H 3C 4S | 4D 5D 6D", "8C", wild_on_wild=False), "/C", legal="3C draw"
    ),
    "and as an answer to a pick-up": row(
        staged("pesten", "joker 3C 4C | joker 2D 5D", "9C", wild_on_wild=False), "joker/C", legal="2D take"
    ),
    "in countdown the rank may be plain on top": row(
        staged("countdown", "7C 3S | 7D 5H", "9C", scores=(8, 7), wild_on_wild=False), "7C 7D/S", suit="S"
    ),
}


def several(rules, hands, pile, stock="", **settings):
    return staged(rules, hands, pile, stock, multiples=True, **settings)


MULTIPLES = {
    "more needs a card to follow": row(several("classic", "3C 3H 5C | 4D", "9C"), legal="3C+ 3C 5C"),
    "which must then be played": row(
        several("draw-three", "3C 3H 3S 5C 8D | 4D", "9C", "5D"), "3C+", legal="3H+ 3H 3S+ 3S", seat=0
    ),
    "the last sets the suit": row(
        several("classic", "3C 3H 3S | 4H", "9C"),
        "3C+ 3H",
        legal="4H",
        move=2,
        events=[Play(0, card("3C"), more=True), Play(0, card("3H"))],
    ),
    "never with a wild": row(several("classic", "8H 8S | 4D", "9C"), legal=f"{WILD_8H} 8S/C 8S/D 8S/H 8S/S"),
    "a twin may follow": row(several("classic", "3C 3C | 4D", "9C", decks=2), "3C+ 3C", places=(1, 2)),
    "only the same kind of action": row(several("classic", "QS QH 4D | 4H", "9S", pick_up={"QS": 5}), legal="QS"),
    "pick-ups add up": row(
        several("action", "2C 2H 5D | 4D", "9C", stack_pick_ups=False), "2C+ 2H", pick_up=4, seat=1, legal="take"
    ),
    "there is no taking in between": row(several("action", "2C 2H 5D | 4D", "9C"), "2C+", legal="2H", pick_up=2),
    "a lower one may follow": row(
        several("action", "2C 2H 5D | 4D", "9C", pick_up={"2": 2, "2C": 5}, stack_with="not_lower"),
        "2C+ 2H",
        pick_up=7,
    ),
    "a card that stacks may have more": row(
        staged("switch-jacks", "2C 5H 6H | JC JS 4D 5D", "9C"), "2C JC+ JS", pick_up=12, seat=0
    ),
    "one that cancels may not": row(staged("switch-jacks", "2C 5H 6H | JD JH 4D", "9C"), "2C", legal="JD JH take"),
    "unless it cancels nothing": row(staged("switch-jacks", "JD JH JS 4C | 4D", "9D"), "JD+", legal="JH"),
    "each skip skips one more": row(several("action", "QC QH 5D | 4D | 4H | 4S", "9C"), "QC+ QH", seat=3),
    "at most all the others": row(several("action", "QC QH QS 5D | 4D | 4H", "9C"), "QC+ QH+ QS", seat=0),
    "skips do not carry over": row(several("action", "QC QH 5D | 4D | 4H | QS 4S", "9C"), "QC+ QH QS", seat=1),
    "each reverse turns": row(several("action", "AC AH 5D | 4D | 4H", "9C"), "AC+ AH", direction=1, seat=1),
    "between two they give one more turn": row(several("action", "AC AH 5H | 4D", "9C"), "AC+ AH", legal="5H"),
    "as do plays again": row(several("classic", "KC KH 5H 6H | 4D", "9C", play_again="K"), "KC+ KH 5H", seat=1),
    "others draw for each": row(
        several("classic", "KC KH 5H | 4D", "9C", "2S 3S", others_draw="K"),
        "KC+ KH",
        events=[took(1, "2S"), Play(0, card("KH")), took(1, "3S")],
    ),
    "a card just drawn may have more": row(several("quick", "3H 5D | 4D", "9C", "3C"), "draw 3C+", legal="3H"),
    "a last resort may follow": row(several("classic", "3H 3S 5H | 4D", "3C", last_resort="3"), "3H+", legal="3S"),
    "the call is as ever": row(several("classic", "3C 3H | 4D", "9C", last_card_penalty=1), legal="3C+! 3C! 3C+ 3C"),
    "and is paid in mid-turn": row(
        several("classic", "3C 3H | 4D", "9C", "3S", last_card_penalty=1),
        "3C+",
        legal="3H+! 3H! 3H+ 3H 3S+! 3S! 3S+ 3S",
    ),
    "no more before an action that cannot finish": row(
        several("action", "QC QH QS | 4D", "9C", finish_on_action=False), "QC+", legal="QH QS"
    ),
    "going out drops the sum": row(several("action", "2C 2H | 4D", "9C", "5D"), "2C+ 2H", hands=" | 4D", pick_up=0),
    "the move limit may fall within a turn": row(
        several("classic", "3C 3H | 2D", "9C", move_limit=1), "3C+", end=Ending.MOVE_LIMIT, places=(2, 1)
    ),
    "in countdown a rank that is wild for others": row(
        staged("countdown-action", "7C 7H 5D | 4D", "9C", scores=(8, 7)), legal="7C+ 7C"
    ),
}


@table(SINGLE_CARDS)
def test_actions_on_single_cards(game, moves, after):
    check(game.copy(), moves, after)


@table(ANSWERS)
def test_answering_a_pick_up(game, moves, after):
    check(game.copy(), moves, after)


@table(FINISHING)
def test_finishing(game, moves, after):
    check(game.copy(), moves, after)


@table(JOKERS)
def test_jokers(game, moves, after):
    check(game.copy(), moves, after)


@table(WILD_ON_WILD)
def test_wild_on_wild(game, moves, after):
    check(game.copy(), moves, after)


@table(MULTIPLES)
def test_multiples(game, moves, after):
    check(game.copy(), moves, after)


@table(MATCHING)
def test_matching(game, moves, after):
    check(game.copy(), moves, after)


@table(DRAWING)
def test_drawing(game, moves, after):
    check(game.copy(), moves, after)


@table(ACTIONS)
def test_action_cards(game, moves, after):
    check(game.copy(), moves, after)


@table(CALLING)
def test_calling_last_card(game, moves, after):
    check(game.copy(), moves, after)


@table(STARTERS)
def test_starters(game, moves, after):
    check(game.copy(), moves, after)


@table(ENDINGS)
def test_endings(game, moves, after):
    check(game.copy(), moves, after)


@table(SCORING)
def test_scoring(game, moves, after):
    check(game.copy(), moves, after)


@table(COUNTDOWN)
def test_countdown(game, moves, after):
    check(game.copy(), moves, after)
