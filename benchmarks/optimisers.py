"""Which optimiser finds the best values from 24,000 games? The trial behind `arena tune`, on simulated bots.

    uv run --with cma --with nevergrad --with noisyopt --with optuna --with pybads python benchmarks/optimisers.py

A simulated bot's win rate is a known function of its values. Each optimiser may try 120 sets of values, each on 200
games, and sees the rate with those games' noise. It is marked on the true gain of the values that it recommends.
"""

from __future__ import annotations

import argparse
import math
import time
import warnings
from collections.abc import Callable
from statistics import fmean

import numpy as np
from harness import print_header, print_row

from crazy8_arena.ratings.types import Floats
from crazy8_arena.tune.ranges import Range
from crazy8_arena.tune.search import Search

GENERATIONS, TRIALS, DEALS = 10, 12, 100
BUDGET = GENERATIONS * TRIALS
# In points, for a deal's two games. Between unlike bots, mirroring and taking the luck out save 1.55 times the games
# (benchmarks/compare.py). Like bots save more, so this is the noise at its worst.
DEAL_NOISE = 50 / math.sqrt(2 * 1.55)
# Shape, parameters, and the points between the worst values and the best. `saver` is 13 points ahead of `random`.
PROBLEMS = [
    ("hill", 1, 13),
    ("hill", 2, 13),
    ("hill", 4, 13),
    ("hill", 8, 13),
    ("steps", 4, 13),
    ("corner", 3, 13),
    ("cone", 2, 13),
    ("hill", 4, 5),
]


class Problem:
    """Values run from 0 to 1, and start in the lower half of the win rates."""

    def __init__(self, shape: str, size: int, height: float, seed: int) -> None:
        self.size, self._shape, self._height = size, shape, height
        self._rng = rng = np.random.default_rng([seed, size, 1])
        self._best = rng.integers(0, 2, size) if shape == "corner" else rng.uniform(0.1, 0.9, size)
        while True:
            self.start, self._weights = rng.uniform(0, 1, size), rng.uniform(0.3, 1, size)
            self._signs = rng.choice([-1, 1], size)
            if self._rate(self.start) < height / 2:
                break

    def play(self, values: Floats) -> Floats:
        """By deal."""
        return self._rate(values) + DEAL_NOISE * self._rng.standard_normal(DEALS)

    def loss(self, values: Floats) -> float:
        return -float(self.play(values).mean())

    def share_of_gain(self, values: Floats) -> float:
        return (self._rate(values) - self._rate(self.start)) / (self._height - self._rate(self.start))

    def _rate(self, values: Floats) -> float:
        values = np.clip(np.ravel(values)[: self.size], 0, 1)
        if self._shape == "steps":
            passed = 1 / (1 + np.exp(-25 * self._signs * (values - 0.2 - 0.6 * self._best)))
            return self._height * np.average(passed, weights=self._weights)
        far = np.mean(self._weights * (values - self._best) ** 2)
        shapes = {"hill": math.exp(-16 * far), "corner": math.exp(-4 * far), "cone": max(0, 1 - math.sqrt(5 * far))}
        return self._height * shapes[self._shape]


Optimiser = Callable[[Problem, int], Floats]


def arena_tune(problem: Problem, seed: int) -> Floats:
    ranges = [Range(f"x{at}", float(start), 0.0, 1.0, False, False) for at, start in enumerate(problem.start)]
    search = Search(ranges, TRIALS, str(seed))
    for _ in range(GENERATIONS):
        trials = search.ask()
        search.tell(trials, np.array([problem.play(np.array([*trial.values()])) / 100 for trial in trials]))
    return np.array([*search.best().values()])


def cmaes_alone(problem: Problem, seed: int) -> Floats:
    from cmaes import CMA

    strategy = CMA(problem.start.copy(), 0.4, seed=seed, population_size=TRIALS)
    for _ in range(GENERATIONS):
        trials = [np.clip(strategy.ask(), 0, 1) for _ in range(TRIALS)]
        strategy.tell([(trial, problem.loss(trial)) for trial in trials])
    return strategy.mean


def pycma(problem: Problem, seed: int) -> Floats:
    import cma

    options = {"bounds": [0, 1], "popsize": TRIALS, "seed": seed + 1, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.resize(problem.start, max(2, problem.size)), 0.4, options)
    for _ in range(GENERATIONS):
        trials = strategy.ask()
        strategy.tell(trials, [*map(problem.loss, trials)])
    return strategy.result.xfavorite


def noisyopt_spsa(problem: Problem, seed: int) -> Floats:
    """Its step sizes were chosen by trying them on these problems, since they depend on the size of the gain."""
    from noisyopt import minimizeSPSA

    np.random.seed(seed)
    bounds = [[0, 1]] * problem.size
    return minimizeSPSA(
        problem.loss, problem.start.copy(), bounds=bounds, niter=BUDGET // 2, paired=False, a=0.02, c=0.3
    ).x


def nevergrad_tbpsa(problem: Problem, seed: int) -> Floats:
    import nevergrad

    space = nevergrad.p.Array(init=problem.start).set_mutation(sigma=0.3).set_bounds(0, 1)
    space.random_state.seed(seed)
    return nevergrad.optimizers.TBPSA(space, budget=BUDGET).minimize(problem.loss).value


def optuna_tpe(problem: Problem, seed: int) -> Floats:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    names = [f"x{at}" for at in range(problem.size)]
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(dict(zip(names, problem.start, strict=True)))
    study.optimize(lambda trial: problem.loss(np.array([trial.suggest_float(name, 0, 1) for name in names])), BUDGET)
    return np.array([study.best_params[name] for name in names])


def pybads(problem: Problem, seed: int) -> Floats:
    from pybads import BADS

    options = {"uncertainty_handling": True, "specify_target_noise": True, "noise_final_samples": 0}
    options |= {"max_fun_evals": BUDGET, "display": "off", "random_seed": seed}
    bounds = [np.full(problem.size, end) for end in (0.0, 1.0, 0.02, 0.98)]
    start, noise = np.clip(problem.start, 0.02, 0.98), DEAL_NOISE / math.sqrt(DEALS)
    return BADS(lambda values: (problem.loss(values), noise), start, *bounds, options=options).optimize()["x"]


OPTIMISERS: list[Optimiser] = [arena_tune, cmaes_alone, pycma, noisyopt_spsa, nevergrad_tbpsa, optuna_tpe, pybads]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=30, help="of each problem")
    parser.add_argument("--only", nargs="+", choices=[each.__name__ for each in OPTIMISERS])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    names = [f"{shape} {size}{'' if height == 13 else ', low'}" for shape, size, height in PROBLEMS]
    print_header(["Optimiser", "Runs", *names, "Mean", "CPU"])
    for optimiser in OPTIMISERS:
        if options.only and optimiser.__name__ not in options.only:
            continue
        began, means = time.process_time(), []
        for kind in PROBLEMS:
            problems = [Problem(*kind, seed) for seed in range(options.runs)]
            means.append(fmean(each.share_of_gain(optimiser(each, seed)) for seed, each in enumerate(problems)))
        seconds = (time.process_time() - began) / options.runs / len(PROBLEMS)
        shares = [f"{share:.0%}" for share in (*means, fmean(means))]
        print_row([optimiser.__name__, options.runs, *shares, f"{seconds:.2f} s"])


if __name__ == "__main__":
    main()
