import random

import pytest

from peerassess.web.charts import Axis, Chart


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis("", 0, 10), ["0", "2", "4", "6", "8", "10"]),
        (Axis("", -1, 1), ["-1", "-0.5", "0", "0.5", "1"]),
        (Axis("", 0.5, 2.5, is_whole=True), ["1", "2"]),
        (Axis("", 0, 100, suffix="%"), ["0%", "20%", "40%", "60%", "80%", "100%"]),
    ],
)
def test_ticks_are_round(axis, labels):
    assert [label for label, *_ in axis.ticks] == labels


def test_marks_are_placed_from_the_bottom_left_and_stay_inside():
    chart = Chart("", Axis("", 0, 10), Axis("", 0, 4))
    chart.line([(0, 0), (5, 1), (99, 99)])
    assert chart.layers[0].path == "M0.00 100.00L50.00 75.00L100.00 0.00"


def test_a_scatter_plot_of_a_huge_class_stays_small():
    chart, draw = Chart("", Axis("", 0, 1), Axis("", 0, 1)), random.Random(0).random
    chart.scatter((draw(), draw()) for _ in range(100_000))
    assert 10_000 < sum(len(layer.path) for layer in chart.layers) < 50_000
