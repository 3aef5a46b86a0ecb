"""The kinds of disagreement. Each is one habit that an author could look for in their code."""

from __future__ import annotations

from crazy8_sdk.game.actions import Action, ActionKind
from crazy8_sdk.game.cards import Card
from crazy8_sdk.game.table import Table, table_for
from crazy8_sdk.game.view import View

FAULT = "fault"
KINDS = {
    FAULT: "had a fault",
    "last_card": 'did not call "last card"',
    "drew": "drew or passed when it could play",
    "took": "took a pick-up that it could answer",
    "played": "played instead of drawing or passing",
    "wild_early": "spent a wild early",
    "wild_kept": "kept a wild back",
    "suit_named": "named another suit",
    "which_wild": "chose another of its wilds",
    "set_kept": "stopped with more of the rank in hand",
    "set_played": "went on with more of the rank",
    "action_early": "spent an action card early",
    "action_kept": "kept an action card back",
    "short_suit": "steered to a suit it held less of",
    "long_suit": "steered to a suit it held more of",
    "equal_suit": "steered to another suit of equal length",
    "pair_broken": "played from a pair rather than a lone card",
    "live_rank": "played a rank that others were likelier to hold",
    "cheap_card": "played a cheaper card of the suit",
    "other_card": "played another card of the suit",
}


def kind_of(view: View, played: Action, suggested: Action) -> str | None:
    """The first that fits, in the order of `KINDS`. `None` if the two come to the same thing."""
    if played == suggested:
        return None
    if not played.call and suggested.call and played._replace(call=True) in view.legal:
        return "last_card"
    if played.kind is ActionKind.NAME_SUIT:
        return "suit_named"
    if played.card is None:
        return "took" if played.kind is ActionKind.TAKE else "drew"
    if suggested.card is None:
        return "played"
    table, cards = table_for(view.rules, view.players), (played.card, suggested.card)
    wild, its_wild = map(view.is_wild, cards)
    effect, its_effect = (table.effect[table.deck.ids[card]] for card in cards)
    if wild != its_wild:
        return "wild_early" if wild else "wild_kept"
    if wild and played.suit != suggested.suit:
        return "suit_named"
    if wild and (played.card.rank != suggested.card.rank or effect != its_effect):
        return "which_wild"
    if played.more != suggested.more and played.card.rank == suggested.card.rank:
        return "set_kept" if suggested.more else "set_played"
    if wild or played.card == suggested.card:
        return None
    if bool(effect) != bool(its_effect):
        return "action_early" if effect else "action_kept"
    if played.card.suit == suggested.card.suit:
        return _within_a_suit(table, view, *cards)
    held, its_held = (sum(own.suit == card.suit and not view.is_wild(own) for own in view.hand) for card in cards)
    return "equal_suit" if held == its_held else "short_suit" if held < its_held else "long_suit"


def _within_a_suit(table: Table, view: View, played: Card, suggested: Card) -> str:
    held, unseen = ([card.rank for card in cards] for cards in (view.hand, view.unseen))
    if held.count(played.rank) > held.count(suggested.rank):
        return "pair_broken"
    if unseen.count(played.rank) > unseen.count(suggested.rank):
        return "live_rank"
    points_count = view.players > 2 or (table.scoring.several_rounds and table.scoring.counts_points)
    return "cheap_card" if points_count and view.points(played) < view.points(suggested) else "other_card"
