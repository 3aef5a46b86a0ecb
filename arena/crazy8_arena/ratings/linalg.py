"""Dense linear algebra on one thread.

NumPy's `@` and `linalg` call BLAS, whose threads fight the bots for cores and whose rounding changes
with their number. `einsum` does neither, and is fast enough for hundreds of bots.
"""

import numpy as np

from .types import Floats


def product(left: Floats, right: Floats) -> Floats:
    result: Floats = np.einsum("ij,jk->ik", left, right)
    return result


def solve(matrix: Floats, right: Floats) -> Floats:
    """Solve `matrix @ x = right` for a symmetric positive definite matrix, by Cholesky's method."""
    size = len(matrix)
    lower = np.zeros_like(matrix)
    for i in range(size):
        column = matrix[i, i:] - np.einsum("jk,k->j", lower[i:, :i], lower[i, :i])
        lower[i:, i] = column / np.sqrt(column[0])
    x = right.copy()
    for i in range(size):
        x[i] = (x[i] - np.einsum("j,j...->...", lower[i, :i], x[:i])) / lower[i, i]
    for i in reversed(range(size)):
        x[i] = (x[i] - np.einsum("j,j...->...", lower[i + 1 :, i], x[i + 1 :])) / lower[i, i]
    return x


def laplacian(weights: Floats) -> Floats:
    """The precision matrix of independent measurements of differences, each pair with its weight."""
    result: Floats = np.diag(weights.sum(axis=1)) - weights
    return result


def difference_variances(covariance: Floats) -> Floats:
    """The variance of x[i] - x[j] for every pair."""
    own = np.diag(covariance)
    result: Floats = np.maximum(own[:, None] + own - 2 * covariance, 0)
    return result
