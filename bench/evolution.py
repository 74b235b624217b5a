"""A small evolution strategy, for tuning against a noisy measure."""

import numpy as np

OFFSPRING = 16


def evolve(fitness, middle, widths, floor, generations):
    """The point near `middle`, and not below `floor`, at which `fitness(point, seed)` is greatest.

    Every trial draws a fresh seed above 2**32. The benchmarks use small ones.
    """
    weights = np.log(OFFSPRING / 2 + 0.5) - np.log(np.arange(1, OFFSPRING // 2 + 1))
    weights /= weights.sum()
    random, path = np.random.default_rng(), []
    for generation in range(generations):
        steps = random.standard_normal((OFFSPRING // 2, len(middle)))
        steps = np.stack([steps, -steps], axis=1).reshape(OFFSPRING, -1)
        trials = np.maximum(middle + widths * steps, floor)
        scores = np.array([fitness(trial, int(random.integers(2**32, 2**63))) for trial in trials])
        best = steps[np.argsort(-scores)[: len(weights)]]
        middle = np.maximum(middle + widths * (weights @ best), floor)
        widths = widths * np.exp(0.08 * (weights @ best**2 - 1))
        path.append(middle)
        print(f"generation {generation}: median {np.median(scores):,.5g}", flush=True)
    return np.mean(path[-max(generations // 4, 1) :], axis=0)
