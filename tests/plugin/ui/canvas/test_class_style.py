import numpy as np
import pytest
from qgis.PyQt.QtGui import QColor, QImage

STARTER = ("#e8dcc0", "#d7191c", "#636363", "#1a9641", "#2c7bb6")
FORESTS = ("#00a000", "#00e000", "#004000", "#2c7bb6")


@pytest.fixture
def style(module):
    return module("ui.canvas.class_style")


def rgb(colours):
    return np.array([QColor(colour).getRgb()[:3] for colour in colours], float)


def test_dark_colours_are_brightened_and_keep_their_hue(style):
    shown = style.display_colours(STARTER, 0.3)
    assert [QColor(x).hue() for x in shown] == pytest.approx([QColor(x).hue() for x in STARTER], abs=1)
    forest = np.array([35, 60, 40])
    vegetation, before = (np.linalg.norm(rgb(colours)[3] - forest) for colours in (shown, STARTER))
    assert (vegetation > 2 * before, shown[2]) == (True, STARTER[2])
    assert QColor(shown[0]).saturation() > 2 * QColor(STARTER[0]).saturation()
    assert style.display_colours(STARTER, 1.0) == STARTER


def test_classes_that_differ_only_in_brightness_stay_apart(style):
    greens = rgb(style.display_colours(FORESTS, 0.3))[:3, 1]
    assert np.diff(np.sort(greens)).min() >= 0.9 * 0x40


def test_borders_are_opaque_and_unmapped_ground_stays_clear(style):
    image = QImage(30, 1, QImage.Format.Format_ARGB32)
    for x in range(30):
        image.setPixel(x, 0, (0xFF00FF00, 0xFF0000FF, 0)[x // 10])
    alphas = [style.translucent(image, 0.4).pixelColor(x, 0).alpha() for x in (0, 7, 9, 10, 15, 20, 29)]
    assert alphas == [102, 163, 255, 255, 102, 0, 0]
    assert style.translucent(image, 0).pixelColor(7, 0).alpha() == 0
