"""Rules worked out for one table size, as look-ups by card id, so that the engine's hot loop only indexes."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from crazy8_sdk.game import log
from crazy8_sdk.game.actions import Action
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.rules import ACTION_SETTINGS, Rules, deck_of
from crazy8_sdk.game.scoring import SCORINGS
from crazy8_sdk.game.settings import RulesError

MIN_PLAYERS, MAX_PLAYERS = 2, 8
NO_SUIT = -1

# Action ids. Naming each suit follows these, then the plays. A bot's SDK derives the same numbers from the
# rules, and may be older than the arena, so the numbering is fixed.
DRAW, PASS, TAKE, FIRST_NAME_SUIT = range(4)


class Effect(IntEnum):
    """What playing a card does to the others, in the order of `ACTION_SETTINGS`."""

    NONE = 0
    SKIP = 1
    REVERSE = 2
    PLAY_AGAIN = 3
    OTHERS_DRAW = 4
    PICK_UP = 5


class _FittingPlays(dict[bytes, list[tuple[int, ...]]]):
    """By the cards that do not fit: each card's plays, which for those cards are none. Filled on demand."""

    def __init__(self, plays: list[tuple[int, ...]]) -> None:
        self._plays = plays

    def __missing__(self, misfits: bytes) -> list[tuple[int, ...]]:
        return self.setdefault(misfits, [() if card in misfits else plays for card, plays in enumerate(self._plays)])


class Holding:
    """How cards behave in one player's hand. It differs between players only where the score sets the hand."""

    def __init__(self, table: Table, wild_ranks: tuple[str, ...]) -> None:
        rules, deck = table.rules, table.deck
        self._table, self.wild_ranks = table, wild_ranks
        self.wild = [card.rank in wild_ranks for card in deck.cards]
        self._wild_ids = {index for index, wild in enumerate(self.wild) if wild}
        self.points = [deck.points(card, card.rank in wild_ranks) for card in deck.cards]
        calls = (True, False) if rules.last_card_penalty else (False,)

        # For each card, the ids of the actions that play it: usually, from a hand of two, and as the last.
        self.plays = [self._forms(table, card, (False,)) for card in deck.cards]
        self.plays_leaving_one = [self._forms(table, card, calls) for card in deck.cards]
        self.plays_last = [
            (table.action_id(Action.play(card)),)
            if (rules.finish_on_wild or not wild) and (rules.finish_on_action or not effect)
            else ()
            for card, wild, effect in zip(deck.cards, self.wild, table.effect, strict=True)
        ]
        self._never_last = bytes(card for card, plays in enumerate(self.plays_last) if not plays)
        # The first two again, for when the hand has a card that may follow.
        self.plays_with_more, self.plays_with_more_leaving_one = (
            [self._forms(table, card, called, more=True) for card in deck.cards] if rules.multiples else []
            for called in ((False,), calls)
        )

        # The cards that do not fit, ready for `bytes.translate` to delete from a hand.
        self.misfits = [self._misfits(table, top.suit, top.rank, False) for top in deck.cards]
        by_rank = {rank: [self._misfits(table, suit, rank, True) for suit in deck.suits] for rank in deck.ranks}
        self.misfits_after_wild = [by_rank[top.rank] for top in deck.cards]
        self.fitting_plays = _FittingPlays(self.plays)
        # The same for a player who faces a pick-up, by the card that made it.
        self._misfits_on_pick_up = {
            top: [self._all_but(table.answers(top), after_wild) for after_wild in (False, True)]
            for top, count in enumerate(table.pick_up)
            if count
        }

    def __reduce__(self) -> tuple[object, ...]:
        return Table.holding, (self._table, self._table.holdings.index(self))

    def misfits_on(self, top: int, suit: int, named: bool, pick_up: bool) -> bytes:
        """`named` says that the top card counts as wild, and `pick_up` that one is pending."""
        if pick_up:
            return self._misfits_on_pick_up[top][named]
        return self.misfits_after_wild[top][suit] if named else self.misfits[top]

    def stuck_with(self, misfits: bytes, suit: int, size: int) -> bytes:
        """The cards that a hand of this size may hold although it has no play. For reasoning about hidden hands."""
        table = self._table
        # A card of the suit bars the last resorts even where it cannot be played itself.
        if table.last_resorts and any(table.suit_of[c] == suit for c in misfits.translate(None, table.last_resorts)):
            misfits += table.last_resorts
        return misfits + self._never_last if size == 1 else misfits

    def _forms(self, table: Table, card: Card, calls: tuple[bool, ...], more: bool = False) -> tuple[int, ...]:
        if card.rank in self.wild_ranks:
            forms = [Action.play(card, suit, call) for call in calls for suit in table.deck.suits]
        else:
            flags = (True, False) if more and table.has_follower(card) else (False,)
            forms = [Action.play(card, None, call, flag) for call in calls for flag in flags]
        return tuple(map(table.action_id, forms))

    def _misfits(self, table: Table, suit: str | None, rank: str, after_wild: bool) -> bytes:
        """Sets make this quick, which matters because every bot process builds a table."""
        deck, wilds = table.deck, self._wild_ids
        suited, ranked = deck.ids_by_suit[suit], deck.ids_by_rank[rank]
        fitting = (suited if after_wild else suited | ranked) - wilds
        fitting |= wilds & (suited | ranked | deck.ids_by_suit[None]) if table.rules.wild_must_match else wilds
        return self._all_but(fitting, after_wild)

    def _all_but(self, fitting: set[int], after_wild: bool) -> bytes:
        if after_wild and not self._table.rules.wild_on_wild:
            fitting = fitting - self._wild_ids
        return bytes(range(len(self.wild))).translate(None, bytes(fitting))


