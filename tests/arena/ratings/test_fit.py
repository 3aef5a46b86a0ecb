"""The fit is TrueSkill, and it settles on records that defeat simpler methods."""

import itertools
import math
import warnings

import numpy as np
import pytest

from crazy8_arena.ratings import RatingError, fit, rate
from crazy8_arena.ratings.chain import Chain, Gaussians
from crazy8_arena.ratings.truncation import evidence
from support.simulated_results import block, by_bot, mus, names, places_of, record, round_robin

with warnings.catch_warnings(action="ignore"):
    import trueskill

pytestmark = pytest.mark.filterwarnings("error")

PACKAGE = trueskill.TrueSkill(tau=0, draw_probability=0.02)


def package_rate(ratings, places):
    return [rating for (rating,) in PACKAGE.rate([(r,) for r in ratings], list(places), min_delta=1e-9)]


def package_fit(size, outcomes):
    """Plain expectation propagation through the package: divide one game out, rate it, go halfway."""
    prior = np.array([PACKAGE.create_rating().pi, PACKAGE.create_rating().tau])
    beliefs = np.tile(prior, (size, 1))
    messages = [np.zeros((len(bots), 2)) for bots, _, _ in outcomes]
    for _ in range(2000):
        before = beliefs.copy()
        for (bots, places, count), message in zip(outcomes, messages, strict=True):
            without = beliefs[list(bots)] - message
            rated = package_rate([trueskill.Rating(tau / pi, pi**-0.5) for pi, tau in without], places)
            move = (np.array([(r.pi, r.tau) for r in rated]) - without - message) / 2
            message += move
            beliefs[list(bots)] += count * move
        if np.abs(beliefs - before).max() < 1e-6:
            return beliefs[:, 1] / beliefs[:, 0], beliefs[:, 0] ** -0.5
    raise AssertionError("the reference fit did not settle")


@pytest.mark.parametrize(
    "places",
    [
        (1, 2),
        (2, 1),
        (1, 1),
        (3, 1, 2),
        (1, 2, 2, 4),
        (3, 1, 3, 1),
        (1, 1, 1, 1, 1),
        (6, 5, 4, 3, 2, 1),
        (2, 8, 2, 1, 5, 2, 6, 6),
    ],
)
def test_a_single_game_agrees_with_the_package(places):
    rows = by_bot(rate(names(len(places)), [block(range(len(places)), places)]).overall)
    expected = package_rate([PACKAGE.create_rating()] * len(places), places)
    assert [row.mu for row in rows] == pytest.approx([r.mu for r in expected], abs=1e-4)
    assert [row.sigma for row in rows] == pytest.approx([r.sigma for r in expected], abs=1e-4)


@pytest.mark.parametrize("seats", range(2, 9))
def test_the_vectorised_update_equals_the_package(seats):
    rng = np.random.default_rng(seats)
    mean, variance = rng.normal(25, 4, (seats, 40)), rng.uniform(0.01, 8, (seats, 40)) ** 2
    tied = rng.random((seats - 1, 40)) < 0.25
    chain = Chain(mean, variance, Gaussians.flat(*tied.shape))
    for _ in range(10):
        chain.refine(tied)
    mu, sigma = mean + variance * chain.gradient(), (1 / variance + chain.skill_precision()) ** -0.5
    for game in range(40):
        before = map(trueskill.Rating, mean[:, game], variance[:, game] ** 0.5)
        after = package_rate(before, [0, *np.cumsum(~tied[:, game])])
        assert mu[:, game] == pytest.approx([r.mu for r in after], abs=1e-4)
        assert sigma[:, game] == pytest.approx([r.sigma for r in after], abs=1e-4)


@pytest.mark.parametrize(
    "outcomes",
    [
        [((0, 1), (1, 2), 7), ((0, 1), (2, 1), 3), ((1, 2), (1, 1), 1), ((2, 3), (1, 2), 4)],
        [((0, 1, 2), (1, 2, 3), 3), ((1, 2, 3), (3, 1, 1), 2), ((0, 2, 3), (2, 3, 1), 1)],
    ],
)
def test_many_games_agree_with_a_fit_through_the_package(outcomes):
    rows = by_bot(rate(names(4), [block(bots, [places] * n) for bots, places, n in outcomes]).overall)
    mu, sigma = package_fit(4, outcomes)
    assert [row.mu for row in rows] == pytest.approx(mu, abs=1e-3)
    assert [row.sigma for row in rows] == pytest.approx(sigma, abs=1e-3)


def test_couplings_are_the_slopes_of_the_gradient():
    rng = np.random.default_rng(0)
    mean, gaps = rng.normal(0, 3, (5, 10)), Gaussians.flat(4, 10)
    Chain(mean, 1.0, gaps).refine(rng.random((4, 10)) < 0.3)

    def at(means):
        chain = Chain(means, 0.0, gaps)
        chain.propagate()
        return chain

    couplings = {(upper, lower): value for upper, lower, value in at(mean).couplings()}
    for upper, lower in itertools.combinations(range(5), 2):
        slope = at(mean + np.eye(5)[:, [lower]]).gradient()[upper] - at(mean).gradient()[upper]
        assert couplings[upper, lower] == pytest.approx(slope, abs=1e-9)


