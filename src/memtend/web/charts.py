"""Lays out a line chart in percent of its plot area, for the template to draw as SVG."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

Readings = Sequence[tuple[datetime, float | None]]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    at: datetime
    shown: str


@dataclass(frozen=True)
class Chart:
    title: str
    hint: str
    """What it shows; with no points, also how to get some."""
    series: Mapping[str, list[Point]]
    ticks: list[tuple[float, str]]
    span: tuple[datetime, datetime] | None


def line_chart(
    title: str, hint: str, series: Mapping[str, Readings], show: Callable[[float], str], top: float | None = None
) -> Chart:
    """The axis starts at zero. A reading of None was not measured, and is left out rather than drawn as zero."""
    known = {name: [(at, value) for at, value in readings if value is not None] for name, readings in series.items()}
    readings = [reading for line in known.values() for reading in line]
    if not readings:
        return Chart(title, hint, {}, [], None)
    first, last = min(at for at, _ in readings), max(at for at, _ in readings)
    ceiling = top or round_up(max(value for _, value in readings))

    def point(at: datetime, value: float) -> Point:
        across = (at - first) / (last - first) if last > first else 0.5
        return Point(round(100 * across, 2), round(100 - 100 * value / ceiling, 2), at, show(value))

    lines = {name: [point(*reading) for reading in line] for name, line in known.items() if line}
    ticks = [(100 - 100 * share, show(ceiling * share)) for share in (0, 0.5, 1)]
    return Chart(title, hint, lines, ticks, (first, last))


def round_up(value: float) -> float:
    """The next round number whose half is round too."""
    if value <= 0:
        return 2
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (2, 4, 6, 8, 10) if value <= step * unit)
