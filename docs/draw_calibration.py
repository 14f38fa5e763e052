"""Draws the kitchen tests of the page on calibration, each seen from the side.

python docs/draw_calibration.py [FOLDER]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc, Polygon, Rectangle

CARD, WOOD, GREY, INK, READING = "#a4262c", "#dcc49c", "#c9ced4", "#333333", "#0072b2"

Point = tuple[float, float]


def deck(axes: Axes) -> None:
    block(axes, (0, -8), 250, 8, WOOD)
    block(axes, (10, 0), 100, 18, GREY)
    block(axes, (43, 4), 34, 10, "white")
    axes.text(60, 8.6, "grams", color=READING, ha="center", va="center", fontsize=10)
    for left, bottom in ((20, 18), (130, 0)):
        for height in np.arange(1, 17, 2):
            axes.plot([left, left + 80], [bottom + height] * 2, color=CARD, linewidth=1.6)
    label(axes, (60, 42), "The whole deck, with no box")
    label(axes, (170, 50), "Pressed flat")
    axes.annotate("", (170, 17), (170, 44), arrowprops={"arrowstyle": "-|>", "color": INK})
    dimension(axes, (216, 0), (216, 16), "height_mm", (236, 8))
    label(axes, (125, 72), "Count the cards, and measure one of them for size_mm.")


def slide(axes: Axes) -> None:
    block(axes, (0, -8), 250, 8, WOOD)
    angle = np.radians(24)
    axis = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])

    def on_board(*points: Point) -> np.ndarray:
        return np.array(points) @ axis + (30, 0)

    axes.add_patch(Polygon(on_board((0, 0), (180, 0), (180, 5), (0, 5)), facecolor=WOOD, edgecolor=INK))
    axes.plot(*on_board((85, 6.3), (160, 6.3)).T, color=CARD, linewidth=3)
    for start, end in (on_board((78, 11), (50, 11)), on_board((176, -24), (176, -3))):
        axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": INK})
    axes.add_patch(Arc((30, 0), 150, 150, theta1=0, theta2=24, color=READING, linewidth=1.5))
    axes.text(109, 12, "slide_on_table_deg or\nslide_on_card_deg", color=READING, va="center")
    label(axes, (62, 52), "The card starts to slide")
    label(axes, (222, 43), "Raise it slowly")


def tent(axes: Axes) -> None:
    block(axes, (0, -8), 250, 8, WOOD)
    axes.plot([40, 124], [0.9, 0.9], [126, 210], [0.9, 0.9], color=CARD, linewidth=2)
    axes.plot([85, 125, 165], [2, 81, 2], color=CARD, linewidth=1, linestyle=":")
    axes.plot([66, 125, 184], [2.5, 68, 2.5], color=CARD, linewidth=3)
    dimension(axes, (69, 6), (181, 6), "widest_tent_mm", (125, 12))
    label(axes, (56, 52), "The long sides\nrun up the slope")
    label(axes, (204, 52), "Widen it until\nit will not stand")
    pointer(axes, (203, 2), (221, 22), "Cards, taped down")


def droop(axes: Axes) -> None:
    block(axes, (0, 32), 100, 8, WOOD)
    block(axes, (12, -8), 8, 40, WOOD)
    block(axes, (30, 42), 70, 20, GREY)
    label(axes, (65, 52), "A heavy book,\nflush with the edge")
    along = np.linspace(0, 1, 50)
    slopes = 0.36 * (2 * along - along**2)
    x, y = 100 + 2 * np.cumsum(np.cos(slopes)), 41 - 2 * np.cumsum(np.sin(slopes))
    axes.plot([72, *x], [41, *y], color=CARD, linewidth=3)
    coin = np.array([x[-1], y[-1] + 2.6]) + np.outer([-11, 11], [np.cos(0.36), -np.sin(0.36)])
    axes.plot(*coin.T, color="#b08d2e", linewidth=6, solid_capstyle="butt")
    axes.plot([100, 216], [41, 41], [x[-1], 216], [y[-1]] * 2, color=INK, linewidth=0.7, linestyle="--")
    dimension(axes, (213, 41), (213, y[-1]), "droop_mm", (233, 29))
    dimension(axes, (100, 50), (200, 50), "overhang_mm,\nmeasured while it is flat", (150, 60))
    pointer(axes, (x[-1] - 1, y[-1] - 1), (150, 0), "tip_grams: a coin, with its middle on the edge")


def crease(axes: Axes) -> None:
    block(axes, (0, -8), 250, 8, WOOD)
    for left in (68, 91.5):
        block(axes, (left, 0), 20.5, 52 if left < 80 else 46, GREY)
    label(axes, (36, 28), "Two books")
    axes.plot([90, 90, 180], [6, 53, 37], color=CARD, linewidth=3)
    axes.plot([169, 191], [41.6, 37.7], color="#b08d2e", linewidth=6, solid_capstyle="butt")
    axes.plot([90, 206], [53, 53], [180, 206], [37, 37], color=INK, linewidth=0.7, linestyle="--")
    dimension(axes, (203, 53), (203, 37), "drop_mm", (224, 45))
    dimension(axes, (90, 62), (181, 62), "flap_mm", (135, 68))
    pointer(axes, (179, 35), (175, 14), "tip_grams")


def block(axes: Axes, corner: Point, width: float, height: float, colour: str) -> None:
    axes.add_patch(Rectangle(corner, width, height, facecolor=colour, edgecolor=INK, linewidth=0.8))


def label(axes: Axes, at: Point, text: str) -> None:
    axes.text(*at, text, color=INK, ha="center", va="center")


def pointer(axes: Axes, to: Point, at: Point, text: str) -> None:
    axes.annotate(text, to, at, color=INK, ha="center", arrowprops={"arrowstyle": "-", "color": INK})


def dimension(axes: Axes, start: Point, end: Point, key: str, at: Point) -> None:
    arrow = {"arrowstyle": "<|-|>", "color": READING, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", start, end, arrowprops=arrow)
    axes.text(*at, key, color=READING, ha="center", va="center")


def save(drawing: Callable[[Axes], None], folder: Path) -> None:
    figure = Figure(figsize=(6.5, 2.45), dpi=110)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-4, 256), ylim=(-12, 86), aspect="equal")
    axes.set_axis_off()
    drawing(axes)
    figure.savefig(folder / f"calibrate-{drawing.__name__}.png", pil_kwargs={"optimize": True})


if __name__ == "__main__":
    for each in (deck, slide, tent, droop, crease):
        save(each, Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images")
