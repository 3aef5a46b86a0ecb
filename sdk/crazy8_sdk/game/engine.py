"""The referee: one mutable game, on card and action ids. `Game` is its readable face."""

from __future__ import annotations

from bisect import insort

from crazy8_sdk.game import log, scoring
from crazy8_sdk.game.events import Ending
from crazy8_sdk.game.shuffle import Shuffle
from crazy8_sdk.game.table import DRAW, NO_SUIT, PASS, TAKE, Effect, Table

_ONLY_DRAW, _ONLY_PASS, _ONLY_TAKE = (DRAW,), (PASS,), (TAKE,)


class State:
    """Invariants: hands are sorted, and `legal` is empty exactly when the game is over."""

    __slots__ = (
        "dealer",
        "direction",
        "discards",
        "drawn",
        "hands",
        "holdings",
        "legal",
        "log",
        "moves",
        "named",
        "passes",
        "pick_up",
        "places",
        "played",
        "round",
        "round_deadline",
        "scores",
        "seat",
        "shuffle",
        "shuffles",
        "stock",
        "suit",
        "table",
    )

    def __init__(self, table: Table, shuffle: Shuffle) -> None:
        self.table = table
        self.shuffle = shuffle
        self.log: list[bytes] = []
        self.scores: tuple[int, ...] = table.first_scores
        self.places: tuple[int, ...] = ()
        self.legal: tuple[int, ...] = ()
        self.moves = 0
        self.round = 0
        self._deal()

    def copy(self) -> State:
        twin = State.__new__(State)
        # Spelt out because searches copy in their inner loop; a test checks that no slot is missed.
        twin.table, twin.shuffle, twin.shuffles, twin.holdings = self.table, self.shuffle, self.shuffles, self.holdings
        twin.seat, twin.dealer, twin.direction, twin.legal = self.seat, self.dealer, self.direction, self.legal
        twin.suit, twin.named, twin.pick_up, twin.drawn = self.suit, self.named, self.pick_up, self.drawn
        twin.moves, twin.round, twin.round_deadline = self.moves, self.round, self.round_deadline
        twin.passes, twin.scores, twin.places, twin.played = self.passes, self.scores, self.places, self.played
        twin.hands = [hand.copy() for hand in self.hands]
        twin.stock, twin.discards, twin.log = self.stock.copy(), self.discards.copy(), self.log.copy()
        return twin

    def __getstate__(self) -> object:
        """Pickle's two oldest protocols take a class with slots only if it has this method of its own."""
        return super().__getstate__()

    # Dealing

    def _deal(self) -> None:
        table = self.table
        self.dealer = self.seat = (self.round - 1) % table.players
        self.holdings = [table.holding(score) for score in self.scores]
        self.direction = 1
        self.pick_up = 0  # cards that the player to move owes
        self.drawn = 0  # cards drawn in this turn
        self.played = 0  # cards played in this turn, each with `more`
        self.passes = 0  # passes in a row with nothing to draw
        self.named = False  # the top card counts as wild, so its rank cannot be followed
        self.round_deadline = self.moves + table.rules.move_limit
        self.shuffles = 0

        cards = self._shuffled(table.pack)
        dealt = self._deal_hands(cards)
        self.hands = [bytearray(sorted(hand)) for hand in dealt]
        rest, redrawn = cards[sum(map(len, dealt)) :], b""
        while table.redrawn[rest[0]]:
            redrawn += rest[:1]
            rest = self._shuffled(bytes(sorted(rest)))
        self.stock = bytearray(rest[:0:-1])  # the top card is last
        self.discards = bytearray(rest[:1])
        self.log.append(log.deal(self.dealer, rest[0], redrawn, dealt))
        self._open_on(rest[0])

    def _shuffled(self, cards: bytes) -> bytes:
        self.shuffles += 1
        return self.shuffle(cards, self.round, self.shuffles - 1)

    def _deal_hands(self, cards: bytes) -> list[bytes]:
        """One card at a time from the dealer's left."""
        players, lead, sizes = self.table.players, self.dealer + 1, self.table.hand_sizes(self.scores)
        if sizes.count(sizes[0]) == players:
            return [cards[(seat - lead) % players : players * sizes[0] : players] for seat in range(players)]
        order = [(lead + step) % players for step in range(players)]
        takers = [seat for lap in range(max(sizes)) for seat in order if lap < sizes[seat]]
        return [bytes(cards[i] for i, taker in enumerate(takers) if taker == seat) for seat in range(players)]

    def _open_on(self, starter: int) -> None:
        table = self.table
        self.suit = table.suit_of[starter]
        if table.holdings[0].wild[starter] and not table.scoring.plain_starter:
            self.suit, self.named, self.legal = NO_SUIT, True, table.name_suits
        elif table.effect[starter] and table.starter_acts:
            self._take_effect(starter, more=False)
        else:
            self._start_turn(1)

    # Moves

    def step(self, action: int) -> None:
        """Make a move. The caller guarantees that it is in `legal`."""
        self.moves += 1
        if action >= self.table.first_play:
            self._play(action)
        elif action == DRAW:
            self._draw()
        elif action == PASS:
            self._pass()
        elif action == TAKE:
            self._penalise(self.seat, self.pick_up)
            self.pick_up = 0
            self._start_turn(1)
        else:
            self.suit = self.table.moves[action][1]
            self.log.append(bytes((log.NAME_SUIT | self.seat, self.suit)))
            self._start_turn(1)
        # A move that ended the round has already moved the deadline or emptied `legal`.
        if self.moves >= self.round_deadline and self.legal:
            self._end_round(Ending.MOVE_LIMIT)

    def _play(self, action: int) -> None:
        table, seat = self.table, self.seat
        card, named_suit, call, entries = table.moves[action]
        hand = self.hands[seat]
        hand.remove(card)
        self.discards.append(card)
        self.log.append(entries[seat])
        self.passes = 0
        self.named = named = named_suit != NO_SUIT
        self.suit = named_suit if named else table.suit_of[card]
        if len(hand) < 2:
            if not hand:
                self._end_round(Ending.OUT)
                return
            if not call and table.rules.last_card_penalty:
                self._penalise(seat, table.rules.last_card_penalty)
        if not table.eventful[card]:
            self._start_turn(1)
        elif self.pick_up and table.cancels[card]:
            self.pick_up = 0
            self._start_turn(1)
        else:
            self._take_effect(card, table.actions[action].more)

    def _take_effect(self, card: int, more: bool) -> None:
        """Each card of a turn acts as it is played. They all have one kind of action, so the last says who is next."""
        table, steps = self.table, 1
        match table.effect[card]:
            case Effect.PICK_UP:
                self.pick_up += table.pick_up[card]
            case Effect.SKIP:
                steps = min(2 + self.played, table.players)
            case Effect.REVERSE:
                self.direction = -self.direction
                if table.players == 2 and table.rules.reverse_skips_with_two:
                    steps = 0
            case Effect.PLAY_AGAIN:
                steps = 0
            case Effect.OTHERS_DRAW:
                for step in range(1, table.players):
                    self._penalise((self.seat + step * self.direction) % table.players, 1)
        if more:
            self.played += 1
            self.legal = self._followers()
        else:
            self.played = 0
            self._start_turn(steps)

    def _draw(self) -> None:
        if not self.stock:
            self._reshuffle()
        seat, card = self.seat, self.stock.pop()
        insort(self.hands[seat], card)
        self.log.append(self.table.draw_entries[seat][card])
        self.drawn += 1
        self._after_draw(card)

    def _after_draw(self, card: int) -> None:
        rules = self.table.rules
        if rules.draw == "until_playable":
            self.legal = self._plays_of_drawn(card) or self._draw_or_pass()
        elif rules.draw == "one":
            self._start_turn(1)
        elif rules.draw == "one_then_play":
            plays = self._plays_of_drawn(card)
            self.legal = plays if plays and rules.must_play else plays + _ONLY_PASS
        else:
            plays = self._plays(self.hands[self.seat].translate(None, self._misfits()))
            otherwise = self._draw_or_pass() if self.drawn < rules.draw_limit else _ONLY_PASS
            self.legal = plays if plays and rules.must_play else plays + otherwise

    def _pass(self) -> None:
        self.log.append(bytes((log.PASS | self.seat,)))
        self.passes = 0 if self.can_draw() else self.passes + 1
        if self.passes == self.table.players:
            self._end_round(Ending.BLOCKED)
        else:
            self._start_turn(1)

    def _penalise(self, seat: int, count: int) -> None:
        """What the stock cannot supply is forgiven."""
        cards: list[int] = []
        while len(cards) < count and self.can_draw():
            if not self.stock:
                self._reshuffle()
            cards.append(self.stock.pop())
            insort(self.hands[seat], cards[-1])
        self.log.append(log.penalty(seat, cards))

    def can_draw(self) -> bool:
        return bool(self.stock) or (len(self.discards) > 1 and self.table.rules.empty_stock == "reshuffle")

    def _reshuffle(self) -> None:
        self.stock = bytearray(self._shuffled(bytes(sorted(self.discards[:-1])))[::-1])
        del self.discards[:-1]
        self.log.append(bytes((log.RESHUFFLE,)))

    # What is legal. Plays come first, so `legal[0]` is a sensible move.

    def _start_turn(self, steps: int) -> None:
        table = self.table
        self.seat = seat = (self.seat + steps * self.direction) % table.players
        self.drawn = 0
        if self.pick_up:
            self.legal = self._plays(self.hands[seat].translate(None, self._misfits())) + _ONLY_TAKE
            return
        hand, holding, top = self.hands[seat], self.holdings[seat], self.discards[-1]
        misfits = holding.misfits_after_wild[top][self.suit] if self.named else holding.misfits[top]
        if len(hand) > table.plain_above:  # most turns, so it is worth sparing them the calls below
            plays: tuple[int, ...] = ()
            forms = holding.fitting_plays[misfits]
            for card in hand:
                plays += forms[card]
        else:
            plays = self._plays(hand.translate(None, misfits))
        self.legal = plays if plays and table.rules.must_play else plays + self._draw_or_pass()

    def reckon_legal(self, last_drawn: int | None = None) -> None:
        """Work out `legal` for a position that was set up rather than played."""
        if self.suit == NO_SUIT:
            self.legal = self.table.name_suits
        elif self.played:
            self.legal = self._followers()
        elif last_drawn is None:
            self._start_turn(0)
        else:
            self._after_draw(last_drawn)

    def _draw_or_pass(self) -> tuple[int, ...]:
        return _ONLY_DRAW if self.stock or self.can_draw() else _ONLY_PASS

    def _misfits(self) -> bytes:
        return self.holdings[self.seat].misfits_on(self.discards[-1], self.suit, self.named, self.pick_up > 0)

    def _plays_of_drawn(self, card: int) -> tuple[int, ...]:
        holding, top = self.holdings[self.seat], self.discards[-1]
        if card in (holding.misfits_after_wild[top][self.suit] if self.named else holding.misfits[top]):
            return ()
        plain = len(self.hands[self.seat]) > self.table.plain_above
        return holding.plays[card] if plain else self._plays(bytearray((card,)))

    def _plays(self, fitting: bytearray) -> tuple[int, ...]:
        """The actions that play the cards in `fitting`, less what the rest of the hand forbids."""
        table, hand, holding = self.table, self.hands[self.seat], self.holdings[self.seat]
        if (
            table.last_resorts
            and not self.played
            and any(table.suit_of[card] == self.suit for card in hand.translate(None, table.last_resorts))
        ):
            fitting = fitting.translate(None, table.last_resorts)
        size = len(hand)
        forms = holding.plays if size > 2 else holding.plays_leaving_one if size == 2 else holding.plays_last
        if table.non_followers and size > 1:
            longer = holding.plays_with_more if size > 2 else holding.plays_with_more_leaving_one
            return tuple(
                play for card in dict.fromkeys(fitting) for play in (longer if self._may_go_on(card) else forms)[card]
            )
        plays: tuple[int, ...] = ()
        for card in dict.fromkeys(fitting) if table.has_twins else fitting:
            plays += forms[card]
        return plays

    def _followers(self) -> tuple[int, ...]:
        """Never empty, since `more` was legal."""
        return self._plays(self.hands[self.seat].translate(None, self.table.non_followers[self.discards[-1]]))

    def _may_go_on(self, card: int) -> bool:
        """Whether playing it would cancel nothing, and leave a card that may follow."""
        table, hand = self.table, self.hands[self.seat]
        if (self.pick_up and table.cancels[card]) or len(hand.translate(None, table.non_followers[card])) < 2:
            return False
        return len(hand) > 2 or bool(self.holdings[self.seat].plays_last[card])  # a follower finishes as this would

    # The end of a round

    def _end_round(self, end: Ending) -> None:
        table = self.table
        points = [
            sum(map(holding.points.__getitem__, hand)) for hand, holding in zip(self.hands, self.holdings, strict=True)
        ]
        self.log.append(log.round_end(end, points))
        self.legal, self.pick_up, self.played = (), 0, 0
        out = self.seat if end is Ending.OUT else None
        if not table.scoring.several_rounds:
            self.places = scoring.round_places(points, out)
            return
        self.scores = table.scoring.add_round(self.scores, points, out)
        if any(score not in table.live_scores for score in self.scores) or self.round + 1 >= table.rules.round_limit:
            self.places = table.scoring.final_places(self.scores)
        else:
            self.round += 1
            self._deal()
