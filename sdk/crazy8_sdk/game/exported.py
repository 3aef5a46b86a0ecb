"""Events as JSON, in exports and in the line protocol."""

from __future__ import annotations

from typing import Any

from crazy8_sdk.game import events

EXPORT_FORMAT = 1


def event_json(event: events.Event) -> dict[str, Any]:
    """For the events within a round. Cards that the viewer did not see are left out."""
    match event:
        case events.Play(seat, card, suit, call, more):
            extras = {name: value for name, value in (("suit", suit), ("call", call), ("more", more)) if value}
            return {"type": "play", "seat": seat, "card": str(card), **extras}
        case events.Draw(seat, drawn):
            return {"type": "draw", "seat": seat} | ({"card": str(drawn)} if drawn else {})
        case events.Pass(seat):
            return {"type": "pass", "seat": seat}
        case events.Penalty(seat, count, cards):
            return {"type": "penalty", "seat": seat} | ({"cards": [*map(str, cards)]} if len(cards) == count else {})
        case events.NameSuit(seat, suit):
            return {"type": "name_suit", "seat": seat, "suit": suit}
        case events.Reshuffle():
            return {"type": "reshuffle"}
    raise ValueError(f"{event} opens or closes a round")
