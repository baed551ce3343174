"""One function behind sliders: live in Jupyter, and worked out ahead of time for the site."""

import base64
import gzip
import inspect
import itertools
import json
import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from html import escape
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from nyqlab.display.controls import Control, settle
from nyqlab.display.mode import building
from nyqlab.display.render import Bundle, png_bundle, shown_width, to_png, to_svg

# The frames that a page holds for one explorer.
MOST_FIGURES, MOST_TEXTS = 150, 10_000
# Its style is inline because a notebook has no stylesheet of ours.
ANSWER = (
    '<p class="nyq-answer tex2jax_ignore mathjax_ignore" role="status" '
    'style="white-space: pre-line"{data}>{text}</p>'
)

# The position of every control, which names one frame.
Positions = tuple[int, ...]


class Explorer:
    """What :func:`explore` returns. End a cell with it, or pass it to ``display``."""

    def __init__(self, draw: Callable[..., Figure | str], controls: list[Control]) -> None:
        self.draw = draw
        self.controls = controls
        self.start = tuple(control.start for control in controls)
        self._layouts: dict[str, list[Bbox]] = {}

    def frame(self, positions: Positions) -> Any:
        """The figure, or the text, with each control at the given position."""
        frame = self._first if positions == self.start else self._make(positions)
        if isinstance(frame, str) != self._is_text:
            raise ValueError("draw must return a figure at every stop, or text at every stop.")
        return frame

    @cached_property
    def widget(self) -> Any:
        """The live controls above the frame."""
        import ipywidgets  # The site's build has no use for it.

        inputs = []
        for control in self.controls:
            kind = ipywidgets.SelectionSlider if control.slides else ipywidgets.Dropdown
            inputs.append(
                kind(
                    options=[(text, at) for at, text in enumerate(control.texts)],
                    value=control.start,
                    description=control.label,
                    style={"description_width": "initial"},
                    layout={"width": "auto", "max_width": "560px"},
                )
            )

        @lru_cache(MOST_FIGURES)
        def content(at: Positions) -> str | bytes:
            if self._is_text:
                return ANSWER.format(data="", text=escape(self.frame(at)))
            return to_png(self.frame(at), compression=1)

        if self._is_text:
            view = ipywidgets.HTML(content(self.start), layout={"max_width": "560px"})
        else:
            view = ipywidgets.Image(value=self._png, format="png", width=shown_width(self._first))
        messages = ipywidgets.Output()

        # Without the capture, an error in draw would vanish and the slider would seem dead.
        @messages.capture(clear_output=True)
        def redraw(change: object) -> None:
            view.value = content(tuple(widget.value for widget in inputs))

        for widget in inputs:
            widget.observe(redraw, "value")
        return ipywidgets.VBox([*inputs, view, messages])

    def to_html(self) -> str:
        """Every frame behind native inputs. The site's ``explorer.js`` switches between them."""
        counts = [len(control.values) for control in self.controls]
        most = MOST_TEXTS if self._is_text else MOST_FIGURES
        if math.prod(counts) > most:
            names = " × ".join(f"{len(c.values)} for {c.name}" for c in self.controls)
            raise ValueError(
                f"This explorer has {math.prod(counts):,} frames ({names}), and a page holds "
                f"{most:,}. Give its controls fewer stops."
            )
        stops = list(itertools.product(*map(range, counts)))
        frames = self._texts_html(stops) if self._is_text else self._figures_html(stops)
        inputs = "".join(map(_input_html, self.controls))
        return f'<div class="nyq-explorer"><div class="nyq-controls">{inputs}</div>{frames}</div>'

    def _texts_html(self, stops: list[Positions]) -> str:
        packed = gzip.compress(json.dumps([self.frame(at) for at in stops]).encode(), mtime=0)
        data = f' data-frames="{base64.b64encode(packed).decode()}"'
        return ANSWER.format(data=data, text=escape(self._first))

    def _figures_html(self, stops: list[Positions]) -> str:
        frames = {at: to_svg(self.frame(at)) for at in stops}
        still = frames.pop(self.start)
        templates = "".join(
            f'<template data-frame="{",".join(map(str, at))}">{svg}</template>'
            for at, svg in frames.items()
        )
        return f'<div class="nyq-still">{still}</div><div class="nyq-frame"></div>{templates}'

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        text: Bundle = {"text/plain": self._first}, {}
        data, metadata = text if self._is_text else png_bundle(self._png, shown_width(self._first))
        if building():
            data["text/html"] = self.to_html()
        else:
            # Written out, as the widgets of ipywidgets 7, which Colab has, offer no bundle.
            view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
            data["application/vnd.jupyter.widget-view+json"] = view
        return data, metadata

    def __repr__(self) -> str:
        return f"Explorer({', '.join(control.name for control in self.controls)})"

    @cached_property
    def _first(self) -> Any:
        return self._make(self.start)

    @cached_property
    def _png(self) -> bytes:
        return to_png(self._first)

    @property
    def _is_text(self) -> bool:
        return isinstance(self._first, str)

    def _make(self, positions: Positions) -> Figure | str:
        chosen = zip(self.controls, positions, strict=True)
        frame = self.draw(**{control.name: control.values[at] for control, at in chosen})
        if isinstance(frame, Figure):
            plt.close(frame)
            self._lay_out(frame)
        elif not isinstance(frame, str):
            raise ValueError("draw must return a figure or a string; end it with `return fig`.")
        return frame

    def _lay_out(self, figure: Figure) -> None:
        """Reuse the layout of a frame with the same axes: finding one is a third of the cost."""
        engine = figure.get_layout_engine()
        if not isinstance(engine, ConstrainedLayoutEngine):
            return
        key = _margins_key(figure)
        if key not in self._layouts:
            engine.execute(figure)
            self._layouts[key] = [ax.get_position(original=True) for ax in figure.axes]
        figure.set_layout_engine("none")
        for ax, position in zip(figure.axes, self._layouts[key], strict=True):
            ax.set_position(position)


