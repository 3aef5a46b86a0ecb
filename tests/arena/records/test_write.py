"""An export holds the whole game: it can be played again from the JSON alone."""

import random

from crazy8_arena.records.story import Story
from crazy8_sdk.game import log
from support.games import random_variant


def test_games_of_random_variants_replay_from_their_export(local_arena):
    arena, client = local_arena
    rng, kinds = random.Random(1), set()
    variants = [random_variant(rng) for _ in range(200)]
    rules = {f"v{number}": rules.to_dict() for number, (rules, players) in enumerate(variants) if players == 2}
    tournament = client.run(bots=["random", "greedy"], rules=dict(list(rules.items())[:16]), deals=10, seed=1).wait()
    records = arena.store.matches.records(1, range(tournament.info.games))

    for game, record in zip(tournament.records(), records, strict=True):
        story = Story(game)
        assert sum(1 for _ in story.steps()) == game["moves"]
        assert b"".join(story.state.log) == record
        assert list(story.state.places) == game["places"]
        first = log.decode(story.state.log[0], story.table.deck)
        assert [[str(card) for card in hand] for hand in first.hands] == game["rounds"][0]["hands"]
        for event in (event for played in game["rounds"] for event in played["events"]):
            kinds.add((event.pop("type"), *sorted(event)))
    assert kinds == {
        ("play", "card", "more", "seat"),
        ("play", "call", "card", "more", "seat"),
        ("play", "card", "seat"),
        ("play", "card", "seat", "suit"),
        ("play", "call", "card", "seat"),
        ("play", "call", "card", "seat", "suit"),
        ("draw", "card", "seat"),
        ("pass", "seat"),
        ("penalty", "cards", "seat"),
        ("name_suit", "seat", "suit"),
        ("reshuffle",),
    }
