"""How many patients it takes to develop a risk model for a yes-or-no outcome, or to validate it."""

import math
from dataclasses import dataclass

from nyqlab._arguments import share, whole
from nyqlab.sizes.population import Population
from nyqlab.sizes.testing import rows_for_variance

CONFIDENCE = 0.95
# Riley's limits on the optimism of Nagelkerke's R², and on the margin of the overall risk.
OPTIMISM = RISK_MARGIN = 0.05
# With fewer rows expected in the rarer class, a study may hold none, and the equations fail.
FEWEST_EVENTS = 10
# The range over which the equations for the slope are known to be solved.
LIMITS = {"prevalence": (1e-5, 1 - 1e-5), "auc": (0.501, 0.99), "slope": (0.5, 0.999)}


@dataclass(frozen=True, repr=False)
class DevelopmentSize:
    """What :func:`rows_to_develop` returns. It prints as a sentence.

    Attributes
    ----------
    rows : int
        The size to plan for: at least ``riley``, and enough for the mean calibration slope.
    riley : int
        The largest of ``criteria``.
    criteria : tuple of int
        Riley's three sizes: for the shrinkage, the optimism of R², and the overall risk.
    r_squared : float
        The Cox-Snell R² that the prevalence and the AUC imply.
    """

    rows: int
    riley: int
    criteria: tuple[int, int, int]
    r_squared: float
    parameters: int
    prevalence: float
    auc: float
    slope: float

    def __repr__(self) -> str:
        return (
            f"A logistic regression with {self.parameters:,} "
            f"parameter{'s' * (self.parameters > 1)}, {_describe(self.prevalence, self.auc)} needs "
            f"{_count(self.rows, self.prevalence)} for a mean calibration slope of at least "
            f"{self.slope:g}; Riley's criteria alone ask for {self.riley:,}."
        )


@dataclass(frozen=True, repr=False)
class ValidationSize:
    """What :func:`rows_to_validate` returns. It prints as a sentence.

    Attributes
    ----------
    rows : int
        The size to plan for, which is the largest of the other three.
    for_slope, for_auc, for_ratio : int
        The rows that pin the calibration slope, the AUC, and observed ÷ expected events.
    """

    rows: int
    for_slope: int
    for_auc: int
    for_ratio: int
    prevalence: float
    auc: float
    widths: tuple[float, float, float]

    def __repr__(self) -> str:
        slope, auc, ratio = self.widths
        return (
            f"Validating a model with {_describe(self.prevalence, self.auc)} needs "
            f"{_count(self.rows, self.prevalence)} for {CONFIDENCE:.0%} intervals no wider than "
            f"{slope:g} on the calibration slope, {auc:g} on the AUC and {ratio:g} on "
            "observed/expected events."
        )


def rows_to_develop(
    parameters: int, *, prevalence: float, auc: float, slope: float = 0.9
) -> DevelopmentSize:
    """Return the rows on which to fit an unpenalised logistic regression that gives fair risks.

    The predictors are taken to be Gaussian within each class, with any correlation. Very rare
    binary predictors can spoil the fit. ``slope`` is a mean: about half of all fits miss it.

    Parameters
    ----------
    parameters : int
        Every weight that you will consider, less the intercept. Five categories count as four.
    prevalence : float
        The share of rows with the outcome: 0.12 for 12%.
    auc : float
        The AUC (C statistic) that the true weights would reach, from 0.501 to 0.99.
    slope : float
        The wanted calibration slope on new rows, from 0.5 to 0.999.

    Examples
    --------
    >>> size = nl.rows_to_develop(20, prevalence=0.12, auc=0.78)
    >>> size.riley, size.rows
    (1525, 1854)
    """
    parameters, slope = whole("parameters", parameters), _within_limits("slope", slope)
    prevalence, auc = _within_limits("prevalence", prevalence), _within_limits("auc", auc)
    population = Population(prevalence, auc)
    r_squared, most_r_squared = population.r_squared()

    def rows_for_shrinkage(factor: float) -> int:
        if r_squared >= factor:  # The formula has fallen to zero.
            return 1
        return math.ceil(parameters / ((factor - 1) * math.log1p(-r_squared / factor)))

    criteria = (
        rows_for_shrinkage(slope),
        rows_for_shrinkage(r_squared / (r_squared + OPTIMISM * most_r_squared)),
        rows_for_variance(prevalence * (1 - prevalence), RISK_MARGIN, CONFIDENCE),
    )
    for_slope = population.effective_parameters(parameters) * population.rows_per_parameter(slope)
    for_events = FEWEST_EVENTS / min(prevalence, 1 - prevalence)
    rows = max(*criteria, math.ceil(for_slope), round(for_events))
    return DevelopmentSize(
        rows, max(criteria), criteria, r_squared, parameters, prevalence, auc, slope
    )


def rows_to_validate(
    *,
    prevalence: float,
    auc: float,
    slope_width: float = 0.2,
    auc_width: float = 0.1,
    ratio_width: float = 0.2,
) -> ValidationSize:
    """Return the new rows on which to check a finished risk model, by Riley et al. (2021).

    The model is taken to be well calibrated, with log-odds that are Gaussian within each class.

    Parameters
    ----------
    prevalence : float
        The share of rows with the outcome: 0.12 for 12%.
    auc : float
        The AUC (C statistic) that you expect on the new rows, from 0.501 to 0.99.
    slope_width, auc_width, ratio_width : float
        The whole widths of the 95% intervals on the calibration slope, the AUC, and observed ÷
        expected events, each at most 1: 0.2 is ± 0.1.

    Examples
    --------
    >>> nl.rows_to_validate(prevalence=0.12, auc=0.78).rows
    4128
    """
    prevalence, auc = _within_limits("prevalence", prevalence), _within_limits("auc", auc)
    widths = (
        share("slope_width", slope_width, most=1),
        share("auc_width", auc_width),
        share("ratio_width", ratio_width, most=1),
    )
    # Newcombe's variance of the AUC, for many rows.
    auc_variance = auc * (1 - auc) * ((1 - auc) / (2 - auc) + auc / (1 + auc)) / 2
    variances = (
        Population(prevalence, auc).slope_variance(),
        auc_variance / (prevalence * (1 - prevalence)),
        (1 - prevalence) / prevalence,
    )
    for_slope, for_auc, for_ratio = (
        rows_for_variance(variance, width / 2, CONFIDENCE)
        for variance, width in zip(variances, widths, strict=True)
    )
    rows = max(for_slope, for_auc, for_ratio)
    return ValidationSize(rows, for_slope, for_auc, for_ratio, prevalence, auc, widths)


def _within_limits(name: str, value: float) -> float:
    return share(name, value, *LIMITS[name])


def _describe(prevalence: float, auc: float) -> str:
    return f"a prevalence of {100 * prevalence:g}% and an AUC of {auc:g}"


def _count(rows: int, prevalence: float) -> str:
    return f"{rows:,} rows (about {rows * prevalence:,.0f} with the outcome)"
