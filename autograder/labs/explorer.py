"""Pictures that follow their controls.

    def draw(temperature: float, scaled: bool) -> Figure:
        fig, ax = figure()
        ...
        return fig

    explore(draw, temperature=slider(0.1, 5.0, 1.0), scaled=toggle(True, label="divide by √d_k"))

A control is an ordinary ipywidget with a `value`, labelled with its keyword unless it has a
`label`. Do slow work before `explore`: `draw` runs on every move of a slider.
"""

import html
from collections.abc import Callable, Iterable, Mapping
from math import log10
from typing import Any

import ipywidgets as widgets
import traitlets
from IPython.display import display
from matplotlib.figure import Figure

from autograder.core.errors import CourseError
from autograder.labs import style

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# CSS classes, by which a browser test finds an explorer and its error.
EXPLORER_CLASS, ERROR_CLASS = "course-explorer", "course-explorer-error"


def _look(label: str, width: str = "340px") -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "margin": "2px 18px 2px 2px"},
    }


def slider(
    low: float | Iterable[Any],
    high: float | None = None,
    value: Any = None,
    step: float | None = None,
    *,
    label: str = "",
    log: bool = False,
) -> widgets.Widget:
    """A slider from `low` to `high`, or over a list: `slider([4, 16, 64], value=16)`.

    It gives ints if all its numbers are ints. With `log=True` it moves by equal factors.
    """
    if isinstance(low, Iterable):
        options = list(low)
        start = options[0] if value is None else value
        return widgets.SelectionSlider(options=options, value=start, **_look(label))
    if high is None:
        raise TypeError("slider needs both ends of its range, or a list of values.")
    value = low if value is None else value
    if log:
        ends = {"min": log10(low), "max": log10(high), "step": step or log10(high / low) / 60}
        return widgets.FloatLogSlider(value=value, **ends, **_look(label))
    if all(isinstance(number, int) for number in (low, high, value, step or 1)):
        return widgets.IntSlider(value=value, min=low, max=high, step=step or 1, **_look(label))
    step = step or (high - low) / 100
    return widgets.FloatSlider(value=value, min=low, max=high, step=step, **_look(label))


def choice(
    options: Iterable[Any] | Mapping[str, Any], value: Any = None, *, label: str = ""
) -> widgets.Widget:
    """A drop-down list. With a dict, the keys are shown and `draw` gets the values."""
    listed = list(options.items() if isinstance(options, Mapping) else options)
    start = {} if value is None else {"value": value}
    return widgets.Dropdown(options=listed, **start, **_look(label, "max-content"))


def toggle(value: bool = False, *, label: str = "") -> widgets.Widget:
    """A tick box."""
    return widgets.Checkbox(value=value, indent=False, **_look(label, "max-content"))


def text(value: str = "", *, label: str = "") -> widgets.Widget:
    """A line of text. The picture is redrawn on Enter, and not on every key."""
    return widgets.Text(
        value=value,
        continuous_update=False,
        placeholder="Type, then press Enter",
        **_look(label, "480px"),
    )


class _Player(widgets.HBox):
    value = traitlets.Int()
    description = traitlets.Unicode()


def player(frames: int, value: int = 0, *, label: str = "", interval: int = 500) -> widgets.Widget:
    """A play button and a slider over 0 .. frames - 1, with `interval` milliseconds a frame."""
    position = slider(0, frames - 1, value, label=label)
    play = widgets.Play(value=value, min=0, max=frames - 1, interval=interval, show_repeat=False)
    widgets.jslink((play, "value"), (position, "value"))
    box = _Player([position, play])
    for name in ("value", "description"):
        traitlets.link((position, name), (box, name))
    return box


class Explorer:
    """What `explore` shows. Tests drive it with `set`, and read `png` and `error`."""

    def __init__(self, draw: Callable[..., Figure], controls: dict[str, widgets.Widget]) -> None:
        self.controls = controls
        self.error: Exception | None = None
        self._draw = draw
        self._image = widgets.Image(format="png", layout={"max_width": "100%"})
        self._message = widgets.HTML()
        self._render()
        for name, control in controls.items():
            control.description = control.description or name
            control.observe(self._redraw, "value")
        row = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox(
            [row, self._message, self._image], layout={"align_items": "flex-start"}
        )
        self.widget.add_class(EXPLORER_CLASS)

    @property
    def png(self) -> bytes:
        """The picture now on show."""
        return bytes(self._image.value)

    def set(self, **values: Any) -> bytes:
        """Move controls as a student would. Returns the picture, or raises what `draw` raised."""
        for name, value in values.items():
            self.controls[name].value = value
        if self.error:
            raise self.error
        return self.png

    def show(self) -> None:
        data = style.still(self._picture, style.describe(self.figure))
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        display(data | {WIDGET_VIEW: view}, raw=True)

    def _render(self) -> None:
        self.figure = self._draw(**{name: each.value for name, each in self.controls.items()})
        self._picture = style.render(self.figure)
        self._image.value = style.encode(self._picture, small=False)

    def _redraw(self, _change: Any) -> None:
        try:
            self._render()
        except Exception as error:
            # Raised from a callback, it would go to a log that students never open.
            self.error = error
            reason = str(error).strip().partition("\n")[0][:300]
            if not isinstance(error, CourseError):
                reason = f"This can't be drawn. {type(error).__name__}: {reason}"
            self._message.value = f'<b class="{ERROR_CLASS}">⚠ {html.escape(reason)}</b>'
        else:
            self.error = None
            self._message.value = ""
        self._image.layout.visibility = "hidden" if self.error else "visible"

    def _ipython_display_(self) -> None:
        """`explore` has shown it already, so a cell that ends in one must not show it again."""


def explore(draw: Callable[..., Figure], **controls: widgets.Widget) -> Explorer:
    """Show `draw(**values)` under its controls, and redraw it whenever one changes.

    The output also holds the first picture as a still, for readers without widgets, so choose
    telling starting values. An exception in that first drawing is raised. A later one becomes a
    line of text in the widget: raise `CourseError("Type a word of letters.")` for bad input.
    """
    explorer = Explorer(draw, controls)
    explorer.show()
    return explorer