def explore(draw: Callable[..., Figure | str], /, **controls: Any) -> Explorer:
    """Put sliders on a function that returns a matplotlib figure, or plain text.

    In Jupyter the sliders are live ipywidgets. When the book is built, every frame is made ahead
    of time, so the same sliders work on the site with no kernel. A page holds 150 figures per
    explorer, or 10,000 texts. The PDF shows the default frame.

    Parameters
    ----------
    draw : function
        Takes one keyword argument per control. The same arguments must give the same frame. One
        that returns a string makes a calculator, whose answer a reader can select and copy.
    **controls
        Each a :class:`Slider`, a list of stops, a mapping from text to stop, a
        ``(low, high, step)`` tuple or a bool.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> def draw(power=2):
    ...     fig = Figure()
    ...     fig.subplots().plot([x**power for x in range(10)])
    ...     return fig
    >>> nl.explore(draw, power=[1, 2, 3])
    Explorer(power)
    >>> nl.explore(lambda band: f"Sample faster than {2 * band} Hz.", band=(1, 100))
    Explorer(band)
    """
    if not callable(draw) or not controls:
        raise ValueError("explore needs a function and a control, as in explore(draw, n=[1, 2]).")
    signature = inspect.signature(draw)
    try:
        signature.bind(**controls)
    except TypeError as error:
        raise ValueError(f"controls must match the arguments of draw: {error}.") from error
    defaults = {
        name: argument.default
        for name, argument in signature.parameters.items()
        if argument.default is not argument.empty
    }
    return Explorer(draw, [settle(name, x, defaults.get(name)) for name, x in controls.items()])


def _margins_key(figure: Figure) -> str:
    """Everything that decides how much room a figure's labels take."""
    axes = [
        (ax.get_xlim(), ax.get_ylim(), ax.get_xscale(), ax.get_yscale(), ax.axison)
        + (ax.get_xlabel(), ax.get_ylabel(), ax.get_position(original=True).bounds)
        + tuple(len(ax.get_title(side).splitlines()) for side in ("left", "center", "right"))
        + tuple(ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks())))
        for ax in figure.axes
    ]
    legends = [[text.get_text() for text in legend.get_texts()] for legend in figure.legends]
    headings = [len(text.get_text().splitlines()) for text in figure.texts]
    return repr((axes, legends, headings, figure.get_size_inches()))


def _input_html(control: Control) -> str:
    texts, start = control.texts, control.start
    if control.slides:
        field = (
            f'<input type="range" min="0" max="{len(texts) - 1}" value="{start}" '
            f'autocomplete="off" aria-valuetext="{escape(texts[start])}" '
            f'data-texts="{escape(json.dumps(texts))}">'
        )
    else:
        options = "".join(
            f'<option value="{at}"{" selected" * (at == start)}>{escape(text)}</option>'
            for at, text in enumerate(texts)
        )
        field = f'<select autocomplete="off">{options}</select>'
    shown = escape(texts[start])
    return (
        f'<label><span>{escape(control.label)}</span>{field}<b class="nyq-value" '
        f'aria-hidden="true">{shown}</b><b class="nyq-printed">{shown}</b></label>'
    )
