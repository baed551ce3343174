"""Do with a pilot table what its types and the user's replies say, and ask about the rest."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing

from nyqlab.forecasting.reading.columns import Columns, Kind, as_table
from nyqlab.forecasting.reading.default_model import default_model, forest
from nyqlab.forecasting.reading.estimator import read_estimator, table_for
from nyqlab.forecasting.reading.questions import Neighbours
from nyqlab.forecasting.reading.repeats import distinct_rows, without_totals
from nyqlab.forecasting.reading.replies import (
    Replies,
    check_size,
    read_groups,
    read_identifiers,
    read_time,
)
from nyqlab.forecasting.reading.target import as_column, read_target, remarks_on_classes

MOST_SPARSE_COLUMNS_READ = 100


class Pilot(NamedTuple):
    """A model and its data. Rows with the same number in ``groups`` are never split.

    ``order`` is each row's rank in time, from 0 with ties sharing a rank, if the test rows must
    come after the training rows. ``reader`` is the default model's first step, if it has already
    been applied to ``X``.
    """

    estimator: Any
    X: Any
    y: NDArray[Any]
    groups: NDArray[np.intp]
    classify: bool
    columns: dict[Hashable, str]
    notes: list[str]
    order: NDArray[np.intp] | None = None
    reader: Any = None


def read_pilot(estimator: Any, X: Any, y: Any, replies: Replies, rng: np.random.Generator) -> Pilot:
    """Return the pilot, or raise one ``ValueError`` with every question that is still open."""
    estimator, classify = read_estimator(estimator, replies.task)
    written = as_column(y)
    X, table, features = _read_table(X, len(written))
    replies = replies._replace(identifiers=read_identifiers(replies.identifiers, table))
    groups, moments = read_groups(replies.groups, table), read_time(replies.time, table)

    # Rows that are in question are set aside too, so that they raise no further questions.
    columns, questions = without_totals(table, written, keep=replies.keep_totals)
    notes = []
    if moments is not None and (undated := moments[columns.cells.index].isna()).any():
        notes.append(f"Left out {undated.sum()} rows that have no {replies.time!r}.")
        columns = columns.rows(~undated.to_numpy())
    check_size(groups[columns.cells.index])
    target, about_target = read_target(written[columns.cells.index], classify=classify)
    # A user's own model may know how to read an unclear column.
    unclear = [why for name, why in columns.unclear.items() if not replies.names(name)]
    (questions if estimator is None else notes).extend(unclear)

    identifiers, settled = list(replies.identifiers or []), replies
    seen = [name for name in features if name not in identifiers]
    content = columns.cells[seen] if features else X[columns.cells.index]
    distinct, about_copies = distinct_rows(content, target, groups[columns.cells.index], replies)
    neighbours = Neighbours(columns.rows(distinct), target[distinct], groups, seen, identifiers)
    dates = [
        n for n in columns.named(Kind.TIME) if n not in features and not columns.cells[n].hasnans
    ]
    if replies.time is None and (clock := neighbours.finest_clock(dates)) is not None:
        settled, moments = replies._replace(time=clock), columns.cells[clock]
        notes.append(
            "Rows that are neighbours in the index's dates have like targets, so the model is "
            "tested on later rows. If new rows will not be later ones, pass time=False."
        )
    if questions := questions + about_target + about_copies + neighbours.questions(settled):
        raise ValueError("\n\n".join(questions))

    columns = columns.rows(distinct) if replies.keep_repeats is False else columns
    rows, classify = columns.cells.index.to_numpy(), target.dtype != float
    check_size(groups[rows])
    y = np.array(target[rows].tolist())
    pilot = Pilot(
        estimator,
        _safe_indexing(X, rows) if len(rows) < len(written) else X,
        y,
        groups=pd.factorize(groups[rows])[0],
        classify=classify,
        columns={},
        notes=notes + (remarks_on_classes(y) if classify else []),
        order=None if moments is None else pd.factorize(moments[rows], sort=True)[0],
    )
    return _ready_to_fit(pilot, table.loc[rows, features].infer_objects(), columns, replies, rng)


def _ready_to_fit(
    pilot: Pilot, table: pd.DataFrame, columns: Columns, replies: Replies, rng: np.random.Generator
) -> Pilot:
    """Give the pilot a model if it has none, and its table the form that the model can use."""
    labels = list(replies.identifiers or [])
    # The name of a group or of a moment says nothing of the groups and moments to come.
    names = list(filter(replies.names, columns.named(Kind.CATEGORY, Kind.FREE_TEXT)))
    if pilot.estimator is not None:
        X = table_for(pilot.estimator, pilot.X, table, columns, labels, names, rng)
        return pilot._replace(X=X)
    if table.empty:
        return pilot._replace(estimator=forest(classify=pilot.classify))
    constant = columns.cells.columns[columns.cells.nunique(dropna=False) == 1]
    kinds = columns.kinds | dict.fromkeys(constant, Kind.CONSTANT)
    kinds |= dict.fromkeys(labels + names, Kind.IDENTIFIER)
    kinds = {name: kinds[name] for name in table}
    reader, X, model = default_model(table, columns._replace(kinds=kinds), classify=pilot.classify)
    described = {name: kind.value for name, kind in kinds.items()}
    return pilot._replace(estimator=model, X=X, columns=described, reader=reader)


def _read_table(X: Any, rows: int) -> tuple[Any, pd.DataFrame, list[Hashable]]:
    """Return ``X`` fit to be indexed, its columns with its index's levels, and the former's names.

    The table is indexed by position. Of a wide sparse matrix it has no columns.
    """
    X = sparse.csr_matrix(X) if sparse.issparse(X) else X
    unread = sparse.issparse(X) and X.shape[1] > MOST_SPARSE_COLUMNS_READ
    table = pd.DataFrame(index=range(X.shape[0])) if unread else as_table(X)
    if len(table) != rows or (table.empty and not unread):
        shape = X.shape if unread else table.shape
        raise ValueError(f"X has shape {shape} and y has {rows} rows; each target needs one row.")
    index, features = table.index, list(table.columns)
    table = table.reset_index(drop=True)
    # An unnamed index of whole numbers only says where the rows once were.
    if index.name is not None or index.dtype.kind not in "iu":
        for level, name in enumerate(index.names):
            if (name := f"index {level}" if name is None else name) not in features:
                table[name] = as_table(index.get_level_values(level)).iloc[:, 0]
    return X, table, features
