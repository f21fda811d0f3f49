"""Charts as SVG paths, for components/chart.html.

Marks are drawn in a 100 by 100 box that stretches to fit, and labels are placed in percent, so that
lettering keeps its size on a phone. However many the data, a chart has a bounded number of marks.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from django.utils import formats

Point = tuple[float, float]
MAX_TICKS = 6
CELL = (1.25, 2.5)  # Of a scatter plot, in percent. Points within one cell become one larger dot.
DOT_SIZES = (("dots", 1, 2), ("dots several", 2, 6), ("dots many", 6, float("inf")))


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    is_whole: bool = False  # It counts, so its ticks are whole numbers.
    suffix: str = ""

    def share(self, value: float) -> float:
        return min(100.0, max(0.0, 100 * (value - self.low) / (self.high - self.low)))

    @property
    def ticks(self) -> list[tuple[str, str, str]]:
        """Round values, each with its distance from the axis' start and from its end."""
        rough = max((self.high - self.low) / MAX_TICKS, float(self.is_whole))
        unit = 10 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        values = (step * number for number in range(ceil(self.low / step), floor(self.high / step) + 1))
        return [
            (self._written(value), f"{self.share(value):.2f}%", f"{100 - self.share(value):.2f}%")
            for value in values
        ]

    def _written(self, value: float) -> str:
        number = round(value) if value == round(value) else round(value, 2)
        return formats.number_format(number) + self.suffix


@dataclass(frozen=True)
class Layer:
    style: str  # Classes of charts.css.
    path: str
    legend: str = ""


class Chart:
    def __init__(self, description: str, x: Axis, y: Axis) -> None:
        self.description, self.x, self.y = description, x, y
        self.layers: list[Layer] = []

    @property
    def legend(self) -> list[Layer]:
        return [layer for layer in self.layers if layer.legend]

    def line(self, points: Sequence[Point], style: str = "line") -> None:
        self._add(style, ["M" + "L".join(map(self._at, points))])

    def segments(self, pairs: Iterable[tuple[Point, Point]], style: str, legend: str = "") -> None:
        self._add(style, (f"M{self._at(start)}L{self._at(end)}" for start, end in pairs), legend)

    def dots(self, points: Iterable[Point], style: str = "dots", legend: str = "") -> None:
        self._add(style, (f"M{self._at(point)}h0" for point in points), legend)

    def bars(self, heights: Iterable[Point], width: float) -> None:
        outlines = (
            ((x - width / 2, 0), (x - width / 2, y), (x + width / 2, y), (x + width / 2, 0))
            for x, y in heights
            if y
        )
        self._add("bars", ("M" + "L".join(map(self._at, corners)) + "Z" for corners in outlines))

    def scatter(self, points: Iterable[Point]) -> None:
        cells = Counter(
            (round(self.x.share(x) / CELL[0]), round(self.y.share(y) / CELL[1])) for x, y in points
        )
        for style, fewest, limit in DOT_SIZES:
            places = (cell for cell, count in cells.items() if fewest <= count < limit)
            self._add(f"{style} faint", (f"M{x * CELL[0]:g} {100 - y * CELL[1]:g}h0" for x, y in places))

    def _at(self, point: Point) -> str:
        return f"{self.x.share(point[0]):.2f} {100 - self.y.share(point[1]):.2f}"

    def _add(self, style: str, pieces: Iterable[str], legend: str = "") -> None:
        if path := "".join(pieces):
            self.layers.append(Layer(style, path, legend))