def worked_out(rules: Rules, players: int) -> Rules:
    """With a number for every "auto"."""
    scoring = SCORINGS[rules.scoring]
    auto = {
        "decks": 2 if players >= 6 and rules.deck != "colours" else 1,
        "hand_size": 7 if players == 2 else 5,
        "target": 50 * players,
    }
    numbers = {name: number for name, number in auto.items() if getattr(rules, name) == "auto"}
    return rules.changed(**numbers | ({"hand_size": scoring.first_score} if scoring.score_sets_hand else {}))


class Table:
    """Immutable once built. Get one from `table_for`."""

    def __init__(self, rules: Rules, players: int) -> None:
        if not MIN_PLAYERS <= players <= MAX_PLAYERS:
            raise RulesError(f"a table seats {MIN_PLAYERS} to {MAX_PLAYERS} players, not {players}")
        self.players = players
        self.deck = deck = deck_of(rules)
        self.scoring = scoring = SCORINGS[rules.scoring]
        self.rules = rules = worked_out(rules, players)
        self.decks, self.hand_size, self.target = int(rules.decks), int(rules.hand_size), int(rules.target)
        self.first_scores = (scoring.first_score,) * players
        self.live_scores = scoring.live_scores(self.target)
        self.pack = bytes(sorted(deck.pack * self.decks))
        self.has_twins = len(self.pack) > len(deck.cards)

        self.suit_of = [deck.suits.index(card.suit) if card.suit else NO_SUIT for card in deck.cards]
        self.effect = [self._effect(card) for card in deck.cards]
        self.pick_up = [rules.pick_up_of(card) for card in deck.cards]
        self.cancels = [rules.cancels(card) for card in deck.cards]
        # After the play of any other card, the turn simply moves on.
        self.eventful = [bool(rules.multiples or effect or self.cancels[i]) for i, effect in enumerate(self.effect)]
        # By a card played with `more`, the cards that cannot follow it.
        self.non_followers = [self._non_followers(index) for index in range(len(deck.cards))] if rules.multiples else []
        self.last_resorts = bytes(i for i, card in enumerate(deck.cards) if card.rank in rules.last_resort)
        self.redrawn = [self._is_redrawn(index) for index in range(len(deck.cards))]
        self.starter_acts = rules.action_starter == "apply" and not scoring.plain_starter
        # In a hand of more cards than this, a card that fits can simply be played, and is listed once.
        never = self.has_twins or self.last_resorts or rules.multiples
        self.plain_above = len(self.pack) if never else 2 if rules.last_card_penalty else 1
        self._check_dealable()

        self.actions = [Action.draw(), Action.pass_turn(), Action.take(), *map(Action.name_suit, deck.suits)]
        self.action_ids = {action: index for index, action in enumerate(self.actions)}
        self.first_play = len(self.actions)
        self.name_suits = tuple(range(FIRST_NAME_SUIT, self.first_play))
        # Indexed by the score where that sets the hand; otherwise there is just one.
        by_score = [(), *((rank,) for rank in deck.ranks[: scoring.first_score])]
        wilds = by_score if scoring.score_sets_hand else [rules.wild]
        self.holdings = [Holding(self, ranks) for ranks in wilds]

        self.moves = [self._move(action) for action in self.actions]
        self.draw_entries = [
            [bytes((log.DRAW | seat, card)) for card in range(len(deck.cards))] for seat in range(players)
        ]

    def __reduce__(self) -> tuple[object, ...]:
        """Only the rules travel, so a pickled game is small and a worker builds each table once."""
        return table_for, (self.rules, self.players)

    def action_id(self, action: Action) -> int:
        """Numbers the action while the table is being built."""
        if action not in self.action_ids:
            self.action_ids[action] = len(self.actions)
            self.actions.append(action)
        return self.action_ids[action]

    def holding(self, score: int) -> Holding:
        """How cards behave for a player with this score."""
        return self.holdings[score if self.scoring.score_sets_hand else 0]

    def hand_sizes(self, scores: Sequence[int]) -> Sequence[int]:
        """By seat, as dealt."""
        return scores if self.scoring.score_sets_hand else (self.hand_size,) * self.players

    def answers(self, top: int) -> set[int]:
        """The cards that stack on this pick-up card, or cancel it."""
        rules, cards = self.rules, self.deck.cards
        stacking = {card for card, count in enumerate(self.pick_up) if count and rules.stack_pick_ups}
        if rules.stack_with == "same_rank":
            stacking &= self.deck.ids_by_rank[cards[top].rank]
        elif rules.stack_with == "not_lower":
            stacking = {card for card in stacking if self.pick_up[card] >= self.pick_up[top]}
        return stacking | {card for card, cancels in enumerate(self.cancels) if cancels}

    def has_follower(self, card: Card) -> bool:
        """Whether any hand could play it with `more`."""
        return len(self.pack.translate(None, self.non_followers[self.deck.ids[card]])) > 1

    def _non_followers(self, card: int) -> bytes:
        same_rank = self.deck.ids_by_rank[self.deck.cards[card].rank]
        alike = bytes(other for other in same_rank if self.effect[other] is self.effect[card])
        return bytes(range(len(self.effect))).translate(None, alike)

    def _move(self, action: Action) -> tuple[int, int, bool, list[bytes]]:
        """A play's card, named suit and call, and its log entry from each seat."""
        suit = self.deck.suits.index(action.suit) if action.suit else NO_SUIT
        if action.card is None:
            return -1, suit, False, []
        card = self.deck.ids[action.card]
        kind = log.PLAY_WILD if action.suit else log.PLAY_MORE if action.more else log.PLAY
        head = kind | (log.CALL if action.call else 0)
        tail = (card, suit) if action.suit else (card,)
        return card, suit, action.call, [bytes((head | seat, *tail)) for seat in range(self.players)]

    def _effect(self, card: Card) -> Effect:
        setting = self.rules.action_of(card)
        return Effect(ACTION_SETTINGS.index(setting) + 1) if setting else Effect.NONE

    def _is_redrawn(self, card: int) -> bool:
        if self.scoring.plain_starter:
            return False
        if self.deck.cards[card].rank in self.rules.wild:
            return self.rules.wild_starter == "redraw" or bool(self.effect[card])
        return self.rules.action_starter == "redraw" and bool(self.effect[card])

    def _check_dealable(self) -> None:
        needed = self.players * self.hand_size + sum(self.redrawn[card] for card in self.pack) + 1
        if len(self.pack) < needed:
            raise RulesError(
                f"too few cards: {self.players} hands of {self.hand_size} and a sure starter need {needed}, "
                f"but there are {len(self.pack)}; lower hand_size or raise decks"
            )


@lru_cache(maxsize=256)
def table_for(rules: Rules, players: int) -> Table:
    """Raises `RulesError` if the variant cannot be dealt to this many players."""
    return Table(rules, players)
