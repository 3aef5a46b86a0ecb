"""A variant in plain words, generated from its settings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from crazy8_sdk.game.cards import JOKER, Card
from crazy8_sdk.game.rules import ACTION_SETTINGS, SETTINGS, Rules, deck_of
from crazy8_sdk.game.scoring import SCORINGS
from crazy8_sdk.game.settings import Topic, Words

_DECKS = {
    "standard": "the standard 52-card deck",
    "short": "the 32-card deck (7 to ace)",
    "whot": "the 54-card Whot deck (circles, triangles, crosses, squares, stars and five 20s)",
    "colours": "the 108-card colour deck (0 to 9, skip, reverse and draw2 in four colours; wild and wild4)",
}
_RANK_NAMES = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}
_SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
_STACKING = {
    "same_rank": "a card of the same rank",
    "any": "any pick-up card",
    "not_lower": "a pick-up card that counts at least as many as the top card",
}
# The order of a summary, because a narrow column cuts the line short. Any other settings follow.
_MOST_TELLING = (
    "deck jokers scoring wild skip reverse play_again others_draw pick_up cancel_pick_up stack_pick_ups stack_with "
    "multiples draw must_play empty_stock wild_must_match finish_on_wild finish_on_action last_resort "
    "last_card_penalty hand_size decks"
)


def describe(rules: Rules) -> list[str]:
    """The whole variant, a sentence at a time, in the order that a player meets the rules."""
    parts: dict[Topic, Callable[[Rules], Iterator[str]]] = {
        "dealing": _dealing,
        "playing": _playing,
        "drawing": _drawing,
        "actions": _actions,
        "ending": _ending,
        "scoring": _scoring,
    }
    return [sentence for topic, part in parts.items() for sentence in (*part(rules), *_declared(rules, topic))]


def summary(rules: Rules) -> str:
    """One line on how the variant differs from `classic`."""
    return "; ".join(filter(None, _differences(rules))) or "eights are wild; draw until you can play; one round"


def _changed(rules: Rules) -> list[str]:
    """The settings that differ from `classic`, to some effect."""
    ignored = SCORINGS[rules.scoring].ignores
    return [name for name in SETTINGS if getattr(rules, name) != SETTINGS[name].default and name not in ignored]


def _declared(rules: Rules, topic: Topic) -> Iterator[str]:
    for name in _changed(rules):
        if sentence := _filled(SETTINGS[name].sentences.get(topic, ""), name, rules, _one_of):
            yield sentence[0].upper() + sentence[1:]


def _filled(words: Words, name: str, rules: Rules, listed: Callable[[Iterable[str]], str]) -> str:
    text = words if isinstance(words, str) else words.get(getattr(rules, name), "")
    ranks = {key: listed(value) if value else "nothing" for key, value in vars(rules).items() if type(value) is tuple}
    return text.format_map(vars(rules) | ranks)


def _one_of(ranks: Iterable[str]) -> str:
    """A card of these ranks or names, with its article: "an ace, 8 or queen of spades"."""
    *others, last = map(_spoken, ranks)
    listed = f"{', '.join(others)} or {last}" if others else last
    return f"{'an' if listed.startswith(('a', '8', '11')) else 'a'} {listed}"


def _spoken(name: str) -> str:
    if name[-1] in _SUIT_NAMES:
        return f"{_spoken(name[:-1])} of {_SUIT_NAMES[name[-1]]}"
    return _RANK_NAMES.get(name, f'"{name}"' if name[0].isalpha() and name != JOKER.rank else name)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _has_wilds(rules: Rules) -> bool:
    return bool(rules.wild) or SCORINGS[rules.scoring].score_sets_hand


def _has_actions(rules: Rules) -> bool:
    return any(getattr(rules, setting) for setting in ACTION_SETTINGS)


def _dealing(rules: Rules) -> Iterator[str]:
    deck = _DECKS[rules.deck] + (f" with {_count(rules.jokers, 'joker')}" if rules.jokers else "")
    if rules.decks == "auto" and rules.deck != "colours":
        yield f"The game uses {deck}, doubled for six or more players."
    else:
        copies = "" if rules.decks in ("auto", 1) else f"{rules.decks} copies of "
        yield f"The game uses {copies}{deck}."
    if (scoring := SCORINGS[rules.scoring]).score_sets_hand:
        yield f"Every player has a number, at first {scoring.first_score}, and is dealt that many cards."
    elif rules.hand_size == "auto":
        yield "Two players are dealt 7 cards each; at a larger table, 5 each."
    else:
        yield f"Each player is dealt {_count(rules.hand_size, 'card')}."
    yield "The next card is turned up as the starter, and the player on the dealer's left leads."
    yield from _starters(rules)


def _starters(rules: Rules) -> Iterator[str]:
    if SCORINGS[rules.scoring].plain_starter:
        yield "The starter always counts as a plain card."
        return
    cards = deck_of(rules).cards
    acting, wild = set(filter(rules.action_of, cards)), {card for card in cards if card.rank in rules.wild}
    if rules.wild and rules.wild_starter == "redraw":
        yield "A wild starter is shuffled back and another is turned up."
    elif rules.wild:
        if wild - acting:
            yield "If the starter is wild, the dealer names the suit to follow."
        if acting & wild:
            yield "A starter that is both wild and an action card is shuffled back and another is turned up."
    if acting - wild:
        yield {
            "apply": "An action card as starter acts as if the dealer had played it.",
            "ignore": "An action card as starter has no effect.",
            "redraw": "An action card as starter is shuffled back and another is turned up.",
        }[rules.action_starter]


def _playing(rules: Rules) -> Iterator[str]:
    yield "On your turn, play a card that has the suit to follow or the rank of the top card."
    if SCORINGS[rules.scoring].score_sets_hand:
        yield "The rank of your own number is wild in your hand (1 is the ace)."
        yield "A card played as a wild cannot be followed by its rank, unless that rank is wild for you too."
    elif rules.wild:
        yield f"{_one_of(rules.wild).capitalize()} is wild."
    else:
        yield "No card is wild."
    if _has_wilds(rules):
        yield from _wilds(rules)
    if rules.last_resort:
        suited = any(card.suit and card.rank in rules.last_resort for card in deck_of(rules).cards)
        aside = ", such cards aside" if suited else ""
        yield f"You may play {_one_of(rules.last_resort)} only if you hold no card of the suit to follow{aside}."


def _wilds(rules: Rules) -> Iterator[str]:
    if rules.wild_must_match:
        suitless = any(card.suit is None for card in deck_of(rules).cards)
        exception = ", unless it has no suit" if suitless else ""
        yield f"A wild card must match like any other{exception}, and whoever plays it names the suit to follow."
    else:
        yield "A wild card need not match, and whoever plays it names the suit to follow."
    yield from _declared(rules, "wilds")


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
    for ranks, count in _pick_ups(rules):
        effects.append((ranks, f"makes the next player pick up {_count(count, 'card')} and lose the turn"))
    for ranks, effect in effects:
        if ranks:
            yield f"{_one_of(ranks).capitalize()} {effect}."
    named = {name for setting in ACTION_SETTINGS for name in getattr(rules, setting)}
    if any(card.suit and {str(card), card.rank} <= named for card in deck_of(rules).cards):
        yield "A card that has an action of its own does not have that of its rank."
    if rules.pick_up:
        yield from _answers(rules)
    if rules.multiples:
        yield from _multiples(rules)
    if rules.last_card_penalty:
        penalty = _count(rules.last_card_penalty, "card")
        yield f'When a play leaves you one card, call "last card" or draw {penalty}.'


def _pick_ups(rules: Rules) -> Iterator[tuple[tuple[str, ...], int]]:
    """Each rank with its count, and then single cards, those of one count together."""
    singles: dict[int, tuple[str, ...]] = {}
    for name, count in rules.pick_up.items():
        if name in deck_of(rules).ranks:
            yield (name,), count
        else:
            singles[count] = (*singles.get(count, ()), name)
    yield from ((names, count) for count, names in singles.items())


def _answers(rules: Rules) -> Iterator[str]:
    if rules.stack_pick_ups:
        card, cards = _STACKING[rules.stack_with], deck_of(rules).cards
        ranks = {card.rank for card in cards if rules.pick_up_of(card)}
        if rules.stack_with == "same_rank" and not all(rules.pick_up_of(c) for c in cards if c.rank in ranks):
            card = "a pick-up card of the same rank"
        only = "" if rules.cancel_pick_up else "; no other will do"
        yield f"Instead of picking up, you may play {card}, which passes the sum on{only}."
    else:
        yield "A pick-up cannot be passed on."
    if rules.cancel_pick_up:
        idle = any(rules.cancels(card) and rules.action_of(card) for card in deck_of(rules).cards)
        yield (
            f"You may cancel a pick-up with {_one_of(rules.cancel_pick_up)}, whatever the top card: nobody takes "
            f"cards, {'it has no action that time, ' if idle else ''}and your turn ends."
        )


def _multiples(rules: Rules) -> Iterator[str]:
    alike = any(
        len({rules.action_of(deck_of(rules).cards[card]) for card in ids}) > 1
        for ids in deck_of(rules).ids_by_rank.values()
    )
    yield (
        f"After a card that {'is not wild' if _has_wilds(rules) else 'fits'}, you may go on in the same turn with "
        f"more cards of its rank{', if they have the same kind of action or none has any' if alike else ''}."
    )
    adding = {
        "pick_up": "pick-ups add up",
        "skip": "each skip skips one more player",
        "reverse": "each reverse turns the direction",
        "others_draw": "the others draw for each",
        "play_again": "you get just one more turn",
    }
    if sums := [words for setting, words in adding.items() if getattr(rules, setting)]:
        yield f"When you play several action cards, {'; '.join(sums)}."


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
    deck, own_wilds = deck_of(rules), SCORINGS[rules.scoring].score_sets_hand
    ranks_by_cost: dict[int, list[str]] = {}
    for rank in _RANK_NAMES:
        if own_wilds or rank not in rules.wild:
            ranks_by_cost.setdefault(deck.points(Card(rank, None), wild=False), []).append(rank)
    costs = [(_one_of(ranks), cost) for cost, ranks in sorted(ranks_by_cost.items(), reverse=True)]
    if _has_wilds(rules):
        wild = "a card that is wild for you" if own_wilds else "a wild card"
        costs.insert(0, (wild, deck.points(deck.cards[0], wild=True)))
    (first, most), *others = costs
    listed = [f"{first} costs {most}", *(f"{cards} {cost}" for cards, cost in others)]
    return f"{', '.join(listed)}, and any other its face value"


def _scoring(rules: Rules) -> Iterator[str]:
    target = "50 points times the number of players" if rules.target == "auto" else _count(rules.target, "point")
    scoring = SCORINGS[rules.scoring]
    yield from (sentence.format(target=target) for sentence in scoring.sentences)
    if scoring.several_rounds:
        yield f"After {_count(rules.round_limit, 'round')} the game ends as it stands."


def _differences(rules: Rules) -> Iterator[str]:
    worked_out = {
        "scoring": SCORINGS[rules.scoring].brief.format(
            target="50 a player" if rules.target == "auto" else rules.target
        ),
        "pick_up": ", ".join(f"{'/'.join(ranks)} picks up {count}" for ranks, count in _pick_ups(rules)),
        "jokers": _count(rules.jokers, "joker"),
        "decks": "" if rules.decks == "auto" else _count(rules.decks, "deck"),
        "move_limit": f"at most {_count(rules.move_limit, 'move')} a round",
        "round_limit": f"at most {_count(rules.round_limit, 'round')}",
    }
    needless = {
        # A card's own name says what it does.
        "wild": rules.wild == ("wild", "wild4"),
        "skip": rules.skip == ("skip",),
        "reverse": rules.reverse == ("reverse",),
        "stack_pick_ups": not rules.pick_up,
        "stack_with": not (rules.pick_up and rules.stack_pick_ups),
        "cancel_pick_up": not rules.pick_up,
        "reverse_skips_with_two": not rules.reverse,
    }
    changed = _changed(rules)
    for name in dict.fromkeys((*_MOST_TELLING.split(), *SETTINGS)):
        if name in changed and not needless.get(name):
            yield worked_out.get(name) or _filled(SETTINGS[name].brief, name, rules, "/".join)
