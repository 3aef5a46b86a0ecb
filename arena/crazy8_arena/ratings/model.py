"""The TrueSkill model's parameters, and how much play a rating needs."""

import warnings

with warnings.catch_warnings():
    # A docstring in trueskill 0.4.5 has a bad escape, which Python reports when it compiles the package.
    warnings.filterwarnings("ignore", message=".*invalid escape sequence")
    import trueskill

# A version of a bot never changes, so its skill does not drift; and ties are rare in card games.
TRUESKILL = trueskill.TrueSkill(tau=0, draw_probability=0.02)

PRIOR_MU: float = TRUESKILL.mu
PRIOR_SIGMA: float = TRUESKILL.sigma
PRIOR_PRECISION = PRIOR_SIGMA**-2
LUCK: float = TRUESKILL.beta**2
"""The variance of a bot's performance in one game around its skill."""
DRAW_MARGIN: float = trueskill.calc_draw_margin(TRUESKILL.draw_probability, 2, TRUESKILL)

MIN_DEALS = 30
"""Fewer deals than this say too little about their own spread to give an interval."""
MIN_GAMES = 2 * MIN_DEALS
"""A bot with fewer games is provisional."""
