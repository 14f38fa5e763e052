"""A rating's pictures: a castle, its weakest directions from above, and ranges side by side."""

from collections.abc import Mapping

import numpy as np

from castle_sim.cards.panels import panel_owners
from castle_sim.cards.poses import turned
from castle_sim.cards.stock import kit_text
from castle_sim.rating.evidence import Evidence
from castle_sim.rating.wording import label, number, size
from castle_sim.report import raster
from castle_sim.report.diagram import BLUE, CREAM, FAINT, GREY, INK, ORANGE, PALE_ORANGE, Diagram, Lettering
from castle_sim.report.document import Graphic, one_line
from castle_sim.report.result import marked_picture
from castle_sim.report.sketch import sketch, squared
from castle_sim.simulation.replay import Replay
from castle_sim.simulation.results import Fall
from castle_sim.stats.intervals import Range
from castle_sim.units import DEG

# Millimetres of paper.
PLAN_SIDE, PLAN_RADIUS = 42.0, 12.0
CHART_WIDTH, CHART_NAMES, CHART_ROW = 88.0, 30.0, 6.5


def portrait(found: Evidence) -> Graphic:
    castle = found.castle
    picture = squared(sketch(castle.stock, castle.cards, castle.poses))
    return Graphic(picture, "The castle", label(found.name), f"{size(found)}\n{kit_text(castle.kit)}")


def weak_point(replay: Replay, fall: Fall | None) -> Graphic:
    """The castle as it stood, marked where the fall began."""
    title = "Its weak point" if fall else "The castle"
    return Graphic(squared(marked_picture(replay, [fall])), title, title, (fall and fall.why) or "")


def weak_sides(found: Evidence) -> list[Graphic]:
    """The lowest level from above, with an arrow for each test that has a direction."""
    captions = {
        "tilt_deg": "Tilt it down this way",
        "shake_g": "Shake it this way",
        "wind_m_s": "Blow this way",
    }
    return [
        Graphic(_plan(found, key), f"{caption}, seen from above", caption=caption)
        for key, caption in captions.items()
        if key in found.tests
    ]


def _plan(found: Evidence, test: str) -> Diagram:
    castle, diagram, middle = found.castle, Diagram(PLAN_SIDE, PLAN_SIDE), np.full(2, PLAN_SIDE / 2)
    upright, level = castle.structure.upright, castle.structure.level
    is_shown = (level <= level[upright].min()) & (
        upright | (castle.poses.position[:, 2] < castle.poses.position[upright, 2].min())
    )
    owners = panel_owners(castle.shapes)
    upright, is_shown = upright[owners], is_shown[owners]
    outlines = raster.panel_corners(castle.stock, castle.cards, castle.poses)[is_shown][..., :2] * (1, -1)
    outlines -= (outlines.min(axis=(0, 1)) + outlines.max(axis=(0, 1))) / 2
    outlines *= PLAN_RADIUS / np.linalg.norm(outlines, axis=-1).max()
    for is_wall, outline in sorted(zip(upright[is_shown], outlines, strict=True), key=lambda pair: pair[0]):
        diagram.polygon(middle + outline, PALE_ORANGE if is_wall else CREAM, INK if is_wall else GREY)
    # A tilt's direction is that of the side which is raised.
    degrees = found.tests[test].direction_deg + 180 * (test == "tilt_deg")
    along = turned(degrees * DEG)[:2, 0] * (1, -1)
    across, near, far = np.array([-along[1], along[0]]), PLAN_RADIUS + 1, PLAN_SIDE / 2 - 1
    for way in (along, -along):
        is_outward = test == "shake_g" or way is along
        tail, tip = (middle + way * reach for reach in ((near, far) if is_outward else (far, near)))
        neck = tip + (tail - tip) * 0.45
        diagram.line([tail, neck], BLUE, 0.8)
        diagram.polygon([tip, neck + 1.6 * across, neck - 1.6 * across], BLUE)
    return diagram


def range_chart(title: str, ranges: Mapping[str, Range]) -> Graphic:
    """A bar for each castle's range, with a mark at its median, on a scale from 0."""
    height = CHART_ROW * len(ranges)
    diagram = Diagram(CHART_WIDTH, height + 6)
    most = max(found.high or found.median for found in ranges.values()) or 1.0
    scale = (CHART_WIDTH - CHART_NAMES - 5) / most
    unit = 10 ** np.floor(np.log10(most / 2))
    step = unit * next(times for times in (1, 2, 5) if most / (unit * times) < 6)
    for tick in np.arange(0, most * 1.001, step):
        x = CHART_NAMES + tick * scale
        diagram.line([(x, 0), (x, height)], FAINT, 0.15)
        diagram.marks.append(Lettering(x, height + 2.5, f"{tick:,g}", GREY))
    for row, (name, found) in enumerate(ranges.items()):
        y = (row + 0.5) * CHART_ROW
        low, median, high = (
            CHART_NAMES + scale * (end or found.median) for end in (found.low, found.median, found.high)
        )
        diagram.marks.append(Lettering(0, y, one_line(label(name), 18), INK, anchor="start"))
        diagram.box(low, y - 1.5, high - low, 3, PALE_ORANGE, ORANGE)
        diagram.line([(median, y - 2.3), (median, y + 2.3)], INK, 0.7)
    told = "; ".join(f"{label(name)}: {number(found.median)}" for name, found in ranges.items())
    return Graphic(diagram, told, title)
