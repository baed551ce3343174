"""Awkward tables: each works, or gets a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import nyqlab
from nyqlab._estimators import seeded
from nyqlab.forecasting import ForecastWarning
from nyqlab.forecasting.reading import default_model
from nyqlab.forecasting.reading.columns import Kind, read_columns
from nyqlab.forecasting.reading.pilot import read_pilot
from nyqlab.forecasting.reading.replies import Replies

ROWS = 120
RNG = np.random.default_rng(0)
X = RNG.normal(size=(ROWS, 3))
Y = (X[:, 0] + 0.3 * RNG.normal(size=ROWS) > 0).astype(int)
NOISE = RNG.integers(2, size=ROWS)
TREE = DecisionTreeClassifier()


def forecast(*arguments, **options):
    return nyqlab.forecast(*arguments, random_state=0, progress=False, **options)


def read(table, target, model=None, **options):
    return read_pilot(model, table, target, Replies(**options), np.random.default_rng(0))


def held_out(pilot):
    """Return the predictions for the odd rows, after training on the even ones."""
    model = seeded(pilot.estimator, np.random.default_rng(0))
    return model.fit(pilot.X[::2], pilot.y[::2]).predict(pilot.X[1::2])


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr(default_model, "TREES", 3)


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        (X.tolist(), Y.tolist()),
        (X, Y[:, None]),
        (X, Y.astype(bool)),
        (X, np.array(["no", "yes"])[Y]),
        (X, pd.Series(Y).map({0: "no", 1: "yes"}).astype("category")),
        (X, pd.Series(Y, dtype="Int64")),
        (pd.DataFrame(X, index=np.arange(ROWS)[::-1] // 2), pd.DataFrame({"y": Y})),
    ],
)
def test_containers_and_label_types_do_not_matter(table, labels):
    expected = forecast(GaussianNB(), X, Y).error_at(500)
    assert forecast(GaussianNB(), table, labels).error_at(500) == pytest.approx(expected)


def test_sorted_labels_and_forty_rows():
    order = np.argsort(Y[:40])
    assert forecast(LogisticRegression(), X[order], Y[order]).error_at(40).estimate < 0.25


def test_a_class_with_two_members_is_named():
    with pytest.warns(ForecastWarning, match=r"two members of 1 of the classes \(7\)"):
        assert forecast(TREE, X, np.r_[7, 7, Y[2:]]).error_at(500).estimate < 0.3


@pytest.mark.parametrize("model", [TREE, None])
def test_wide_sparse_rows_and_their_copies(model):
    wide = sparse.hstack([sparse.coo_array(X), sparse.coo_array((ROWS, 120))])
    twice = model, sparse.vstack([wide, wide]), np.r_[Y, Y]
    with pytest.raises(ValueError, match="120 rows repeat"):
        forecast(*twice)
    assert forecast(*twice, keep_repeats=False).curve.rows == ROWS


def test_a_text_pipeline_takes_a_list():
    texts = [f"{['dull', 'fine'][label]} film number {i}" for i, label in enumerate(Y)]
    result = forecast(make_pipeline(CountVectorizer(), MultinomialNB()), texts, Y)
    assert result.error_at(ROWS).estimate < 0.05


def test_groups_are_never_split():
    groups = np.arange(ROWS) % 30
    near_copies, labels = X[groups] + 0.1 * X, NOISE[groups]
    assert forecast(TREE, near_copies, labels, groups=False).error_at(ROWS).estimate < 0.2
    with pytest.warns(ForecastWarning, match="no better than guessing"):
        grouped = forecast(TREE, near_copies, labels, groups=[f"p{g}" for g in groups])
    assert grouped.error_at(ROWS).estimate > 0.3


@pytest.mark.parametrize(
    ("cells", "kind", "first"),
    [
        (["1,5", "2,25", "n/a"], Kind.NUMBER_AS_TEXT, 1.5),
        (["0,125", "1,500"], Kind.NUMBER_AS_TEXT, 0.125),
        ([" 1.5", "2e3", "?"], Kind.NUMBER_AS_TEXT, 1.5),
        (["1970-01-03", "2020-05-01 10:00", None], Kind.TIME, 2),
        (pd.to_datetime(["1970-01-03", None]).tz_localize("UTC"), Kind.TIME, 2),
        (pd.to_timedelta([36, 1], unit="h"), Kind.TIME, 1.5),
        (pd.array([True, False, None]), Kind.NUMBER, 1),
        (["1", "2", "3+"], Kind.CATEGORY, "1"),
        (pd.Categorical([10, 20]), Kind.CATEGORY, "10"),
        ([f"AB-{i}" for i in range(30)], Kind.CATEGORY, "AB-0"),
        ([f"it took {i} days" for i in range(30)], Kind.FREE_TEXT, "it took 0 days"),
        (pd.period_range("1970-01", periods=30, freq="M"), Kind.TIME, 0),
        ([3, np.inf, np.inf], Kind.NUMBER, 3),
        (["3", "4", "5", "6", "8", "rotary"], Kind.CATEGORY, "3"),
    ],
)
def test_columns_are_read_for_what_they_are(cells, kind, first):
    kinds, values, _ = read_columns(pd.DataFrame({"column": cells, "other": 0.5}))
    assert (kinds["column"], values["column"][0]) == (kind, first)


def test_the_default_model_takes_a_mixed_table_and_says_how():
    table = pd.DataFrame(
        {
            "dose": [f"{value:.2f}".replace(".", ",") for value in X[:, 0]],
            "weight": np.where(X[:, 1] > 1, np.nan, X[:, 1]),
            "town": pd.array(RNG.choice(["Ely", "Rye", None], ROWS), dtype="string"),
            "seen": pd.date_range("2020-01-01", periods=ROWS),
            "remark": [f"came back after {i} days" if i % 9 == 0 else None for i in range(ROWS)],
            "<b>": np.nan,
            "blank": None,
        }
    )
    result = forecast(None, table, 3 * X[:, 0])
    assert result.error_at(ROWS).estimate < 1.5
    assert "decimal comma" in result.columns["dose"]
    assert all(name in repr(result) for name in table)
    html = result._repr_mimebundle_()["text/html"]
    assert "10x rule" in html and "&lt;b&gt;" in html and "<b>" not in html
    fitted = result.estimator.fit(table[:100], 3 * X[:100, 0])
    answers = fitted.predict(table[100:])
    assert np.std(answers - 3 * X[100:, 0]) < 1.5
    assert fitted.predict(table[-1:][table.columns[::-1]]) == answers[-1]


def test_the_task_follows_the_target():
    assert read(X, Y).classify
    assert not read(X, np.arange(ROWS)).classify
    assert read(X, pd.Categorical(np.arange(ROWS) % 12)).classify
    assert not read(X, Y, task="regression").classify
    assert read(X, ["1,5", "2,5"] * 60).y[:2].tolist() == [1.5, 2.5]


def test_sizes_too_small_for_the_model_are_left_off_and_named():
    with pytest.warns(ForecastWarning, match="trained on 15 of the 120 rows.*n_neighbors"):
        result = forecast(KNeighborsClassifier(20), X, Y)
    assert result.curve.sizes.tolist() == [30, 60, 90, 108]


def test_a_model_that_only_guesses_is_told_so():
    with pytest.warns(ForecastWarning, match="no better than guessing the commonest class"):
        result = forecast(DummyClassifier(), X, X[:, 0] > 1)
    assert result.rows_for(0.02).verdict == "cannot tell"


class NotANumber(Ridge):
    def predict(self, X):
        return np.full(len(X), np.nan)


COMMAS = pd.DataFrame({"dose": [f"{i},5" for i in range(ROWS)], "a": X[:, 0]})
THOUSANDS = COMMAS.assign(dose=[f"{i + 1},500" for i in range(ROWS)])
ENCODED = make_pipeline(make_column_transformer((OneHotEncoder(), ["dose"])), TREE)


@pytest.mark.parametrize(
    ("model", "table", "target", "options", "message"),
    [
        (TREE, X, np.r_[np.nan, Y[1:]], {}, "y is missing or infinite in 1 of"),
        (TREE, X, ["a", None, " "] * 40, {}, "y is missing or infinite in 80 of"),
        (Ridge(), X, np.r_[np.inf, Y[1:]], {}, "y is missing or infinite in 1 of"),
        (TREE, X, np.ones(ROWS), {}, "single class"),
        (TREE, X, X[:, 0], {}, "continuous"),
        (TREE, X, COMMAS["dose"], {}, "numbers stored as text"),
        (Ridge(), X, ["a", "b"] * 60, {}, "use a classifier"),
        (Ridge(), X, X, {}, "one column"),
        (TREE, X[:50], Y, {}, "each target needs one row"),
        (TREE, X[:12], Y[:12], {}, "at least 20"),
        (TREE, X, Y, {"groups": Y}, "groups has 2"),
        (TREE, X, Y, {"groups": "patient"}, "groups must be one of"),
        (TREE, X, Y, {"identifiers": ["id"]}, "not a column"),
        (TREE, X, Y, {"task": "regression"}, "does not do"),
        (StandardScaler(), X, Y, {}, "scikit-learn model"),
        (DecisionTreeClassifier, X, Y, {}, "with its brackets"),
        (SVC(kernel="precomputed"), X @ X.T, Y, {}, "precomputed"),
        (LogisticRegression(alpha=-1), X, Y, {}, "'alpha' parameter"),
        (KNeighborsClassifier(100), X, Y, {}, "n_neighbors"),
        (NotANumber(), X, Y, {}, "predicted NaN"),
        (Ridge(), THOUSANDS, Y, {}, "'dose' holds numbers stored as text"),
        (None, THOUSANDS, Y, {}, "'dose' holds numbers stored as text, such as '1,500'"),
        (None, COMMAS.assign(dose=COMMAS["dose"] + " mg"), Y, {}, "such as '0,5 mg'"),
        (ENCODED, COMMAS, Y, {}, "handle_unknown"),
        (None, np.zeros((ROWS, 2)), Y, {}, "no column to learn from"),
        (TREE, X, Y, {"time": "date"}, "time must be one of"),
        (TREE, X, Y, {"time": np.arange(ROWS)}, "time must be one of"),
        (None, COMMAS.assign(on=["01/02/2024", "03/04/2024"] * 60), Y, {}, "dayfirst"),
        (None, COMMAS.assign(dose=list(X)), Y, {}, "'dose' holds lists or dicts"),
        (None, COMMAS.to_dict("records"), Y, {}, "holds lists or dicts"),
        (Ridge(), COMMAS.assign(dose=["low", "high"] * 60), Y, {}, "name it in identifiers="),
        (TREE, 3, Y, {}, "each target needs one row"),
        (None, COMMAS.assign(on=["01/02/2024", "03/04/2024"] * 60), Y, {"time": "on"}, "dayfirst"),
    ],
)
def test_bad_input_names_its_cause(model, table, target, options, message):
    with pytest.raises(ValueError, match=message):
        forecast(model, table, target, **options)


TABLE = pd.DataFrame(X, columns=["a", "b", "c"])
AMOUNT = 100 + 10 * X[:, 0] + RNG.normal(size=ROWS)
DAYS = pd.date_range("2023-01-05", periods=ROWS)
SCATTERED = DAYS[0] + pd.to_timedelta(RNG.choice(9000, ROWS, replace=False), unit="D")
STEP = np.arange(ROWS)
REVIEWS = [
    "".join(
        RNG.permutation([*RNG.choice(list("我的这个书店房间东西很是了也还"), 12), "差好"[label]])
    )
    for label in Y
]


def test_a_named_time_is_obeyed_and_a_plain_model_can_read_it():
    dates = DAYS.where(STEP != 7)[::-1]
    pilot = read(
        TABLE.assign(on=dates), AMOUNT, make_pipeline(StandardScaler(), Ridge()), time="on"
    )
    assert pilot.order.tolist() == list(range(ROWS - 1))[::-1]
    assert pilot.notes == ["Left out 1 rows that have no 'on'."]
    assert np.std(held_out(pilot) - pilot.y[1::2]) < 2
    assert read(TABLE.assign(k=STEP), AMOUNT, Ridge(), time="k").X["k"].is_monotonic_increasing


@pytest.mark.parametrize("container", ["pandas", "polars"])
def test_a_pipeline_gets_its_own_container_with_the_identifiers_shuffled(container):
    frame = pytest.importorskip(container).DataFrame({"id": STEP, "a": X[:, 0]})
    model = make_pipeline(make_column_transformer(("passthrough", ["id", "a"])), TREE)
    pilot = read(frame, np.sort(NOISE), model, identifiers=["id"])
    assert type(pilot.X) is type(frame) and sorted(pilot.X["id"]) == list(frame["id"]) == list(STEP)
    assert np.mean(held_out(pilot) != pilot.y[1::2]) > 0.3


MIXED = TABLE.assign(
    town=["Ely", "Rye", None] * 40, review=REVIEWS, on=SCATTERED, n=["1,5", "2"] * 60
)


def test_pyarrow_columns_are_read_like_any_other():
    pyarrow = pytest.importorskip("pyarrow")
    expected = read(MIXED, Y).X
    labels = pd.Series(["no", "yes"], dtype="string[pyarrow]")[Y]
    for table in [MIXED.convert_dtypes(dtype_backend="pyarrow"), pyarrow.table(MIXED)]:
        pd.testing.assert_frame_equal(read(table, labels).X, expected)


def test_the_default_model_ignores_the_setting_for_pandas_output():
    expected = forecast(None, MIXED, Y).error_at(500)
    with config_context(transform_output="pandas"):
        assert forecast(None, MIXED, Y).error_at(500) == expected


@pytest.mark.parametrize(("scale", "shift"), [(1, 1.7e9), (1e-9, 0), (1e40, 0)])
def test_the_default_model_ignores_units(scale, shift):
    expected = np.std(held_out(read(X, AMOUNT)) - AMOUNT[1::2])
    moved = (held_out(read(scale * X + shift, scale * AMOUNT + shift)) - shift) / scale
    assert np.std(moved - AMOUNT[1::2]) == pytest.approx(expected, rel=0.1)


def test_text_without_spaces_is_read_by_its_characters(monkeypatch):
    monkeypatch.setattr(default_model, "TREES", 50)
    assert np.mean(held_out(read(pd.DataFrame({"review": REVIEWS}), Y)) != Y[1::2]) < 0.15


@pytest.mark.parametrize(
    ("written", "classes"),
    [
        ([" no", "yes", "no "], ["no", "yes"]),
        (["None", "Mild", "NA"], ["Mild", "NA", "None"]),
        (["None", "1", "2"], ["1", "2", "None"]),
    ],
)
def test_spaces_are_stripped_and_classes_kept(written, classes):
    assert np.unique(read(X, written * (ROWS // len(written))).y).tolist() == classes
