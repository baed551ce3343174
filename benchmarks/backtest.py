"""Score the forecast on the tables set aside: ``python -m benchmarks.backtest CACHE LCDB LARGE``.

It prints the tables of ``docs/forecast-backtest.md``, which says what each column means.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks import forecast_tables as tables
from benchmarks.forecast_cases import FACTORS, Case, in_points, places
from benchmarks.forecast_gain_cases import pilot_cases, run_cases
from benchmarks.forecast_gain_trials import read_trials
from benchmarks.forecast_projects import compare_policies
from nyqlab._arguments import Floats
from nyqlab.forecasting import Forecast, Verdict
from nyqlab.forecasting.continuing.extrapolation import Continuation

EXPONENTS = np.linspace(0.02, 1, 50)[:, None]
# Goals, as shares of the pilot's measured error, which is all that a user has to go by.
GOALS = np.array([0.4, 0.55, 0.7, 0.8, 0.9, 1, 1.1, 1.3])
FRESH = {entry.split()[0] for entry in tables.FRESH_CLASSES + tables.FRESH_AMOUNTS}


def bounded_power_law(sizes: Floats, errors: Floats, wanted: Floats) -> Floats:
    """Fit a·n⁻ᵇ + c by least squares, with a, c ≥ 0 and b up to 1."""
    shapes = (sizes / sizes[-1]) ** -EXPONENTS
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    a = np.maximum(centred @ errors / (centred**2).sum(axis=1), 0)
    c = np.maximum(errors.mean() - a * shapes.mean(axis=1), 0)
    a = np.where(c > 0, a, shapes @ errors / (shapes**2).sum(axis=1))
    best = ((a[:, None] * shapes + c[:, None] - errors) ** 2).sum(axis=1).argmin()
    return a[best] * (wanted / sizes[-1]) ** -EXPONENTS[best] + c[best]


def outcomes(cases: Sequence[Case]) -> pd.DataFrame:
    """A row for each case and each size with a known truth, for the error and for the gain."""
    rows = []
    for case in cases:
        curve, truth, sizes = case.curve, case.truth, case.curve.rows * FACTORS
        future, law = Continuation(curve), bounded_power_law(curve.sizes, curve.errors, sizes)
        # Errors near zero would decide a mean in percent.
        unit = 0.01 * (1 if in_points(case) else np.maximum(truth[0], 1e-4 * curve.errors.max()))
        columns = [FACTORS]
        for (estimate, low, high), true, rival in (
            (future.errors(sizes), truth, law),
            (future.gains(sizes), truth[0] - truth, law[0] - law),
        ):
            columns += [*abs(np.array([estimate - true, rival - true, high - low])) / unit]
            columns += [(low - 1e-9 <= true) & (true <= high + 1e-9)]
        labels = (*case[:3], curve.measure.name, curve.rows, len(curve.sizes))
        rows += [(*labels, *row) for row in np.transpose(columns)[np.isfinite(truth)]]
    names = "source table family measure rows runs factor miss law width held"
    return pd.DataFrame(rows, columns=f"{names} gain_miss gain_law gain_width gain_held".split())


def score(part: pd.DataFrame, of: str) -> dict[str, str]:
    miss, law, width, held = (part[of + name] for name in ("miss", "law", "width", "held"))
    families = held.groupby(part.family).mean()
    ratios = miss.groupby(part.family).mean() / law.groupby(part.family).mean()
    # One wild table can decide a mean, on either side.
    typical = (miss.groupby(part.table).mean() / law.groupby(part.table).mean()).median()
    return {
        "Tables": f"{part.table.nunique():,}",
        "Forecasts": f"{len(part):,}",
        "Miss": f"{miss.mean():.1f}",
        "Against the law": f"{miss.mean() / law.mean():.2f}× ({ratios.max():.2f}×)",
        "Median table": f"{typical:.2f}×",
        "Coverage": f"{held.mean():.0%} ({families.min():.0%})",
        "Width": f"{width.mean() / part.width.mean():.2f}×" if of else f"{width.mean():.1f}",
    }


def chances(cases: Sequence[Case]) -> pd.DataFrame:
    """How often goals came true, by the chance that they were given, for each source."""
    rows = []
    for case in cases:
        future, known = Continuation(case.curve), np.isfinite(case.truth)
        ends = future.errors(case.curve.rows * FACTORS[known])
        for goal in GOALS * case.curve.errors[-1]:
            answers = zip(future.chances(goal, ends), case.truth[known] <= goal, strict=True)
            rows += [(case.source.split()[0], *answer) for answer in answers if goal > 0]
    asked = pd.DataFrame(rows, columns=["source", "said", "met"])
    asked["fifth"] = (5 * asked.said).astype(int).clip(upper=4)
    asked = pd.concat([asked.assign(source="all"), asked])
    means = asked.groupby(["source", "fifth"])[["said", "met"]].mean().map("{:.0%}".format)
    table = (means.said + " → " + means.met).unstack(fill_value="")
    return table.rename(columns=lambda fifth: f"{20 * fifth} to {20 * fifth + 20}%")


def verdicts(cases: Sequence[Case]) -> pd.DataFrame:
    """Ask ``rows_for`` for errors from 40% to 130% of the true one at the pilot's size."""
    rows = []
    for case in cases:
        (now, later), result = case.truth[[0, -1]], Forecast(case.curve)
        for goal in now * GOALS * np.isfinite(later):
            if 0 < goal < (min(case.curve.guess, 0.5) if in_points(case) else case.curve.guess):
                verdict = result.rows_for(goal).verdict
                truths = [now <= goal, min(case.truth) <= goal, later > goal, np.nan]
                rows.append((verdict, float(truths[list(Verdict).index(verdict)])))
    right = pd.DataFrame(rows, columns=["verdict", "right"]).groupby("verdict").right
    true = right.mean().dropna().map("{:.0%}".format)
    return pd.DataFrame({"Given": right.size(), "True": true}).fillna("")


