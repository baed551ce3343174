"""The sizes of chapters 16 and 17, beside the simulations that one would otherwise run.

Each peer bisects on the size, to within 2%, from a bracket of a half to twice our answer, which
flatters it. It runs 2,000 paired tests or 100 logistic fits at each step. The remark is the answer.

``python -m benchmarks.sizes`` prints the table in docs/sizes.md: the calibration slopes of real
fits at ``rows_to_develop``'s size, on predictors that its equations do not assume.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import optimize, special, stats

from benchmarks.harness import Case
from nyqlab import rows_to_compare, rows_to_develop
from nyqlab._arguments import Floats

Shape = tuple[int, int]
Draw = Callable[[np.random.Generator, Shape], Floats]

POOL, TEST_ROWS, FITS = 200_000, 10_000, 300
STUDIES = [(10, 0.3, 0.7), (20, 0.12, 0.78), (24, 0.174, 0.89), (5, 0.02, 0.85), (30, 0.5, 0.97)]
PREDICTORS: dict[str, Draw] = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "Correlated, 0.5": lambda rng, shape: rng.normal(size=shape) + rng.normal(size=(shape[0], 1)),
    "Binary, 30% ones": lambda rng, shape: rng.binomial(1, 0.3, shape).astype(float),
    "Binary, 3% ones": lambda rng, shape: rng.binomial(1, 0.03, shape).astype(float),
    "Log-normal": lambda rng, shape: rng.lognormal(size=shape),
}


def logistic_fit(X: Floats, y: Floats) -> Floats:
    """The intercept and weights of maximum likelihood, by Newton's method with short steps."""
    X = np.column_stack([np.ones(len(X)), X])
    weights = np.zeros(X.shape[1])
    for _ in range(25):
        risk = special.expit(X @ weights)
        curvature = (X.T * (risk * (1 - risk))) @ X + 1e-9 * np.eye(len(weights))
        step = np.linalg.solve(curvature, X.T @ (y - risk))
        weights += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-3:
            break
    return weights


def true_risks(score: Floats, prevalence: float, auc: float) -> Floats | None:
    """Risks with log-odds linear in ``score``, or None if no such risks reach the AUC."""
    levels, level_of, counts = np.unique(
        stats.zscore(score).round(2), return_inverse=True, return_counts=True
    )

    def risks(scale: float) -> Floats:
        def excess(shift: float) -> float:
            return np.average(special.expit(scale * levels + shift), weights=counts) - prevalence

        return special.expit(scale * levels + optimize.brentq(excess, -500, 500))

    def excess_auc(scale: float) -> float:
        ill = counts * risks(scale)
        well = counts - ill
        return ill @ (well.cumsum() - well / 2) / (ill.sum() * well.sum()) - auc

    return risks(optimize.brentq(excess_auc, 0.01, 30))[level_of] if excess_auc(30) > 0 else None


def slopes(X: Floats, risk: Floats, rows: int, fits: int, rng: np.random.Generator) -> Floats:
    """The calibration slope of each of several fits to ``rows`` rows drawn from a pool."""
    found = []
    for _ in range(fits):
        train, test = rng.integers(len(X), size=rows), rng.integers(len(X), size=TEST_ROWS)
        weights = logistic_fit(X[train], rng.binomial(1, risk[train]).astype(float))
        found.append(logistic_fit(X[test] @ weights[1:], risk[test])[1])
    return np.array(found)


def bisected(enough: Callable[[int], bool], near: int) -> str:
    low, high = near / 2, near * 2.0
    while high > 1.02 * low:
        middle = math.sqrt(low * high)
        low, high = (low, middle) if enough(round(middle)) else (middle, high)
    return f"{high:,.0f} rows"


def our_comparison(difference: float) -> Callable[[], str]:
    return lambda: f"{rows_to_compare(difference, disagreement=0.1):,} rows"


def simulated_comparison(difference: float) -> Callable[[], str]:
    def enough(rows: int) -> bool:
        rng = np.random.default_rng(0)
        disagreements = rng.binomial(rows, 0.1, 2000)
        losses = rng.binomial(disagreements, (1 - difference / 0.1) / 2)
        return np.mean(stats.binom.cdf(losses, disagreements, 0.5) <= 0.025) >= 0.8

    return partial(bisected, enough, rows_to_compare(difference, disagreement=0.1))


def our_development(parameters: int) -> Callable[[], str]:
    return lambda: f"{rows_to_develop(parameters, prevalence=0.12, auc=0.78).rows:,} rows"


def simulated_development(parameters: int) -> Callable[[], str]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(POOL, parameters))
    risk = true_risks(X.sum(axis=1), 0.12, 0.78)
    assert risk is not None
    near = rows_to_develop(parameters, prevalence=0.12, auc=0.78).rows

    def enough(rows: int) -> bool:
        return bool(slopes(X, risk, rows, 100, rng).mean() >= 0.9)

    return partial(bisected, enough, near)


def case(name: str, size: str, ours: Callable, peer: Callable, argument: float) -> Case:
    return Case(name, size, partial(ours, argument), "simulation", partial(peer, argument), 2)


CASES = [
    case("rows_to_compare", "a difference of 0.05", our_comparison, simulated_comparison, 0.05),
    case("rows_to_compare", "a difference of 0.002", our_comparison, simulated_comparison, 0.002),
    case("rows_to_develop", "10 parameters", our_development, simulated_development, 10),
    case("rows_to_develop", "100 parameters", our_development, simulated_development, 100),
]


def main() -> None:
    rng = np.random.default_rng(0)
    sizes = [rows_to_develop(p, prevalence=u, auc=auc) for p, u, auc in STUDIES]
    print("| Parameters, prevalence, AUC |", " | ".join(str(s)[1:-1] for s in STUDIES), "|")
    print("|---" * (len(STUDIES) + 1) + "|")
    print("| `rows` |", " | ".join(f"{size.rows:,}" for size in sizes), "|")
    for name, draw in PREDICTORS.items():
        cells = []
        for size in sizes:
            X = draw(rng, (POOL, size.parameters))
            score = X @ np.linspace(1, 0, size.parameters)  # From strong predictors to useless.
            risk = true_risks(score, size.prevalence, size.auc)
            found = None if risk is None else slopes(X, risk, size.rows, FITS, rng)
            cells.append("out of reach" if found is None else f"{found.mean():.2f}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
