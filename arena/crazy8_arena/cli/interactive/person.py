"""A person's seat in the terminal. It is told only what a bot in that seat would be."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

from rich.console import Console
from rich.text import Text

from crazy8_arena.text import printable, shortened
from crazy8_sdk.game import events
from crazy8_sdk.game.actions import Action, ActionKind
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.describe import describe, summary
from crazy8_sdk.game.midround import attacker_after
from crazy8_sdk.game.narrate import AT_TABLE, CANCELLING, ENDINGS, RESHUFFLED, Suit, Word, deed, drawing
from crazy8_sdk.game.scoring import wins
from crazy8_sdk.game.table import Table
from crazy8_sdk.game.view import View

_SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
_COLOURS = {
    "red": ("H", "red", "circle"),
    "green": ("C", "green", "triangle"),
    "yellow": ("D", "yellow", "square"),
    "bright_blue": ("S", "blue", "cross"),
    "magenta": ("star",),
}
_STYLES = {suit: colour for colour, suits in _COLOURS.items() for suit in suits}
_HELP = (
    "Type an option's number or name; Enter takes the only one. A wild and its suit can go together, as in `8h s`. "
    '"Last card" is called for you. Also: rules, help, quit.'
)
_HELP_WITH_MORE = "To play several cards of one rank, type them in order, as in `3c 3h`, or one at a time."


class Left(Exception):
    """The person has left the game."""


def _suit(suit: str) -> Text:
    return Text(_SUIT_NAMES.get(suit, suit), _STYLES[suit])


def _cards(cards: Iterable[Card]) -> Text:
    return Text(" ").join(Text(str(card), f"bold {_STYLES.get(card.suit or '', '')}") for card in cards)


def _squeezed(text: str) -> str:
    """So that `7 star`, `7-Star` and `7star` are one."""
    return re.sub(r"[\s,-]", "", text).lower()


def _begins(answer: str, card: Card | None) -> bool:
    return answer.startswith(_squeezed(str(card)))


class Person:
    def __init__(self, variant: str, table: Table, names: Sequence[str], seat: int) -> None:
        self._table, self._names, self._seat = table, [printable(name) for name in names], seat
        self._variant = variant
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._draws: list[events.Draw] = []
        self._help = f"{_HELP} {_HELP_WITH_MORE}" if table.rules.multiples else _HELP
        self._typed_ahead: list[Card] = []  # the rest of several cards that were typed together
        self._attacker: int | None = None  # who played the pending pick-up
        self._several_rounds = table.scoring.several_rounds
        if sys.stdin.isatty():
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401 (importing it gives `input` line editing)

    # Listening

    def welcome(self) -> None:
        self._print((self._variant, "bold"), f": {summary(self._table.rules)}")
        self._print((self._help, "dim"))

    def hear(self, heard: Iterable[events.Event], scores: Sequence[int]) -> None:
        for event in heard:
            if self._draws and not (isinstance(event, events.Draw) and event.seat == self._draws[0].seat):
                self._tell_draws()
            if isinstance(event, events.Draw):
                self._draws.append(event)
            else:
                self._tell(event, scores)

    def hear_of_fault(self, seat: int, kind: str, detail: str) -> None:
        """Only the cause: the rest of a fault's detail may show the bot's hand."""
        cause = f": {shortened(printable(detail.rpartition(chr(10))[2]), 200)}" if kind == "error" else ""
        self._print(
            (f"{self._names[seat]} has a fault ({kind}{cause}). It comes last; the arena plays on for it.", "red")
        )

    def see_result(self, places: Sequence[int], scores: Sequence[int]) -> None:
        self._print()
        for seat in sorted(range(len(places)), key=places.__getitem__):
            self._print(f"{places[seat]}. {self._names[seat]}" + (f" ({scores[seat]})" if self._several_rounds else ""))
        won = wins(places)
        if won[self._seat]:
            self._print(("You share first place." if sum(won) > 1 else "You win!", "bold"))
        else:
            self._print(("You lose." if any(won) else "A tie: nobody wins.", "bold"))

    def _tell(self, event: events.Event, scores: Sequence[int]) -> None:
        pending = self._attacker is not None
        self._attacker = attacker_after(event, self._attacker, self._table)
        match event:
            case events.Deal():
                self._print()
                self._does(event.dealer, deed(event, AT_TABLE, you=event.dealer == self._seat))
            case events.Reshuffle():
                self._print(f"  {RESHUFFLED}")
            case events.RoundEnd(end, points):
                self._print(f"\n{ENDINGS[end]}. Points left in hand: {self._by_seat(points)}")
                if self._several_rounds:
                    self._print(f"Scores: {self._by_seat(scores)}")
            case events.Play() if pending and self._table.rules.cancels(event.card):
                self._does(event.seat, [*deed(event, AT_TABLE, you=event.seat == self._seat), CANCELLING])
            case _:
                self._does(event.seat, deed(event, AT_TABLE, you=event.seat == self._seat))

    def _tell_draws(self) -> None:
        draws, self._draws = self._draws, []
        if draws:
            self._does(draws[0].seat, drawing(draws, AT_TABLE, you=draws[0].seat == self._seat))

    def _does(self, seat: int, words: Sequence[Word]) -> None:
        styled = (w if isinstance(w, str) else _suit(w.name) if isinstance(w, Suit) else _cards([w]) for w in words)
        self._print(f"  {self._names[seat]} ", *styled)

    def _by_seat(self, numbers: Sequence[int]) -> str:
        return ", ".join(f"{name} {number}" for name, number in zip(self._names, numbers, strict=True))

    def _print(self, *parts: Text | str | tuple[str, str]) -> None:
        self._console.print(Text.assemble(*parts))

    # Choosing

    def choose(self, view: View) -> Action:
        """A forced draw, pass or pick-up is made at once, but even a forced play waits for the person."""
        if len(view.legal) == 1 and not view.plays:
            return view.legal[0]
        self._tell_draws()
        typed, self._typed_ahead = self._typed_ahead if view.played else [], []
        if typed:
            return self._first_of(typed, view)
        self._show(view)
        if view.legal[0].kind is ActionKind.NAME_SUIT:
            return self._choose_suit(view.legal)
        options: dict[str, list[Action]] = {}
        for action in (*view.plays, *(action for action in view.legal if not action.card)):
            options.setdefault(str(action.card or action.kind), []).append(action)
        labels = [_cards([a.card]) if a.card else Text(name) for name, (a, *_) in options.items()]
        spellings = options | {name[0]: actions for name, actions in options.items() if not actions[0].card}
        for action in view.plays:
            spellings |= {f"{action.card}{suit}": [action] for suit in self._spellings(action.suit)}
        actions = self._ask(labels, list(options.values()), spellings, lambda answer: self._several(answer, view))
        if self._typed_ahead:
            return actions[0]
        if actions[0].more:
            return self._choose_more(actions[0])
        return actions[0] if len(actions) == 1 else self._choose_suit(actions)

    def _choose_more(self, play: Action) -> Action:
        self._print("Play another of this rank in the same turn?")
        forms = {"yes": [play], "no": [play._replace(more=False)]}
        spellings = forms | {word[0]: actions for word, actions in forms.items()}
        return self._ask([*map(Text, forms)], [*forms.values()], spellings)[0]

    def _several(self, answer: str, view: View) -> list[Action]:
        """The first play of cards that were typed together, if they can all be played in this turn."""
        table, first = self._table, next((p for p in view.plays if p.more and _begins(answer, p.card)), None)
        if first is None or first.card is None:
            return []
        barred = table.non_followers[table.deck.ids[first.card]]
        left, cards = [card for card in view.hand if table.deck.ids[card] not in barred], []
        while card := next((card for card in left if _begins(answer, card)), None):
            left.remove(card)
            cards.append(card)
            answer = answer.removeprefix(_squeezed(str(card)))
        stranded = table.rules.action_of(first.card) and not table.rules.finish_on_action
        if answer or (stranded and len(cards) == len(view.hand)):
            return []
        return [self._first_of(cards, view)]

    def _first_of(self, cards: Sequence[Card], view: View) -> Action:
        self._typed_ahead = list(cards[1:])
        return next(play for play in view.plays if play.card == cards[0])._replace(more=len(cards) > 1)

    def _choose_suit(self, actions: Sequence[Action]) -> Action:
        self._print("Name a suit.")
        spellings = {suit: [action] for action in actions for suit in self._spellings(action.suit)}
        return self._ask([_suit(action.suit or "") for action in actions], [[a] for a in actions], spellings)[0]

    def _spellings(self, suit: str | None) -> list[str]:
        """Every start of the suit's name that no other suit shares."""
        others = [_SUIT_NAMES.get(other, other) for other in self._table.deck.suits if other != suit]
        name = _SUIT_NAMES.get(suit or "", suit or "")
        starts = (name[:length] for length in range(1, len(name) + 1))
        return [start for start in starts if not any(other.startswith(start) for other in others)]

    def _show(self, view: View) -> None:
        others = ", ".join(f"{self._names[seat]} holds {view.counts[seat]}" for seat in view.opponents)
        self._print(f"\nTable  {others}; {view.stock} in the stock")
        follow = Text.assemble(", follow ", _suit(view.suit)) if view.top_is_wild and view.suit else ""
        owed = ""
        if view.played:
            owed = "; play another of its rank"
        elif view.pick_up:
            answers = {"cancel" if view.rules.cancels(play.card) else "pass" for play in view.plays if play.card}
            ways = [words for way, words in (("pass", "pass them on"), ("cancel", "cancel them")) if way in answers]
            owed = f"; {' or '.join([f'take {view.pick_up}', *ways])}"
        self._print("Top    ", _cards([view.top]), follow, owed)
        wilds = ", ".join(self._table.holding(view.scores[self._seat]).wild_ranks)
        self._print("Hand   ", _cards(view.hand), (f"   (wild: {wilds})" if wilds else "", "dim"))

    def _ask(
        self,
        labels: Sequence[Text],
        options: Sequence[list[Action]],
        spellings: Mapping[str, list[Action]],
        otherwise: Callable[[str], list[Action]] = lambda answer: [],
    ) -> list[Action]:
        # A number means an option before it means a card, such as Whot's 20.
        known = {_squeezed(text): actions for text, actions in spellings.items()}
        known |= {str(number): actions for number, actions in enumerate(options, start=1)}
        if len(options) == 1:
            known[""] = options[0]
        self._print(Text("  ").join(Text.assemble((f"[{n}]", "dim"), label) for n, label in enumerate(labels, start=1)))
        while (answer := self._read()) not in known:
            if actions := otherwise(answer):
                return actions
            if answer == "rules":
                self._print("\n".join(f"- {sentence}" for sentence in describe(self._table.rules)))
            elif answer in ("help", "?", ""):
                self._print(self._help)
            else:
                self._print(
                    f"That is not one of your options. Type 1{f' to {len(options)}' * (len(options) > 1)}, or help."
                )
        return known[answer]

    def _read(self) -> str:
        try:
            answer = _squeezed(input("> "))
        except EOFError:
            answer = "quit"
        except UnicodeDecodeError:
            answer = "help"
        if answer == "quit" or not sys.stdin.isatty():
            self._print()
        if answer in ("q", "quit", "exit"):
            self._print("You left the game.")
            raise Left
        return answer.removeprefix("play")
