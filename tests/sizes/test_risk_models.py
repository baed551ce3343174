"""Sizes for risk models, against published values and scikit-learn's fits."""

import itertools

import numpy as np
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from nyqlab import rows_to_develop, rows_to_validate
from nyqlab.sizes.risk_models import LIMITS


def patients(rows, parameters, prevalence, auc, rng):
    ill = rng.random(rows) < prevalence
    X = rng.normal(size=(rows, parameters))
    X[:, 0] += np.sqrt(2) * special.ndtri(auc) * (ill - 0.5)
    return X, ill


def weights(X, y):
    return LogisticRegression(alpha=1e-9, solver="newton-cholesky").fit(X, y).coef_[0]


@pytest.mark.parametrize(
    ("parameters", "prevalence", "auc", "r_squared", "criteria"),
    [
        (10, 0.3, 0.7, 0.103, (820, 264, 323)),
        (20, 0.12, 0.78, 0.111, (1525, 716, 163)),
        (24, 0.174, 0.89, 0.291, (615, 660, 221)),
    ],
)
def test_rileys_three_sizes(parameters, prevalence, auc, r_squared, criteria):
    size = rows_to_develop(parameters, prevalence=prevalence, auc=auc)
    assert size.r_squared == pytest.approx(r_squared, abs=5e-4)
    assert size.criteria == criteria
    assert size.riley == max(criteria) <= size.rows


@pytest.mark.parametrize(
    ("parameters", "prevalence", "auc", "slope"),
    [(20, 0.12, 0.78, 0.9), (24, 0.174, 0.89, 0.9), (20, 0.5, 0.97, 0.8), (12, 0.95, 0.9, 0.9)],
)
def test_real_fits_have_the_slope_on_average(parameters, prevalence, auc, slope):
    rng = np.random.default_rng(0)
    rows = rows_to_develop(parameters, prevalence=prevalence, auc=auc, slope=slope).rows
    fits = [weights(*patients(rows, parameters, prevalence, auc, rng)) for _ in range(120)]
    slopes = [np.sqrt(2) * special.ndtri(auc) * fit[0] / (fit @ fit) for fit in fits]
    assert np.mean(slopes) == pytest.approx(slope, abs=0.025)


def test_every_corner_of_the_range_is_answered_and_the_classes_may_swap():
    ends = {name: (low, (low + high) / 2, high) for name, (low, high) in LIMITS.items()}
    for prevalence, auc, slope in itertools.product((1e-5, 0.3), ends["auc"], ends["slope"]):
        one, few, many = (
            rows_to_develop(count, prevalence=prevalence, auc=auc, slope=slope).rows
            for count in (1, 10, 1000)
        )
        swapped = rows_to_develop(1000, prevalence=1 - prevalence, auc=auc, slope=slope).rows
        assert 1 <= one <= few < many == pytest.approx(swapped, rel=1e-3)


@pytest.mark.parametrize("prevalence", [0.005, 0.995])
def test_a_tiny_strong_model_still_gets_ten_rows_of_the_rarer_class(prevalence):
    size = rows_to_develop(1, prevalence=prevalence, auc=0.97)
    assert size.riley < size.rows == 2000


def test_validation_sizes_by_rileys_formulas():
    size = rows_to_validate(prevalence=0.12, auc=0.78)
    assert size.rows == size.for_slope == 4128
    assert size.for_ratio == np.ceil(0.88 / 0.12 * (2 * 1.959964 / 0.2) ** 2)
    narrow = rows_to_validate(prevalence=0.12, auc=0.78, auc_width=0.02)
    assert narrow.rows == narrow.for_auc == pytest.approx(25 * size.for_auc, rel=0.01)


def test_validations_of_that_size_scatter_by_the_widths():
    rng, size = np.random.default_rng(0), rows_to_validate(prevalence=0.3, auc=0.8)
    separation, found = np.sqrt(2) * special.ndtri(0.8), []
    for _ in range(200):
        X, ill = patients(size.rows, 1, 0.3, 0.8, rng)
        log_odds = special.logit(0.3) + separation * X
        auc = roc_auc_score(ill[: size.for_auc], log_odds[: size.for_auc])
        ratio = ill[: size.for_ratio].mean() / 0.3
        found.append([weights(log_odds, ill)[0], auc, ratio])
    assert 2 * 1.96 * np.std(found, axis=0) == pytest.approx([0.2, 0.1, 0.2], rel=0.15)


def test_the_results_print_as_sentences():
    size = rows_to_develop(20, prevalence=0.12, auc=0.78)
    assert all(part in str(size) for part in (f"{size.rows:,} rows", "1,525", "12%", "0.78"))
    assert "4,128 rows (about 495 " in repr(rows_to_validate(prevalence=0.12, auc=0.78))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prevalence": 12}, "prevalence is a share, so for 12% give 0.12"),
        ({"auc": 78}, "for 78% give 0.78"),
        ({"auc": 0.5}, "auc must be a share from 0.501 to 0.99"),
        ({"auc": 1}, "auc must be"),
        ({"slope": 90}, "slope is a share"),
        ({"slope": 1}, "slope must be"),
        ({"prevalence": 0}, "prevalence must be"),
        ({"parameters": 0}, "parameters must be a whole number"),
    ],
)
def test_a_bad_argument_is_named_with_its_cure(change, message):
    with pytest.raises(ValueError, match=message):
        rows_to_develop(**{"parameters": 20, "prevalence": 0.12, "auc": 0.78} | change)


@pytest.mark.parametrize("name", ["slope_width", "auc_width", "ratio_width"])
def test_a_width_given_as_a_percentage_is_refused(name):
    with pytest.raises(ValueError, match=f"{name} is a share, so for 20% give 0.2"):
        rows_to_validate(prevalence=0.12, auc=0.78, **{name: 20})
