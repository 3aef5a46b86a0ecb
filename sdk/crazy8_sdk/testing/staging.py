"""A view of a position written by hand, for unit tests of a bot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.events import Deal, Draw, Event, NameSuit, Penalty, Play, Reshuffle
from crazy8_sdk.game.midround import moves_in, state_at
from crazy8_sdk.game.rules import Rules, as_rules
from crazy8_sdk.game.table import NO_SUIT, Table, table_for
from crazy8_sdk.game.view import View, Viewpoint, discards_after
from crazy8_sdk.game.visibility import Snapshot, as_seen_by
from crazy8_sdk.game.watcher import Heard
from crazy8_sdk.suggest import unknown

Cards = str | Iterable[Card | str]
_MOST_OWED = 50_000  # more than every card of four decks can add up to
_SUIT_WORDS = {"club": "c", "diamond": "d", "heart": "h", "spade": "s"}


def position(
    hand: Cards,
    top: Card | str,
    *,
    rules: Rules | str = "classic",
    suit: str | None = None,
    players: int | None = None,
    counts: Sequence[int] | None = None,
    seat: int = 0,
    direction: int = 1,
    pick_up: int = 0,
    drawn: Cards = (),
    stock: int | None = None,
    scores: Sequence[int] | None = None,
    starter: Card | str | None = None,
    history: Iterable[Event] = (),
) -> View:
    """The view of the player to move. Raises `ValueError` for a position that cannot be.

    `suit` is the suit named with a wild top card. `counts` and `scores` are by seat, your own included. `drawn` are
    the cards of `hand` drawn in this turn, in order. `history` is the round's events since `starter` was turned up;
    to be in the middle of a turn under `multiples`, end it with your own plays that have `more`.
    """
    players = players if players is not None else len(counts or scores or (0, 0))
    table = table_for(as_rules(rules), players)
    _require(0 <= seat < players, f"seat must be from 0 to {players - 1}, not {seat}")
    _require(direction in (1, -1), f"direction must be 1 or -1, not {direction!r}")
    held, top_card, drawn_cards = _cards(hand, table), _card(top, table), _cards(drawn, table)
    totals = _scores(scores, table)
    sizes = _counts(counts, table, totals, seat, len(held))

    named = _suit(suit, table)
    events = [_event(event, table) for event in history] + [Draw(seat, card) for card in drawn_cards]
    _check_naming(events, table, totals)
    played = _played(events, table, seat)
    _check_turn(table, held, top_card, drawn_cards, pick_up)
    deal = _deal(table, seat, held, sizes, _starter(starter, top_card, events, table), events)
    pile = discards_after([deal, *events])
    _check_copies([*held, *pile], table)
    suit_id, top_is_wild = _to_follow(table, top_card, named, events)
    if top_is_wild and named and not any(isinstance(event, Play | NameSuit) for event in events):
        events.insert(0, NameSuit(deal.dealer, named))
    spare = len(table.pack) - sum(sizes) - len(pile)
    _require(spare >= 0, f"the hands and discards need {len(table.pack) - spare} cards; there are {len(table.pack)}")
    stock = spare if stock is None else stock
    _require(0 <= stock <= spare, f"stock must be from 0 to {spare}, the cards in no hand and not discarded")

    ids = table.deck.ids
    facts = Snapshot(
        hand=bytes(sorted(ids[card] for card in held)),
        legal=(),
        top=ids[top_card],
        suit=suit_id,
        top_is_wild=top_is_wild,
        counts=sizes,
        stock=stock,
        scores=totals,
        direction=direction,
        pick_up=pick_up,
        drawn=len(drawn_cards),
        dealer=seat if suit_id == NO_SUIT else deal.dealer,
        round=0,
        move=moves_in([deal, *events], table),
        played=played,
    )
    legal = _legal(table, seat, facts, ids[drawn_cards[-1]] if drawn_cards else None)
    _require(bool(legal), f"{top_card} was played with more, but no card of hand may follow it")
    _require(not played or bool(pick_up) == bool(table.pick_up[facts.top]), f"give pick_up, the sum up to {top_card}")
    heard = Heard()
    instalment = heard.add(as_seen_by(event, seat) for event in (replace(deal, dealer=facts.dealer), *events))
    return View(Viewpoint(table, seat), facts._replace(legal=legal), heard, instalment)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def _card(card: Card | str, table: Table) -> Card:
    card = Card.parse(str(card))
    _require(card in table.deck.ids, f"the {table.deck.name} deck has no {card}")
    return card


def _cards(cards: Cards, table: Table) -> list[Card]:
    listed = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    return [_card(card, table) for card in ([cards] if isinstance(cards, Card) else listed)]


def _suit(suit: str | None, table: Table) -> str | None:
    if suit is None:
        return None
    suits, word = {known.lower(): known for known in table.deck.suits}, str(suit).strip().lower()
    for spelling in (word, word.removesuffix("s"), word.removesuffix("es"), _SUIT_WORDS.get(word.removesuffix("s"))):
        if spelling in suits:
            return suits[spelling]
    raise ValueError(unknown("suit", suit, table.deck.suits))


def _scores(scores: Sequence[int] | None, table: Table) -> tuple[int, ...]:
    if scores is None:
        return table.first_scores
    _require(len(scores) == table.players, f"scores needs a total for each of {table.players} seats")
    low, high = table.live_scores[0], table.live_scores[-1]
    _require(table.scoring.several_rounds or not any(scores), "a game of a single round has no scores")
    _require(all(low <= score <= high for score in scores), f"in an unfinished game, scores are from {low} to {high}")
    return tuple(scores)


def _counts(counts: Sequence[int] | None, table: Table, scores: Sequence[int], seat: int, held: int) -> tuple[int, ...]:
    if counts is None:
        counts = [held if holder == seat else size for holder, size in enumerate(table.hand_sizes(scores))]
    _require(len(counts) == table.players, f"counts needs a hand size for each of {table.players} seats, yours too")
    _require(counts[seat] == held, f"counts gives seat {seat} {counts[seat]} cards, but hand has {held}")
    _require(min(counts) > 0, "every hand needs a card, or the round would be over")
    return tuple(counts)


def _check_turn(table: Table, held: list[Card], top: Card, drawn: list[Card], pick_up: int) -> None:
    rules = table.rules
    if pick_up:
        each = rules.pick_up_of(top)
        _require(each > 0, f"pick_up needs a pick-up card on top, and {top} is not one in this variant")
        possible = _is_sum(pick_up - each, _counts_under(table, table.deck.ids[top]))
        _require(possible, f"a pick-up of {pick_up} cannot come from {top}, which picks up {each}")
        _require(not drawn, "a player who faces a pick-up cannot have drawn")
    _require(not Counter(drawn) - Counter(held), "the cards in drawn must also be in hand")
    most = {"one": 0, "one_then_play": 1, "up_to": rules.draw_limit}.get(rules.draw, len(drawn))
    _require(len(drawn) <= most, f"with draw={rules.draw}, the player to move cannot have drawn {len(drawn)}")


def _counts_under(table: Table, top: int) -> set[int]:
    """Those of the pick-up cards that can lie under this one, in one sum."""
    found, waiting = set(), [top]
    while waiting:
        upper = waiting.pop()
        for card in (card for card, count in enumerate(table.pick_up) if count and card not in found):
            if upper in table.answers(card) or (table.non_followers and upper not in table.non_followers[card]):
                found.add(card)
                waiting.append(card)
    return {table.pick_up[card] for card in found}


def _is_sum(total: int, counts: set[int]) -> bool:
    """Of any number of each."""
    sums = {0}
    for number in range(1, min(total, _MOST_OWED) + 1):
        if any(number - count in sums for count in counts):
            sums.add(number)
    return total in sums


def _played(events: list[Event], table: Table, seat: int) -> int:
    """How many cards the player to move has played in this turn."""
    turn: list[Play] = []
    for event in events:
        if turn and not isinstance(event, Penalty | Reshuffle):
            follows = isinstance(event, Play) and (event.seat, event.card.rank) == (turn[0].seat, turn[0].card.rank)
            _require(follows, f"{turn[-1].card} is played with more, so its player's next move must be of that rank")
        if isinstance(event, Play):
            _require(not event.more or table.rules.multiples, "a play can have more only in a variant with multiples")
            _require(not (event.more and event.suit), f"{event.card} is wild, so it cannot be played with more")
            turn = [*turn, event] if event.more else []
    if turn:
        _require(turn[0].seat == seat, f"seat {turn[0].seat} played with more, so it is to move and not seat {seat}")
    return len(turn)


def _check_copies(seen: list[Card], table: Table) -> None:
    for card, count in Counter(seen).items():
        copies = table.pack.count(table.deck.ids[card])
        _require(count <= copies, f"{card} is in the hand and discards {count} times, but the game has {copies}")


def _event(event: Event, table: Table) -> Event:
    """Cards and suits may be written as text."""
    _require(
        isinstance(event, Event) and (isinstance(event, Reshuffle) or hasattr(event, "seat")),
        f"history holds events within the round, such as Play(1, '4C') or Draw(1), not {event!r}",
    )
    _require(0 <= getattr(event, "seat", 0) < table.players, f"{event!r} is by a seat that the table lacks")
    match event:
        case Play():
            return replace(event, card=_card(event.card, table), suit=_suit(event.suit, table))
        case Draw() if event.card:
            return replace(event, card=_card(event.card, table))
        case Penalty():
            return replace(event, cards=tuple(_cards(event.cards, table)))
        case NameSuit():
            return replace(event, suit=_suit(event.suit, table) or "")
    return event


def _check_naming(events: list[Event], table: Table, scores: Sequence[int]) -> None:
    """Bots and samples read the suit to follow from the history, so it has to be there."""
    for event in events:
        if isinstance(event, Play) and event.card.rank in table.holding(scores[event.seat]).wild_ranks:
            example = f"Play({event.seat}, {str(event.card)!r}, {table.deck.suits[0]!r})"
            _require(event.suit is not None, f"{event.card} is wild, so its play needs a suit, as in {example}")
        elif isinstance(event, Play):
            _require(event.suit is None, f"{event.card} is not wild for seat {event.seat}, so it names no suit")


def _starter(starter: Card | str | None, top: Card, events: list[Event], table: Table) -> Card:
    played = [event.card for event in events if isinstance(event, Play)]
    _require(starter is not None or not played, "a history with plays needs starter, the card that it began on")
    first = top if starter is None else _card(starter, table)
    last = played[-1] if played else first
    _require(last == top, f"the history leaves {last} on top, not {top}")
    return first


def _deal(table: Table, seat: int, held: list[Card], counts: Sequence[int], starter: Card, events: list[Event]) -> Deal:
    """The deal that the events would have turned into the present hands."""
    sizes, own = list(counts), Counter(held)
    for event in reversed(events):
        if isinstance(event, Play):
            sizes[event.seat] += 1
            own[event.card] += event.seat == seat
        elif isinstance(event, Draw | Penalty):
            sizes[event.seat] -= 1 if isinstance(event, Draw) else event.count
            _require(sizes[event.seat] > 0, f"seat {event.seat} takes more cards in the history than counts allows")
            if event.seat == seat:
                own.subtract(event.cards if isinstance(event, Penalty) else filter(None, [event.card]))
    for card, count in own.items():
        _require(count >= 0, f"you take {card} in the history, but neither hold nor play it")
    hands = tuple(tuple(own.elements()) if holder == seat else () for holder in range(table.players))
    return Deal(table.players - 1, tuple(sizes), hands, starter)


def _to_follow(table: Table, top: Card, suit: str | None, events: list[Event]) -> tuple[int, bool]:
    """The suit's id, and whether the top card counts as wild."""
    last = next((event for event in reversed(events) if isinstance(event, Play | NameSuit)), None)
    if last and last.suit:
        _require(suit in (None, last.suit), f"the history names {last.suit} as the suit, not {suit}")
        suit = last.suit
    wild = any(top.rank in holding.wild_ranks for holding in table.holdings)
    if not wild or (table.scoring.score_sets_hand and suit is None):
        _require(suit in (None, top.suit), f"{top} is not wild, so the suit to follow cannot be {suit}")
        return table.suit_of[table.deck.ids[top]], False
    if suit is None:
        dealer_names = not events and not table.redrawn[table.deck.ids[top]]
        _require(dealer_names, f"{top} is wild, so give the suit that it named, as in suit={table.deck.suits[0]!r}")
        return NO_SUIT, True
    return table.deck.suits.index(suit), True


def _legal(table: Table, seat: int, facts: Snapshot, last_drawn: int | None) -> tuple[int, ...]:
    """Only the sizes of the stock and of the pile matter here, so any cards will do for them."""
    state = state_at(table, seat, facts)
    state.hands = [bytearray(facts.hand)] * table.players
    state.stock = bytearray(facts.stock)
    state.discards[:0] = bytes(len(table.pack) - sum(facts.counts) - facts.stock - 1)
    state.reckon_legal(last_drawn)
    return state.legal
