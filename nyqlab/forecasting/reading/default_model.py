"""The model that a forecast uses when it is given none."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from nyqlab.forecasting.reading.columns import (
    MOST_CATEGORIES,
    UNSPACED,
    Columns,
    Kind,
    as_table,
    as_words,
    read_columns,
)

TREES = 50
MOST_TERMS = 1000


def forest(*, classify: bool) -> RandomForestClassifier | TransformedTargetRegressor:
    """Return a model that needs no scaling or tuning, and improves where a linear one stops."""
    if classify:
        return RandomForestClassifier(TREES)
    # Trees stop splitting on a tiny or far-off target.
    return TransformedTargetRegressor(
        RandomForestRegressor(TREES), transformer=StandardScaler(), check_inverse=False
    )


def default_model(
    table: pd.DataFrame, columns: Columns, *, classify: bool
) -> tuple[FunctionTransformer, pd.DataFrame, Pipeline]:
    """Return a reader of such tables, its reading of this one, and a forest behind encoders."""
    numbers, words = columns.numbers, columns.named(Kind.CATEGORY, Kind.FREE_TEXT)
    if numbers.empty and not words:
        reasons = "; ".join(f"{name!r} is {kind}" for name, kind in list(columns.kinds.items())[:5])
        raise ValueError(f"X has no column to learn from: {reasons}.")
    places = {name: place for place, name in enumerate([*numbers, *words])}
    # The empty alternative is a word in every cell, so a fold of blank cells still has one.
    word = rf"[{UNSPACED}]|[^\W{UNSPACED}]+|^"
    terms = TfidfVectorizer(max_features=MOST_TERMS, token_pattern=word, ngram_range=(1, 2))
    # A label that is seen once teaches nothing.
    one_hot = OneHotEncoder(
        handle_unknown="ignore", min_frequency=2, max_categories=MOST_CATEGORIES
    )
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    encoder = make_column_transformer(
        (imputer, [places[name] for name in numbers]),
        (one_hot, [places[name] for name in columns.named(Kind.CATEGORY)]),
        *((terms, places[name]) for name in columns.named(Kind.FREE_TEXT)),
        sparse_threshold=0.05,
    )
    middle = numbers.median()
    spread = (numbers - middle).abs().where(lambda distance: distance > 0).median().fillna(1)
    settings = {"middle": middle, "spread": spread, "words": words}
    reader = FunctionTransformer(_read_anew, kw_args=settings)
    prepared = _prepared(table, numbers, middle, spread, words)
    return reader, prepared, make_pipeline(encoder, forest(classify=classify))


def _read_anew(X: Any, middle: pd.Series, spread: pd.Series, words: list[Hashable]) -> pd.DataFrame:
    read = read_columns((table := as_table(X))[middle.index])
    if read.unclear:
        raise ValueError("\n\n".join(read.unclear.values()))
    return _prepared(table, read.numbers.reindex(columns=middle.index), middle, spread, words)


def _prepared(
    table: pd.DataFrame, numbers: Any, middle: pd.Series, spread: pd.Series, words: list[Hashable]
) -> pd.DataFrame:
    if nested := [name for name in words if table[name].astype(object).map(is_list_like).any()]:
        raise ValueError(
            f"Column {nested[0]!r} holds lists or dicts. Give each of their items a column, as "
            "pd.DataFrame(list(cells)) does, or join their words into one text."
        )
    # Trees work in single precision. Shifting and scaling changes no split's meaning.
    numbers = ((numbers - middle) / spread).clip(-1e30, 1e30)
    texts = [as_words(table[name]) for name in words]
    return pd.concat([numbers, *texts], axis=1, ignore_index=True)
