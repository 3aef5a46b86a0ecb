"""What a hosted arena's home page tells an entrant."""

from __future__ import annotations

from dataclasses import dataclass

from markupsafe import Markup

from crazy8_arena.store.database import timestamp
from crazy8_arena.web.site.visit import Visit
from crazy8_sdk.game.rules import Rules, stored_rules


@dataclass(frozen=True)
class Entering:
    welcome: Markup
    deadline: str | None
    """The reader's own."""
    extended: bool
    passed: bool
    rules: dict[str, Rules]


def entering(visit: Visit) -> Entering:
    deadlines, ladder = visit.arena.deadlines, visit.arena.store.ladder.record()
    deadline = deadlines.of(visit.caller.owner)
    rules = {name: stored_rules(settings) for name, settings in ladder.settings.items()} if ladder else {}
    return Entering(
        welcome=visit.request.app.state.welcome.html(),
        deadline=deadline,
        extended=deadline != deadlines.general,
        passed=deadline is not None and deadline < timestamp(),
        rules=rules or {"classic": Rules.preset("classic")},
    )
