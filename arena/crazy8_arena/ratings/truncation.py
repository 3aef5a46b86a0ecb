"""What one comparison says about the gap between two performances, as a Gaussian.

These stand for TrueSkill's V and W functions, on arrays, and stay finite however great the upset.
"""

import math

import numpy as np

from .model import DRAW_MARGIN
from .types import Bools, Floats

# Beyond this many standard deviations the normal tail nears underflow, and its series is accurate.
_FAR = 30.0

# Three-point Gauss-Legendre. The draw margin is a few hundredths of a standard deviation, so narrow
# that quadrature is accurate and the closed form loses its digits to cancellation.
_NODES = DRAW_MARGIN * math.sqrt(0.6) * np.array([[-1.0], [0.0], [1.0]])
_WEIGHTS = np.array([[5.0], [8.0], [5.0]])


def evidence(mean: Floats, variance: Floats, tied: Bools) -> tuple[Floats, Floats]:
    """Precision and precision x mean of the factor that turns a belief about a gap into its posterior."""
    precision, weighted = _ahead(mean, variance)
    ties = np.flatnonzero(tied)
    if ties.size:
        precision[ties], weighted[ties] = _level(mean[ties], variance[ties])
    return precision, weighted


def _ahead(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    deviation = np.sqrt(variance)
    lead = (mean - DRAW_MARGIN) / deviation
    v = _density_over_tail(lead)
    w = v * (v + lead)
    remaining = variance * (1 - w)
    return w / remaining, (mean * w + deviation * v) / remaining


def _level(mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    mass = _WEIGHTS * np.exp(_NODES * (mean - _NODES / 2) / variance)
    mass /= mass.sum(axis=0)
    centre = (mass * _NODES).sum(axis=0)
    spread = (mass * (_NODES - centre) ** 2).sum(axis=0)
    return 1 / spread - 1 / variance, centre / spread - mean / variance


def _density_over_tail(x: Floats) -> Floats:
    """pdf(x) / cdf(x) of the standard normal."""
    scaled = np.clip(x, -_FAR, _FAR) * -math.sqrt(0.5)
    # NumPy has no erfc, and importing SciPy's takes longer than most fits.
    tail = np.fromiter(map(math.erfc, scaled.data), np.float64, len(scaled))
    ratio: Floats = math.sqrt(2 / math.pi) * np.exp(-scaled * scaled) / tail
    far = np.flatnonzero(x < -_FAR)
    if far.size:
        z = -x[far]
        ratio[far] = z + 1 / z - 2 / z**3 + 10 / z**5 - 74 / z**7
    return ratio