def test_evidence_is_smooth_through_upsets_that_the_package_cannot_rate():
    with pytest.raises(FloatingPointError):
        package_rate([trueskill.Rating(0, 1), trueskill.Rating(400, 1)], (1, 2))
    lead = np.linspace(-500, -5, 5000)
    precision, weighted = evidence(lead, np.ones(5000), np.zeros(5000, bool))
    assert (np.diff(precision) < 0).all()
    # Against such odds the excess over the draw margin is exponential, with mean and deviation 1 / deficit.
    margin, far = trueskill.calc_draw_margin(0.02, 2, PACKAGE), lead < -25
    deficit = margin - lead[far]
    assert (precision + 1)[far] == pytest.approx(deficit**2, rel=0.01)
    assert ((weighted + lead) / (precision + 1))[far] - margin == pytest.approx(1 / deficit, rel=0.01)


def test_a_bot_that_always_loses_comes_last():
    games = round_robin(np.random.default_rng(0), [25, 26, 24, -1000], 2000)
    rows = rate(names(4), games).overall.rows
    assert [row.bot for row in rows] == [1, 0, 2, 3]
    assert (rows[-1].wins, rows[-1].rank_interval) == (0, (4, 4))
    assert rows[0].mu - rows[2].mu == pytest.approx(2, abs=0.4)


def test_a_clean_sweep_widens_the_gap_with_its_length():
    ratings = [mus(rate(names(2), [record(0, 1, wins, 0)]).overall) for wins in (1, 100, 100_000)]
    assert 25 < ratings[0][0] < ratings[1][0] < ratings[2][0] < 45
    assert [pair.sum() for pair in ratings] == pytest.approx([50] * 3)


@pytest.mark.parametrize("versions", [30, 300])
def test_a_chain_of_versions_keeps_every_step(versions):
    games = [record(i + 1, i, 1030, 930, 40, deal_set=i) for i in range(versions - 1)]
    steps = np.diff(mus(rate(names(versions), games).overall))
    alone = np.diff(mus(rate(names(2), games[:1]).overall)).item()
    assert (steps > 0).all()
    assert (steps < alone).all()
    if versions == 30:  # Over a longer chain the prior, which pulls on every version, shortens the steps.
        assert steps == pytest.approx(alone, rel=0.05)


def test_an_upset_across_a_chain_of_sweeps_converges():
    games = [record(i + 1, i, 20_000, 0, deal_set=i) for i in range(29)]
    ratings = mus(rate(names(30), [*games, record(0, 29, 1, 0, 1, deal_set=99)]).overall)
    assert (np.diff(ratings) > 5).all()
    assert ratings[-1] - ratings[0] > 300


def test_two_groups_are_placed_by_the_few_games_that_join_them():
    groups = [record(0, 1, 50_000, 50_000), record(2, 3, 50_000, 50_000, deal_set=1)]
    ratings = mus(rate(names(4), [*groups, record(1, 2, 15, 5, deal_set=2)]).overall)
    assert ratings[1] - ratings[2] == pytest.approx(PACKAGE.ppf(0.75) * math.sqrt(2) * PACKAGE.beta, rel=0.05)
    assert ratings[[0, 2]] == pytest.approx(ratings[[1, 3]], abs=0.01)


def test_groups_that_never_met_are_rated_as_if_alone():
    first, second = record(0, 1, 700, 300), record(2, 3, 40, 60)
    together = mus(rate(names(4), [first, second]).overall)
    assert together[:2] == pytest.approx(mus(rate(names(4), [first]).overall)[:2], abs=1e-4)
    assert together[2:] == pytest.approx(mus(rate(names(4), [second]).overall)[2:], abs=1e-4)


@pytest.mark.parametrize("seed", range(60))
def test_lopsided_records_converge(seed):
    rng = np.random.default_rng(seed)
    seats = int(rng.choice([2, 2, 3, 4, 8]))
    size = seats + int(rng.integers(12))
    games = []
    for deal_set in range(rng.integers(1, 2 * size)):
        places = np.sort(places_of(rng.normal(0, rng.choice([0.3, 10]), (1, seats))))
        seating = np.sort(rng.choice(size, seats, replace=False))[:: rng.choice([1, 1, 1, -1])]
        games.append(block(seating.tolist(), places.repeat(int(10 ** rng.uniform(0, 4)), 0), deal_set=deal_set))
    rows = rate(names(size), games).overall.rows
    assert np.mean([row.mu for row in rows]) == pytest.approx(25)
    assert all(0 < row.sigma <= PACKAGE.sigma for row in rows)
    assert all(row.mu_interval[0] < row.mu < row.mu_interval[1] for row in rows if row.mu_interval)


@pytest.mark.parametrize(("seats", "deals"), [(2, 6000), (4, 1000), (8, 3000)])
def test_close_skills_are_recovered(seats, deals):
    skills = 25 + 0.3 * (np.arange(8) - 3.5)  # Neighbours are two points of win rate apart.
    table = rate(names(8), round_robin(np.random.default_rng(seats), skills, deals, seats=seats)).overall
    assert [row.bot for row in table.rows] == list(range(7, -1, -1))
    assert mus(table) == pytest.approx(skills, abs=0.1)


def test_not_converging_is_an_error_that_names_the_division(monkeypatch):
    monkeypatch.setattr(fit, "MAX_PASSES", 2)
    with pytest.raises(RatingError, match=r"action with 2 players: .* 1000 games did not converge"):
        rate(names(2), [record(0, 1, 1000, 0, variant="action")])
