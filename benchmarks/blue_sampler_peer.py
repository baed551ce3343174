"""Time blue-sampler in the plane. ``benchmarks/designs.py`` runs this in an environment of its own.

Usage: ``python blue_sampler_peer.py N ZERO_REGION``. It prints seconds, mean power and steps.
"""

import importlib
import importlib.util
import statistics
import sys
import time

import numpy as np

WANTED_POWER = 1e-4
DEFAULT_STEPS = 120


def main(n: int, zero_region: float) -> None:
    # The package's front page imports JAX. Its sampler for the plane does not, and only the sampler
    # lets us set the zero region. So the front page is not run.
    spec = importlib.util.find_spec("blue_sampler")
    assert spec is not None
    sys.modules["blue_sampler"] = importlib.util.module_from_spec(spec)
    sampler = importlib.import_module("blue_sampler.run.run_nufft")._nufft_pipeline

    k = np.arange(-int(zero_region), int(zero_region) + 1)
    lengths = np.hypot(k[:, None], k)
    low = (lengths > 0) & (lengths <= zero_region)
    # It empties the lowest frequencies, as many as this share of the free coordinates.
    share = low.sum() / (4 * (n - 1))

    def run(steps: int, seed: int) -> tuple[float, float]:
        start = time.perf_counter()
        points = sampler(n, 2, Chi=share, n_iter=steps, seed=seed, device="cpu", verbose=0)
        seconds = time.perf_counter() - start
        x, y = (np.exp(2j * np.pi * np.outer(k, axis)) for axis in points.astype(float).T)
        return seconds, np.mean(abs(x @ y.T)[low] ** 2) / n

    steps = next(
        (steps for steps in range(10, DEFAULT_STEPS, 5) if run(steps, 0)[1] < WANTED_POWER),
        DEFAULT_STEPS,
    )
    seconds, powers = zip(*(run(steps, 0) for _ in range(7)), strict=True)
    print(statistics.median(seconds), powers[0], steps)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
