"""Each layout is named, and the very line in its message mends it."""

import numpy as np
import pandas as pd
import pytest

from nyqlab import channel_rates, required_rate

T = np.arange(3000) / 100
START = pd.Timestamp("2030-01-20")
DAY = 86400


def tone(frequency, t=T):
    return np.sin(2 * np.pi * frequency * t + 0.3)


def log_of(t, x, **others):
    return pd.DataFrame(
        {"time": START + pd.to_timedelta(np.round(t * 1e6), "us"), "x": x, **others}
    )


def mended(log, layout, **options):
    with pytest.raises(ValueError, match=layout) as question:
        channel_rates(log, 0.05, **options)
    lines = [line.strip() for line in str(question.value).splitlines() if line.startswith("    ")]
    names = {"log": log.copy() if isinstance(log, pd.DataFrame) else log, "pd": pd}
    exec("\n".join(lines), names)
    return names["log"]


def two_sensors(delay=0.003, labels="ab", every=1, offset=50):
    late = (T + delay)[::every]
    other = log_of(late, offset + tone(0.5, late), sensor=labels[1])
    return pd.concat([log_of(T, tone(2), sensor=labels[0]), other], ignore_index=True)


def with_code(code, rows):
    return log_of(T, np.where(np.isin(np.arange(3000), rows), code, 20 + tone(2)))