def parts_of(pilots: pd.DataFrame) -> dict[str, pd.DataFrame]:
    usual = pilots[pilots.source.isin(["plain", "large"])]
    main = usual[usual.measure.isin(["error rate", "1 − ROC AUC", "RMSE"])]
    return {
        "Independent rows, every measure": usual,
        **{f"… {name}": part for name, part in main.groupby("measure")},
        "… other scorers": usual.drop(main.index),
        "… only the fresh public tables": usual[usual.table.isin(FRESH)],
        "… pilots under 200 rows": usual[usual.rows < 200],
        "… pilots of 200 to 1,600": usual[usual.rows.between(200, 1600)],
        "… pilots of 1,600 to 10,000": usual[usual.rows > 1600],
        **{
            s.capitalize(): pilots[pilots.source == s]
            for s in ("groups", "time order", "simulator")
        },
    }


def print_table(title: str, table: pd.DataFrame) -> None:
    print(f"\n| {' | '.join([title, *table.columns])} |\n{'|---' * (table.shape[1] + 1)}|")
    for name, row in table.iterrows():
        print(f"| {' | '.join(map(str, [name, *row]))} |", flush=True)


def print_scores(title: str, parts: dict[str, pd.DataFrame], of: str = "") -> None:
    print_table(
        title, pd.DataFrame({k: score(part, of) for k, part in parts.items() if len(part)}).T
    )


def main() -> None:
    cache, lcdb, large = places(__doc__)
    trials = read_trials(cache, set_aside=True)
    # A project's curve was chosen for its fall, so it is no fair sample of curves.
    cases = pilot_cases(trial for trial in trials if trial.kind != "project")
    parts = parts_of(outcomes(cases).query("2 <= factor <= 8"))
    print_scores("Gain", parts, "gain_")
    print_scores("Error", parts)
    print_table("Chance", chances(cases))
    print_table("Policy", compare_policies(trials))
    print_table("Verdict", verdicts(cases))
    cases = [case for case in run_cases(trials, cache, lcdb, large) if case.set_aside]
    runs = outcomes(cases).query("4 <= factor <= 8")
    parts = {str(source): part for source, part in runs.groupby("source")}
    parts["LCDB, three or four runs"] = runs[runs.source.str.startswith("LCDB") & (runs.runs < 5)]
    print_scores("Runs, error", parts)
    print_scores("Runs, gain", parts, "gain_")
    print_table("Runs, chance", chances(cases[::5]))


if __name__ == "__main__":
    main()
