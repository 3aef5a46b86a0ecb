"""Reviews of real games. The reference is `saver`, which is quick, and each flawed bot is `saver` with one change."""

import json

import pytest

from crazy8_arena.bots.samples import samples
from crazy8_arena.errors import BadInput
from crazy8_arena.review import reading
from crazy8_arena.review.reference import Reference
from crazy8_sdk import Bot, Game
from crazy8_sdk.testing import load_bot
from support.cli import Cli
from support.hosting import hosting, refused
from support.stored_games import stored_tournament, versions_of

TUNED = """
from crazy8_sdk import Bot, Param

class Tuned(Bot):
    at = Param(0, -1, 0)

    @classmethod
    def load(cls):
        cls.loaded = True

    def choose(self, view):
        return self.loaded and view.legal[self.at]
"""
CHANGES = {
    "spender": ("return False, held[action.suit]", "return 2, held[action.suit]"),
    "namer": ("return False, held[action.suit]", "return False, -held[action.suit]"),
    "crasher": ("return max(", "assert self.rng.random() > 0.2; return max("),
    "sound": ("", ""),
}
# Points mean nothing at a table of two, so this makes a bot differ often from `saver`, and play as well.
OTHER_TIES = "held[card.suit], view.points(card)", "held[card.suit], self.rng.random()"


@pytest.fixture(scope="module")
def played(tmp_path_factory, sandbox):
    """Ann's private tournament, t1, on a hosted arena."""
    with hosting(tmp_path_factory.mktemp("review")) as host:
        source = samples()["saver"].read_text().replace(*OTHER_TIES)
        for name, (old, new) in CHANGES.items():
            assert old in source
            (host.folder / f"{name}.py").write_text(source.replace(old, new))
        ann = host.client("ann")
        bots = [host.folder / f"{name}.py" for name in CHANGES]
        with pytest.MonkeyPatch.context() as patch:  # a sealed run adds chance to its seed, and one review in 20 errs
            patch.setattr("crazy8_arena.service.tournaments.drafts._seed", lambda given, sealed: given)
            ann.run(bots=bots, variants=["quick"], deals=50, seed="review", clock={"move_ms": 100}).wait()
        yield host, ann


def review(client, bot, reference=None, choices=800, id=None):
    tournament = client.tournament(id) if id else reading.latest_with(client, bot)
    results = reading.read_results(client, tournament, bot, None, None)
    return reading.review(client, tournament, results, Reference("saver", reference or load_bot("saver")), choices)


@pytest.mark.parametrize(("bot", "flaw"), [("spender", "wild_early"), ("namer", "suit_named"), ("crasher", "fault")])
def test_a_planted_flaw_is_named_first(played, bot, flaw):
    _, ann = played
    first, *others = review(ann, bot).choices.kinds
    assert (first.kind, first.verdict) == (flaw, "costly") and 0 < first.interval[0] < first.cost
    assert others and all(kind.verdict != "costly" for kind in others)
    example = first.examples[0]
    record = ann.game(example.game)
    game = Game.from_record(record, example.move)
    assert record["seats"][game.seat] == bot and tuple(map(str, game.hand(example.seat))) == example.hand


def test_a_sound_bot_gets_no_claim(played):
    _, ann = played
    found = review(ann, "sound")
    assert found.choices.disagreements > 100
    assert {(kind.verdict, kind.examples) for kind in found.choices.kinds} == {("undecided", ())}
    assert (found.games, found.deals) == (300, 150)
    losses = {game.game for game in ann.tournament().games(bot="sound", result="loss")}
    assert found.lost_deals and all(set(deal.games) <= losses for deal in found.lost_deals)
    assert found.wins == found.deals + found.deals_won - len(found.lost_deals)


def test_a_reference_that_fails_is_blamed(played):
    class Broken(Bot):
        def choose(self, view):
            raise KeyError("oops")

    with pytest.raises(BadInput, match=r"(?s)the reference, saver, failed at move \d+ of t1-g.*oops"):
        review(played[1], "sound", Broken)


def test_only_what_the_user_may_see_is_reviewed(played):
    host, _ = played
    store, bob = host.arena.store, host.client("bob")
    pair = versions_of(store, ["one", "two"], "ann")
    sealed = stored_tournament(store, pair, status="paused", sealed=True)
    pruned = stored_tournament(store, pair, deals=5)
    store.matches.prune(pruned.number)
    with refused("NOT_FOUND"):
        review(bob, "sound", id="t1")
    with refused("PERMISSION_DENIED", "when it has ended"):
        review(bob, "one", id=sealed.id)
    found = review(bob, "one")
    assert (found.tournament, found.games, found.choices) == (pruned.id, 10, None)


def test_the_command_reviews_on_a_server(played, tmp_path):
    host, _ = played
    cli = Cli(tmp_path, ARENA_SERVER=host.address, ARENA_TOKEN=host.token("ann"))
    (tmp_path / "noisy.py").write_text(samples()["saver"].read_text() + "\nprint('loading')\n")
    words = "review", "--bot", "namer", "--reference", "noisy.py", "--choices", 500
    done = cli(*words)
    assert "habit: it named another suit" in done.stdout and "from both seats" in done.stdout
    first = json.loads(cli(*words, "--format", "json").stdout)["choices"]["kinds"][0]
    assert f"loses {first['cost']:.1f} games in 100" in done.stdout
    assert f"arena replay {first['examples'][0]['game']}" in done.stderr


def test_a_reference_is_loaded_and_has_its_parameters(cli):
    (cli.folder / "tuned").mkdir()
    (cli.folder / "tuned" / "bot.toml").write_text("[params]\nat = -1\n")
    (cli.folder / "tuned" / "bot.py").write_text(TUNED)
    cli("run", "tuned", "random", "--deals", 3, "--seed", 1)
    assert "differed from tuned in 0 of" in cli("review", "--bot", "tuned", "--reference", "tuned").stdout
