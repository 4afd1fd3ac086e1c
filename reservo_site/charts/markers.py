"""Dashed lines that mark days on a chart, with labels that do not overprint."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import inf
from typing import Any

from plotly import graph_objects as go

from reservo_site.charts.figures import label

# Labels are laid out for a phone, in pixels, so that they overprint on no screen.
NARROWEST_PLOT, LETTER_WIDTH, ROW_HEIGHT = 260, 7, 16
LABEL_ROWS = 2
LONGEST_LABEL = 18


def mark(result: go.Figure, markers: Sequence[tuple[date, str]]) -> None:
    """A dashed line at each day."""
    result.update_layout(**marker_layout(markers, [day for day, _text in markers]))


@dataclass
class _Label:
    """Over a marker. `place` is in pixels from the left, on the narrowest plot."""

    day: date
    place: float
    names: list[str]
    row: int = 0

    @property
    def text(self) -> str:
        name = self.names[-1]
        if len(name) > LONGEST_LABEL:
            name = f"{name[: LONGEST_LABEL - 5]}…{name[-4:]}"
        others = len(self.names) - 1
        return f"{name} +{others}" if others else name

    @property
    def width(self) -> float:
        """With room for a " +9" that it may still get."""
        return (min(len(self.names[-1]), LONGEST_LABEL) + 4) * LETTER_WIDTH

    @property
    def anchor(self) -> str:
        if self.place + self.width / 2 > NARROWEST_PLOT:
            return "right"
        return "left" if self.place < self.width / 2 else "center"

    @property
    def left(self) -> float:
        return self.place - self.width * {"left": 0, "center": 0.5, "right": 1}[self.anchor]


def _labels(markers: Sequence[tuple[date, str]], days: Sequence[date]) -> list[_Label]:
    """Lays the labels out from the latest back, and returns them in that order.

    Each takes the lowest row in which it would not overprint on a phone. Where there is none, or on the same day, it
    joins the label after it.
    """
    first, span = min(days), (max(days) - min(days)).days
    labels: list[_Label] = []
    free_up_to = [inf] * LABEL_ROWS
    by_day = sorted(markers, key=lambda marker: marker[0])
    for day, name in reversed(by_day):
        share = (day - first).days / span if span else 0.5
        added = _Label(day, NARROWEST_PLOT * share, [name])
        free_rows = [row for row, end in enumerate(free_up_to) if added.left + added.width <= end]
        is_same_day = bool(labels) and labels[-1].day == day
        if is_same_day or not free_rows:
            labels[-1].names.insert(0, name)
            continue
        added.row = free_rows[0]
        free_up_to[added.row] = added.left
        labels.append(added)
    return labels


def marker_layout(markers: Sequence[tuple[date, str]], days: Sequence[date]) -> dict[str, Any]:
    """The part of a layout that draws the markers with their labels. `days` are all that the axis shows."""
    if not markers:
        return {}
    labels = _labels(markers, days)
    annotations = [_annotation(each) for each in reversed(labels)]
    margin = {"t": 24 + ROW_HEIGHT * max(each.row for each in labels)}
    return {"shapes": dashed_lines(markers), "annotations": annotations, "margin": margin}


def _annotation(placed: _Label) -> dict[str, Any]:
    return {
        "y": 1,
        "yref": "paper",
        "yanchor": "bottom",
        "showarrow": False,
        "x": placed.day.isoformat(),
        "xanchor": placed.anchor,
        "yshift": placed.row * ROW_HEIGHT,
        "text": label(placed.text),
        "hovertext": label(", ".join(placed.names)),
    }


def dashed_lines(markers: Sequence[tuple[date, str]]) -> list[dict[str, Any]]:
    line = {"type": "line", "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    line |= {"line": {"color": "var(--control)", "width": 1, "dash": "3px,3px"}}
    return [line | {"x0": x, "x1": x} for x in sorted({day.isoformat() for day, _text in markers})]
