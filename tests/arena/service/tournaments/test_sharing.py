"""No entrant's private tournaments can hold the arena up."""

import pytest

from crazy8_arena.service.options import Quotas
from crazy8_sdk.game.presets import PRESETS
from support.cli import wait_until
from support.hosting import SMALL_LADDER, hosting, refused

pytestmark = pytest.mark.usefixtures("sandbox")

SAMPLES = ["random", "greedy"]
ENDLESS = {"scoring": "winner_collects", "target": 1_000_000}


def schedule_of(host, tournament):
    return host.arena.store.tournaments.get(int(tournament.id[1:])).plan.schedule


def test_an_entrants_matches_are_small(host, teacher):
    ann = host.client("ann")
    assert ann.estimate(bots=SAMPLES, deals=10_000).matches == 200
    assert ann.estimate(bots=SAMPLES, deals=100, variants="colours-500").matches >= 40
    with refused("RESOURCE_EXHAUSTED", "deals_per_match may be at most 100"):
        ann.run(bots=SAMPLES, deals=10_000, deals_per_match=10_000)
    assert teacher.estimate(bots=SAMPLES, deals=10_000, deals_per_match=10_000).matches == 2


@pytest.mark.parametrize(("variant", "most"), [("classic", 100), ("colours-500", 5)])
def test_so_are_those_of_a_comparison(host, variant, most):
    cy = host.client(f"cy of {variant}")
    comparison = cy.compare("greedy", "random", variants=variant).cancel()
    assert max(len(match.deals) for match in schedule_of(host, comparison).matches("any")) <= most


def test_a_final_does_not_wait_for_private_matches_that_hold_every_worker(tmp_path):
    # The bot keeps to its clock, yet a match takes it a minute or more.
    with hosting(tmp_path) as host:
        slow = host.bot("slow", "time.sleep(0.05); return view.legal[0]")
        hog = host.client("hog").run(bots=[slow, f"twin={slow}"], deals=5000)
        wait_until(lambda: host.arena.director._running[1].execution, "the private matches")
        final = host.client("teacher", admin=True).run(bots=SAMPLES, deals=10)
        wait_until(lambda: final.refresh().info.ended, "the final")
        assert (final.info.status, hog.refresh().info.status) == ("finished", "running")
        assert host.arena.store.tournaments.get(1).matches_played == 0


def test_cancelling_refunds_only_what_was_not_begun(tmp_path):
    quotas = Quotas(private_games_per_day=1000)
    with hosting(tmp_path, quotas=quotas) as host:
        ann, slow = host.client("ann"), host.bot("slow", "time.sleep(0.05); return view.legal[0]")
        tournament = ann.run(bots=[slow, "random"], deals=500)
        wait_until(lambda: getattr(host.arena.director._running[1].execution, "matches_begun", 0) == 3, "3 matches")
        assert tournament.cancel().info.games_played == 0
    with hosting(tmp_path, quotas=quotas) as host, refused("RESOURCE_EXHAUSTED", "you have 700 left"):
        host.client("ann").estimate(bots=SAMPLES, deals=500)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (ENDLESS | {"round_limit": 1000}, "round_limit may be at most 200"),
        (ENDLESS, "lasts over 3,000 moves"),
        ({"move_limit": 10_000}, "move_limit may be at most 2,000"),
    ],
)
def test_house_rules_cannot_stretch_the_quota(host, teacher, rules, message):
    bob, settings = host.client("bob"), {"bots": SAMPLES, "deals": 1, "rules": {"long": rules}}
    with refused("RESOURCE_EXHAUSTED", message):
        bob.run(**settings)
    assert teacher.estimate(**settings).games == 2


def test_presets_the_ladders_variants_and_modest_house_rules_are_allowed(tmp_path):
    long = ENDLESS | {"round_limit": 300}
    ladder = (
        SMALL_LADDER.replace("classic", "long") + "[rules.long]\n" + "".join(f"{k} = {v!r}\n" for k, v in long.items())
    )
    with hosting(tmp_path, ladder) as host:
        rules = {"long": long, "modest": {"base": "colours-500", "hand_size": 6}}
        variants = [*PRESETS, *rules]
        assert host.client("ann").estimate(bots=SAMPLES, deals=1, variants=variants, rules=rules).games == 2 * len(
            variants
        )


def test_a_comparison_of_long_games_plays_in_its_short_stages(host):
    comparison = host.client("di").compare("greedy", "random", variants="colours-500", max_deals=9).wait()
    assert (comparison.info.status, comparison.comparison().deals) == ("finished", 9)
    assert schedule_of(host, comparison).match_count > 2
