"""A rate for each channel of a log, as ``pandas.read_csv`` gives it."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from nyqlab._arguments import positive
from nyqlab._tables import as_frame, read_numbers
from nyqlab.rates.grid import Grid, on_grid
from nyqlab.rates.layouts import check_layout
from nyqlab.rates.pilot import check_request
from nyqlab.rates.stamps import floats, split_clock
from nyqlab.rates.timing import in_order, readings_of

COLUMNS = ["estimate", "low", "high", "asked", "reached", "tolerance", "log_rate", "note"]


def channel_rates(
    log: Any,
    error: float | None = None,
    *,
    rate: float | None = None,
    time: Hashable | None = None,
    unit: str | None = None,
    method: str = "sinc",
    tolerance: Mapping[Hashable, float] | None = None,
    as_is: bool = False,
) -> pd.DataFrame:
    """Return the sampling rate that each channel of a log needs, as :func:`required_rate` would.

    Parameters
    ----------
    log : pandas, polars or Arrow table
        A column for each channel. It may have gaps, blanks, text, and uneven or repeated stamps.
    error : float, optional
        The RMS error to allow, as a share of each channel's standard deviation: 0.05 for 5%.
    rate : float, optional
        The log's rate in hertz. It is needed only if the log has no clock.
    time : column name or False, optional
        The clock. By default it is found among the index and the columns.
    unit : str, optional
        The unit of a numeric clock, as pandas spells it: ``"s"``, ``"ms"``, ``"D"`` or ``"10us"``.
        A name may state it instead (``time_ms``), and a bare ``time`` of fractions is seconds.
    method : {"sinc", "linear", "hold"}
        How you will fill in between samples: a low-pass filter, straight lines, or the last value.
    tolerance : dict, optional
        The RMS error to allow in some channels, in their own units. It overrides ``error``.
    as_is : bool
        A log that does not look like one even series raises a ValueError, with the line of pandas
        that mends it. Pass True to reply that it is one.

    Returns
    -------
    DataFrame
        A row for each numeric channel. ``estimate``, ``low`` and ``high`` are the rate and its
        90% interval, and ``log_rate`` is the rate at which the channel was logged, all in hertz.
        ``asked`` is the error allowed and ``reached`` is what thinning the log gave, as shares;
        ``tolerance`` is ``asked`` in the channel's units. ``note`` says why a value is missing.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> t = np.arange(6000) / 100
    >>> log = pd.DataFrame({"time": t, "slow": 300 * np.sin(np.pi * t), "fast": np.sin(50 * t)})
    >>> nl.channel_rates(log.drop(range(900, 1100)), 0.05)["estimate"].round().to_dict()
    {'slow': 1.0, 'fast': 16.0}
    """
    check_request(error, method)
    table = as_frame(log)
    if not isinstance(tolerance, Mapping | None) or not set(tolerance or ()) <= set(table.columns):
        raise ValueError(f"tolerance must be a dict with keys among {list(table.columns)}.")
    allowed = {name: positive("tolerance", size) for name, size in (tolerance or {}).items()}
    if error is None and not allowed:
        raise ValueError("Give error, such as 0.05 for 5%, or a tolerance for some channels.")
    rate = None if rate is None else positive("rate", rate)
    if table.empty or table.columns.has_duplicates:
        raise ValueError("log must be a table with rows, and a different name for each column.")
    names = set(table.columns)  # An index may hold a clock or a label, but no channel.
    table, clock = split_clock(table, time, unit, rate)
    rows, times = in_order(clock.times)
    values, unread = _channels(table.loc[:, [name in names for name in table]], rows)
    if not as_is:
        options = {"time": time, "unit": unit, "rate": rate}
        check_layout(table, values, times * clock.seconds(rate), options)
    readings, answers = readings_of(times), []
    for name, column in values.items():
        row: dict = {"note": "", "row_rate": rate}
        answers.append(row)
        try:
            if name in unread:
                raise unread[name]
            grid = on_grid(column.to_numpy(), readings)
            row["row_rate"] = 1 / (grid.row_step * clock.unit) if clock.unit else rate
            row["log_rate"] = row["row_rate"] * grid.row_step / grid.step
            _answer(row, grid, error, allowed.get(name), method)
        except ValueError as refusal:
            note = str(refusal).replace("records", "the channel")
            row["note"] = note[0].upper() + note[1:]
        if rate and not math.isclose(row["row_rate"], rate, rel_tol=0.25):
            raise ValueError(
                f"rate is {rate:g} Hz, but the log's clock says {row['row_rate']:.4g} Hz. Leave "
                "rate out, or pass time=False to ignore the clock."
            )
    return pd.DataFrame(answers, values.columns.to_flat_index().rename("channel"), COLUMNS)


def _channels(table: pd.DataFrame, rows: np.ndarray) -> tuple[pd.DataFrame, dict]:
    """Return those ``rows`` of the numeric columns, and why any of them could not be read."""
    values, unread = {}, {}
    for name, column in table.select_dtypes(exclude="bool").items():
        try:
            if (numbers := read_numbers(column)) is not None:
                values[name] = floats(numbers)[rows]
        except ValueError as refusal:
            values[name], unread[name] = np.full(len(rows), np.nan), refusal
    if not values:
        raise ValueError("log has no numeric channel. Check sep= and skiprows= in pd.read_csv.")
    return pd.DataFrame(values, rows), unread


def _answer(
    row: dict, grid: Grid, error: float | None, tolerance: float | None, method: str
) -> None:
    """Fill in a channel's row, as far as it can be answered."""
    spread = float(np.std(grid.values[np.isfinite(grid.values)]))
    asked = error if tolerance is None else tolerance / spread
    if asked is None:
        raise ValueError("No error or tolerance was given for this channel.")
    row.update(asked=asked, tolerance=asked * spread)
    pilot = grid.study(asked, method)
    shares = pilot.advice(relative=tolerance is None, longest_gap=grid.longest_gap)
    row.update({end: share * row["log_rate"] for end, share in shares._asdict().items()})
    if pilot.rate < 1:
        row["reached"] = pilot.thinning_error()
    else:
        row["note"] = "Faster than the log, so not tested by thinning."
