"""A variant in plain words, generated from its settings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from crazy8_sdk.game.cards import DECKS, Card
from crazy8_sdk.game.rules import ACTION_SETTINGS, Rules

_DECKS = {
    "standard": "the standard 52-card deck",
    "short": "the 32-card deck (7 to ace)",
    "whot": "the 54-card Whot deck (circles, triangles, crosses, squares, stars and five 20s)",
    "colours": "the 108-card colour deck (0 to 9, skip, reverse and draw2 in four colours; wild and wild4)",
}
_RANK_NAMES = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


def describe(rules: Rules) -> list[str]:
    """The whole variant, a sentence at a time, in the order that a player meets the rules."""
    parts = (_dealing, _playing, _drawing, _actions, _ending, _scoring)
    return [sentence for part in parts for sentence in part(rules)]


def summary(rules: Rules) -> str:
    """One line on how the variant differs from `classic`."""
    return "; ".join(_differences(rules)) or "eights are wild; draw until you can play; one round"


def _one_of(ranks: Iterable[str]) -> str:
    """A card of these ranks, with its article: "an ace or 8"."""
    *others, last = (_RANK_NAMES.get(rank, f'"{rank}"' if rank[0].isalpha() else rank) for rank in ranks)
    listed = f"{', '.join(others)} or {last}" if others else last
    return f"{'an' if listed.startswith(('a', '8', '11')) else 'a'} {listed}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _has_wilds(rules: Rules) -> bool:
    return bool(rules.wild) or rules.scoring == "countdown"


def _has_actions(rules: Rules) -> bool:
    return any(getattr(rules, setting) for setting in ACTION_SETTINGS)


def _dealing(rules: Rules) -> Iterator[str]:
    if rules.decks == "auto" and rules.deck != "colours":
        yield f"The game uses {_DECKS[rules.deck]}, doubled for six or more players."
    else:
        copies = "" if rules.decks in ("auto", 1) else f"{rules.decks} copies of "
        yield f"The game uses {copies}{_DECKS[rules.deck]}."
    if rules.scoring == "countdown":
        yield "Every player has a number, at first 8, and is dealt that many cards."
    elif rules.hand_size == "auto":
        yield "Two players are dealt 7 cards each; at a larger table, 5 each."
    else:
        yield f"Each player is dealt {_count(rules.hand_size, 'card')}."
    yield "The next card is turned up as the starter, and the player on the dealer's left leads."
    yield from _starters(rules)


def _starters(rules: Rules) -> Iterator[str]:
    if rules.scoring == "countdown":
        yield "The starter always counts as a plain card."
        return
    acting = {rank for setting in ACTION_SETTINGS for rank in getattr(rules, setting)}
    if rules.wild and rules.wild_starter == "redraw":
        yield "A wild starter is shuffled back and another is turned up."
    elif rules.wild:
        if set(rules.wild) - acting:
            yield "If the starter is wild, the dealer names the suit to follow."
        if acting & set(rules.wild):
            yield "A starter that is both wild and an action card is shuffled back and another is turned up."
    if acting - set(rules.wild):
        yield {
            "apply": "An action card as starter acts as if the dealer had played it.",
            "ignore": "An action card as starter has no effect.",
            "redraw": "An action card as starter is shuffled back and another is turned up.",
        }[rules.action_starter]


def _playing(rules: Rules) -> Iterator[str]:
    yield "On your turn, play a card that has the suit to follow or the rank of the top card."
    if rules.scoring == "countdown":
        yield "The rank of your own number is wild in your hand (1 is the ace)."
        yield "A card played as a wild cannot be followed by its rank, unless that rank is wild for you too."
    elif rules.wild:
        yield f"{_one_of(rules.wild).capitalize()} is wild."
    else:
        yield "No card is wild."
    if _has_wilds(rules):
        yield from _wilds(rules)
    if rules.last_resort:
        suited = any(card.suit and card.rank in rules.last_resort for card in DECKS[rules.deck].cards)
        aside = ", such cards aside" if suited else ""
        yield f"You may play {_one_of(rules.last_resort)} only if you hold no card of the suit to follow{aside}."


def _wilds(rules: Rules) -> Iterator[str]:
    if rules.wild_must_match:
        suitless = any(card.suit is None for card in DECKS[rules.deck].cards)
        exception = ", unless it has no suit" if suitless else ""
        yield f"A wild card must match like any other{exception}, and whoever plays it names the suit to follow."
    else:
        yield "A wild card need not match, and whoever plays it names the suit to follow."
    if not rules.finish_on_wild:
        yield "A wild card cannot be played as your last card."


def _drawing(rules: Rules) -> Iterator[str]:
    yield "If you can play, you must." if rules.must_play else "You may draw even when you could play."
    after_one = "you must play it if it fits, and else pass" if rules.must_play else "play it if it fits, or pass"
    most = _count(rules.draw_limit, "card")
    stopping = "you must play as soon as you can" if rules.must_play else "after each you may play any card that fits"
    yield {
        "until_playable": "You draw one card at a time until one fits, and must play that card.",
        "one": "You draw one card, and that ends your turn.",
        "one_then_play": f"You draw one card; {after_one}.",
        "up_to": f"You draw up to {most}, one at a time; {stopping}, and you pass when you can draw no more.",
    }[rules.draw]
    if rules.empty_stock == "reshuffle":
        yield "When the stock runs out, the discards below the top card are shuffled to make a new one."
    else:
        yield "The stock is never refilled; once it is empty, you pass instead of drawing."


def _actions(rules: Rules) -> Iterator[str]:
    with_two = "gives you another turn" if rules.reverse_skips_with_two else "does nothing"
    effects = [
        (rules.skip, "makes the next player lose a turn"),
        (rules.reverse, f"reverses the direction of play; between two players it {with_two}"),
        (rules.play_again, "gives you another turn"),
        (rules.others_draw, "makes every other player draw one card"),
    ]
    for rank, count in rules.pick_up.items():
        effects.append(((rank,), f"makes the next player pick up {_count(count, 'card')} and lose the turn"))
    for ranks, effect in effects:
        if ranks:
            yield f"{_one_of(ranks).capitalize()} {effect}."
    if rules.pick_up and rules.stack_pick_ups:
        yield "Instead of picking up, you may play a card of the same rank, which passes the sum on; no other will do."
    elif rules.pick_up:
        yield "A pick-up cannot be passed on."
    if rules.last_card_penalty:
        penalty = _count(rules.last_card_penalty, "card")
        yield f'When a play leaves you one card, call "last card" or draw {penalty}.'


def _ending(rules: Rules) -> Iterator[str]:
    effect = ", and that card has no effect" if _has_actions(rules) else ""
    yield f"The first to play their last card wins the round{effect}."
    yield (
        f"If everyone passes with nothing to draw, or the round reaches {_count(rules.move_limit, 'move')}, "
        f"the fewest points in hand win it."
    )
    yield f"Left in hand, {_costs(rules)}."


def _costs(rules: Rules) -> str:
    if rules.deck == "whot":
        return "a card costs its face value, and a star double"
    if rules.deck == "colours":
        return "a skip, reverse or draw2 costs 20, any other card 50 if it is wild, and the rest their face value"
    deck, countdown = DECKS[rules.deck], rules.scoring == "countdown"
    ranks_by_cost: dict[int, list[str]] = {}
    for rank in _RANK_NAMES:
        if countdown or rank not in rules.wild:
            ranks_by_cost.setdefault(deck.points(Card(rank, None), wild=False), []).append(rank)
    costs = [(_one_of(ranks), cost) for cost, ranks in sorted(ranks_by_cost.items(), reverse=True)]
    if _has_wilds(rules):
        wild = "a card that is wild for you" if countdown else "a wild card"
        costs.insert(0, (wild, deck.points(deck.cards[0], wild=True)))
    (first, most), *others = costs
    listed = [f"{first} costs {most}", *(f"{cards} {cost}" for cards, cost in others)]
    return f"{', '.join(listed)}, and any other its face value"


def _scoring(rules: Rules) -> Iterator[str]:
    target = "50 points times the number of players" if rules.target == "auto" else _count(rules.target, "point")
    if rules.scoring == "single_round":
        yield "One round is the game: its winner is first, and the rest follow by fewest points in hand."
        return
    if rules.scoring == "winner_collects":
        yield "The winner of a round scores the points left in the other hands."
        yield f"The game ends when someone reaches {target}, and the highest total wins."
    elif rules.scoring == "penalties":
        yield "After each round, every player adds the points left in their own hand to their total."
        yield f"The game ends when someone reaches {target}, and the lowest total wins."
    else:
        yield "Winning a round takes 1 off your number, and then everyone is dealt again."
        yield "The first to reach 0 wins the game."
    yield f"After {_count(rules.round_limit, 'round')} the game ends as it stands."


def _differences(rules: Rules) -> Iterator[str]:
    """The most telling first, because a narrow column cuts the line short."""
    classic, countdown = Rules(), rules.scoring == "countdown"
    target = "50 a player" if rules.target == "auto" else rules.target
    scoring = {
        "winner_collects": f"winners collect points to {target}",
        "penalties": f"penalty points to {target}",
        "countdown": "count down from 8, your number is wild",
    }
    drawing = {"one": "draw one", "one_then_play": "draw one, then play it", "up_to": f"draw up to {rules.draw_limit}"}
    starters = {"ignore": "action starters ignored", "redraw": "action starters redrawn"}
    phrases = {
        "deck": f"{rules.deck} deck",
        "scoring": scoring.get(rules.scoring),
        # A card's own name can go without saying what it does.
        "wild": None
        if countdown or rules.wild == ("wild", "wild4")
        else f"{'/'.join(rules.wild) or 'nothing'} is wild",
        "skip": None if rules.skip == ("skip",) else f"{'/'.join(rules.skip)} skips",
        "reverse": None if rules.reverse == ("reverse",) else f"{'/'.join(rules.reverse)} reverses",
        "play_again": f"{'/'.join(rules.play_again)} plays again",
        "others_draw": f"{'/'.join(rules.others_draw)} makes others draw",
        "pick_up": ", ".join(f"{rank} picks up {count}" for rank, count in rules.pick_up.items()),
        "stack_pick_ups": "no stacking" if rules.pick_up else None,
        "draw": drawing.get(rules.draw),
        "must_play": "may always draw",
        "empty_stock": "no reshuffle",
        "wild_must_match": "wilds must match",
        "finish_on_wild": "no finishing on a wild",
        "last_resort": f"{'/'.join(rules.last_resort)} as a last resort",
        "last_card_penalty": f"call last card or draw {rules.last_card_penalty}",
        "hand_size": None if countdown else f"hands of {rules.hand_size}",
        "decks": None if rules.decks == "auto" else _count(rules.decks, "deck"),
        "wild_starter": None if countdown else "dealer names a wild starter's suit",
        "action_starter": None if countdown else starters.get(rules.action_starter),
        "reverse_skips_with_two": "reverse does nothing with two" if rules.reverse else None,
        "move_limit": f"at most {_count(rules.move_limit, 'move')} a round",
        "round_limit": None if rules.scoring == "single_round" else f"at most {_count(rules.round_limit, 'round')}",
    }
    for name, phrase in phrases.items():
        if phrase and getattr(rules, name) != getattr(classic, name):
            yield phrase