ROWS = np.arange(3000)
BATCHES = log_of(ROWS // 100 + ROWS % 100 * 1e-4, tone(2))
CADENCES = np.r_[0:20:0.05, 20:21:0.001]
SENSORS = {"a": 4, "b": 1}
LAYOUTS = {
    "stacked": (two_sensors(), "stacked", SENSORS),
    "interleaved": (two_sensors().sort_values("time"), "stacked", SENSORS),
    "same stamps": (two_sensors(0, offset=0), "stacked", SENSORS),
    "in turns": (two_sensors(0.005).sort_values("time"), "stacked", SENSORS),
    "numbered sensors": (two_sensors(labels=[7, 9]), "stacked", SENSORS),
    "one sensor is slow": (two_sensors(every=20), "stacked", SENSORS),
    "one after the other": (two_sensors(31), "stacked", SENSORS),
    "batches": (BATCHES, "on arrival", {"x": 4}),
    "batches with a gap": (BATCHES.drop(range(1000, 1300)), "on arrival", {"x": 4}),
    "two cadences": (log_of(CADENCES, tone(2, CADENCES)), "two cadences", {"x": 4}),
    "two cadences, newest first": (log_of(CADENCES, tone(2, CADENCES))[::-1], "cadences", {"x": 4}),
    "batches, newest first": (BATCHES[::-1], "on arrival", {"x": 4}),
    "no label": (two_sensors().drop(columns="sensor"), "goes back", {"x": 4}),
    "whole seconds": (
        two_sensors().assign(time=lambda x: x["time"].dt.floor("s")),
        "stacked",
        {"a": 4},
    ),
    "reset": (log_of(T % 12.305, tone(2)), "goes back", {"x": 4}),
    "code": (with_code(-999, ROWS[::40]), "codes.*-999", {"x": 4}),
    "one code": (with_code(999.9, [77]), "codes.*999.9", {"x": 4}),
    "zero for no reading": (with_code(0, ROWS[500:520]), "codes", {"x": 4}),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_line_in_the_message_mends_the_log(name):
    log, layout, needs = LAYOUTS[name]
    rates = channel_rates(mended(log, layout), 0.05)["estimate"]
    assert list(rates) == pytest.approx([1.04 * rate for rate in needs.values()], rel=0.06)


def test_sensors_that_report_at_random_times_are_told_apart():
    rng = np.random.default_rng(0)
    t, is_b = np.sort(rng.uniform(0, 30, 6000)), rng.random(6000) < 0.5
    log = log_of(t, tone(2, t) + 50 * is_b, sensor=np.where(is_b, "b", "a"))
    assert channel_rates(mended(log, "stacked"), 0.05)["estimate"].between(4, 4.3).all()


def test_sensors_with_two_labels_are_told_apart():
    slow = two_sensors(0, offset=0).assign(site="north", x=np.tile(tone(0.5), 2))
    log = pd.concat([slow, two_sensors(0, offset=0).assign(site="south")])
    log = log.sort_values("time", kind="stable")
    rates = channel_rates(mended(mended(log, "each 'site'"), "each 'sensor'"), 0.05)
    assert list(rates["estimate"]) == pytest.approx([1.04, 1.04], rel=0.06)


def test_decimal_commas_are_not_labels():
    log = log_of(np.floor(T * 10) / 10, tone(2).round(2), y=tone(3.1).round(2))
    text = log.assign(**{name: log[name].astype(str).str.replace(".", ",") for name in "xy"})
    pd.testing.assert_frame_equal(channel_rates(text, 0.05), channel_rates(log, 0.05))


def as_polars(log):
    pytest.importorskip("pyarrow")
    return pytest.importorskip("polars").from_pandas(log)


def seconds(log):
    return (log["time"] - START).dt.total_seconds()


FORMS = {
    "index": lambda log: log.set_index("time"),
    "unnamed index": lambda log: log.set_index("time").rename_axis(None),
    "day first": lambda log: log.assign(time=log["time"].dt.strftime("%d.%m.%Y %H:%M:%S.%f")),
    "zone name": lambda log: log.assign(time=log["time"].dt.strftime("%Y-%m-%d %H:%M:%S.%f EST")),
    "date and time": lambda log: log.assign(
        time=log["time"].dt.date, clock=log["time"].dt.strftime("%H:%M:%S.%f")
    ),
    "milliseconds": lambda log: log.assign(time_ms=1000 * seconds(log)).drop(columns="time"),
    "polars": as_polars,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["stacked", "batches", "code"])
def test_the_line_suits_the_way_that_the_clock_is_kept(name, form):
    log, layout, _ = LAYOUTS[name]
    rates = channel_rates(mended(FORMS[form](log), layout), 0.05)
    assert 4 < rates["estimate"].iloc[0] < 4.3


@pytest.mark.parametrize("name", ["stacked", "batches", "code"])
def test_the_same_call_works_after_the_line(name):
    log, layout, _ = LAYOUTS[name]
    log = log.assign(ticks=1000 * seconds(log)).drop(columns="time")
    options = {"time": "ticks", "unit": "ms"}
    rates = channel_rates(mended(log, layout, **options), 0.05, **options)
    assert 4 < rates["estimate"].iloc[0] < 4.3


MINUTES = np.arange(4 * 1440)
ROOM = 20 + 2 * tone(1 / 1440, MINUTES) + np.random.default_rng(0).normal(0, 0.04, len(MINUTES))


@pytest.mark.parametrize("written", ["rows", "cells", "with a heartbeat", "either of two"])
def test_rows_written_on_change_are_filled_forward(written):
    log = log_of(60 * MINUTES, np.round(2 * ROOM) / 2)
    if written == "either of two":
        log["y"] = np.round(3 * np.roll(ROOM, 300))
    changed = log.drop(columns="time").diff().ne(0).any(axis=1)
    sparse = log[changed | (MINUTES % 30 == 0) & (written == "with a heartbeat")]
    if written == "cells":
        sparse = log.assign(x=log["x"].where(changed))
    full, filled = (
        channel_rates(rows, 0.2, method="linear").loc["x", "estimate"]
        for rows in (log, mended(sparse, "on change"))
    )
    assert filled == pytest.approx(full, rel=0.1)


@pytest.mark.parametrize("parts", [["year", "month", "day", "hour"], ["date", "hour"]])
def test_a_date_over_several_columns_is_joined(parts):
    hours = np.flatnonzero(np.random.default_rng(0).random(1500) > 0.1)
    stamps = START + pd.to_timedelta(hours, "h")
    log = pd.DataFrame({part.title(): getattr(stamps, part) for part in parts})
    log["x"] = tone(1 / 24, hours)
    rates = channel_rates(mended(log, "several columns"), 0.05)
    assert 2 < rates.loc["x", "estimate"] * DAY < 2.1


def test_hours_with_no_date_are_not_sorted_into_one_day():
    log = pd.DataFrame({"time": pd.date_range("2024", periods=2000, freq="h").time})
    log["x"] = tone(1 / 8, np.arange(2000))
    assert 6 < channel_rates(mended(log, "goes back"), 0.05).loc["x", "estimate"] * DAY < 9


def test_the_user_may_reply_that_the_log_is_right():
    log = with_code(0, ROWS[500:1500])
    expected = required_rate(log["x"], 100, 0.2).estimate
    assert channel_rates(log, 0.2, as_is=True).loc["x", "estimate"] == pytest.approx(expected)


def test_a_series_with_such_a_layout_is_sent_to_channel_rates():
    with pytest.raises(ValueError, match=r"on arrival.*channel_rates"):
        required_rate(BATCHES.set_index("time")["x"], 100, 0.05)


@pytest.mark.parametrize("seed", range(8))
def test_an_even_series_raises_no_question(seed):
    rng = np.random.default_rng(seed)
    valve = T % 3 < 1.5
    log = log_of(
        T + rng.uniform(-0.001, 0.001, 3000) * (seed % 2),
        np.round(rng.uniform(3, 300) * tone(rng.uniform(0.1, 5))),
        flow=10 * valve + rng.normal(0, 0.01, 3000),
        valve=np.where(valve, "open", "shut"),
        session=np.array(list("abc"))[ROWS // 1000],
        counter=ROWS,
        unplugged=np.nan,
        tags=[[1]] * 3000,
        rain=rng.exponential(size=3000).round(1) * (rng.random(3000) < 0.1),
    )
    kept = (rng.random(3000) > rng.uniform(0, 0.4)) & (rng.uniform(3, 10) > T % 10)
    assert len(channel_rates(log[kept], 0.3)) == 5
