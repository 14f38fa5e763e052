"""A picture of a check: the strength by direction, and the load on each card."""

from os import PathLike
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import MaxNLocator

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.panels import panel_owners
from castle_sim.cards.poses import turned
from castle_sim.castle.model import Castle
from castle_sim.output.plotting import Plot, finished
from castle_sim.report.check import check_headline
from castle_sim.report.document import one_line
from castle_sim.report.raster import panel_corners
from castle_sim.scenario.loading import Source, load
from castle_sim.simulation.check import Check, check_design
from castle_sim.simulation.strength import Strength, weakest_direction
from castle_sim.units import DEG, MM

_BLUE, _RED, _ORANGE, _GREY = "#0072b2", "#c1121f", "#f0a202", "0.65"
_FEWEST_JOINED = 8  # Lines between fewer directions would show limits that nobody looked for.
# From the front, a little to the right and above. Its rows are right, up and towards the eye.
_VIEW = turned(-70 * DEG, axis=0) @ turned(-25 * DEG)


def plot_strength(
    found: Check | Source, path: str | PathLike[str] | None = None, name: str = "The castle"
) -> Figure:
    """Plot what `check` found. Given a scenario or a recorded result, it checks that castle first.

    Returns the figure, which is also written to `path` if there is one.
    """
    if not isinstance(found, Check):
        found = check_design(load(found))
    figure = Plot(figsize=(12, 7.5), layout="constrained")
    grid = figure.add_gridspec(2, 2, width_ratios=(1, 1.35), height_ratios=(1.9, 1))
    _draw_directions(cast(PolarAxes, figure.add_subplot(grid[0, 0], projection="polar")), found.strength)
    _draw_bars(figure.add_subplot(grid[1, 0]), found)
    _draw_castle(figure.add_subplot(grid[:, 1]), found)
    figure.suptitle(f"{one_line(name, 80)}\n{check_headline(found)}", fontweight="bold", parse_math=False)
    return finished(figure, path)


def _draw_directions(axes: PolarAxes, strength: Strength) -> None:
    curves = [("the statics' bound for the first card", strength.static_by_direction, _GREY, "--")]
    if strength.is_tilted:
        curves += [
            ("the castle collapses", strength.castle_by_direction, _RED, "-"),
            ("the first card moves", strength.by_direction, _ORANGE, "-"),
        ]
    headings = np.radians([*strength.by_direction, 0.0])
    is_outlined = len(strength.by_direction) >= _FEWEST_JOINED
    for name, limits, colour, dashes in curves:
        least = weakest_direction(limits)
        axes.plot(
            headings,
            [*limits.values(), limits[0.0]],
            color=colour,
            linestyle=dashes if is_outlined else "none",
            marker="o" if len(limits) < 40 else "",
            markersize=6 if colour == _RED else 3.5,  # So that both show where they agree.
            label=f"{name}: {limits[least]:.3f} g at {least:.4g}°",
        )
    if strength.stands:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), frameon=False, fontsize=9, reverse=True)
    axes.set_ylim(0, 1.1 * max(max(limits.values()) for _, limits, _, _ in curves) or 0.1)
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.set_thetagrids(range(0, 360, 45), ["+x", "45°", "+y", "135°", "−x", "225°", "−y", "315°"])
    axes.tick_params(labelsize=8)
    axes.grid(alpha=0.4, linewidth=0.6)
    axes.set_title("Limit (g), by the direction of the table's acceleration", fontsize=10)


def _draw_bars(axes: Axes, found: Check) -> None:
    loads, upright = found.strength.loads, found.castle.structure.upright
    axes.bar(np.arange(len(loads)), loads, 0.85, color=np.where(upright, _BLUE, _GREY).tolist())
    keys = [Patch(color=_BLUE, label="walls"), Patch(color=_GREY, label="flat cards")]
    axes.legend(handles=keys, frameon=False, fontsize=9)
    axes.set(xlabel="Card id", ylabel="Load at rest (N)", ylim=(0, 1.05 * loads.max(initial=0.0) or 0.01))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)


def _draw_castle(axes: Axes, found: Check) -> None:
    castle, strength, owners = found.castle, found.strength, panel_owners(found.castle.shapes)
    seen = panel_corners(castle.stock, castle.cards, castle.poses) @ _VIEW.T / MM
    order = _back_to_front(castle, owners, seen[..., 2].mean(axis=1))
    cards = PolyCollection(
        list(seen[order, :, :2]),
        array=strength.loads[owners[order]],
        cmap="YlGnBu",
        norm=PowerNorm(0.5, 0.0, strength.loads.max(initial=0.0) or 0.01),
        edgecolors="0.25",
        linewidths=0.5,
    )
    axes.add_collection(cards)
    for number, name in castle.names.items():
        own = seen[castle.structure.castle_of[owners] == number]
        top = (own[..., 0].mean(), own[..., 1].max() + 4)
        axes.text(*top, one_line(name, 24), ha="center", va="bottom", parse_math=False)
    keys = []
    for label, ids, colour, width in _marks(strength):
        # Drawn over everything, so that a card behind others still shows.
        marked = list(seen[np.isin(owners, ids), :, :2])
        axes.add_collection(PolyCollection(marked, facecolors="none", edgecolors=colour, linewidths=width))
        keys.append(Patch(fill=False, color=colour, label=label))
    if keys:
        axes.legend(handles=keys, loc="upper right", frameon=False)
    axes.set_aspect("equal", adjustable="datalim")
    axes.autoscale_view()
    axes.set_axis_off()
    axes.set_title("The load on each card, seen from the front (−y)", fontsize=10)
    axes.figure.colorbar(cards, ax=axes, shrink=0.6, label="Load at rest (N)")


def _marks(strength: Strength) -> list[tuple[str, tuple[int, ...], str, float]]:
    """The cards to outline, with a label, a colour and a line's width."""
    if not strength.stands:
        return [("falls", strength.gives_way, _RED, 1.8)]
    if strength.knife_edge:
        return [("on a knife edge", strength.knife_edge, _RED, 1.8)]
    marks = [
        ("gives way in the collapse", strength.castle_gives_way, _RED, 2.8),
        ("moves first", strength.gives_way, _ORANGE, 1.3),
    ]
    return [mark for mark in marks if mark[1]]


def _back_to_front(castle: Castle, owners: Ints, nearness: Floats) -> Ints:
    """Of the panels. From above, a level's floors hide none of its walls, nor those any of its roofs."""
    structure, heights = castle.structure, castle.poses.position[:, 2]
    walls_from = np.full(structure.level.max(initial=0) + 1, np.inf)
    np.minimum.at(walls_from, structure.level[structure.upright], heights[structure.upright])
    layer = np.where(structure.upright, 1, np.where(heights < walls_from[structure.level], 0, 2))
    is_built = np.array([not card.loose for card in castle.cards])  # A heap lies under what stands on it.
    depth = np.where(structure.upright[owners], nearness, heights[owners])
    return np.lexsort((depth, layer[owners], structure.level[owners], is_built[owners]))
