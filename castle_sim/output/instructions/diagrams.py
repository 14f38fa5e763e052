"""The diagrams that come before the steps: where to fold, and the shapes of tents and cells."""

from collections.abc import Collection

import numpy as np

from castle_sim.cards.folds import profile
from castle_sim.cards.poses import turned
from castle_sim.cards.stock import CardSpec, Kind, Stock
from castle_sim.output.fold_marks import mark_folds
from castle_sim.output.instructions.placements import PlacedPart, lettered_tabs
from castle_sim.output.instructions.wording import CLOSED, edges_apart, mm
from castle_sim.report.diagram import BLUE, CREAM, FAINT, GREY, INK, ORANGE, RED, WHITE, Diagram
from castle_sim.report.raster import tab_outline
from castle_sim.units import MM

WIDTH, HEIGHT = 57.0, 42.0  # Three fit across a page,
WIDE, HIGH = 88.0, 58.0  # and two of these.


def simegu(kind: Kind, stock: Stock, used: Collection[str]) -> Diagram:
    """A floor card from above, with the Simegu of some letters in red."""
    diagram = Diagram(WIDTH, HEIGHT)
    room, size = np.array([WIDTH, HEIGHT]), np.array(stock.size(kind))
    scale = min((room - 2) / np.maximum(size, stock.size(Kind.LARGE_YANEGAE)))
    (left, top), (width, height) = (room - size * scale) / 2, size * scale
    diagram.box(left, top, width, height, CREAM, INK)
    for letter, tab in lettered_tabs(kind, stock).items():
        outline = room / 2 + tab_outline(tab, stock)[:, :2] * scale * (1, -1)
        colour = RED if letter in used else FAINT
        diagram.polygon(outline, WHITE, colour, 0.15)
        diagram.line(outline[:2], colour, 0.8)
        along = (outline[1] - outline[0]) / np.linalg.norm(outline[1] - outline[0])
        beside = [outline.mean(axis=0) + way * 3.6 * along for way in (1, -1)]
        diagram.tag(beside, letter, RED if letter in used else GREY)
    return diagram


def unfolded(spec: CardSpec) -> Diagram:
    """A card face up, with each fold's distance from its left edge. It is as wide as can be, not to scale."""
    diagram, (width, length) = Diagram(WIDE, HIGH), spec.size
    across = min(WIDE - 8, max((HIGH - 14) * width / length, 9.0 * len(spec.folds)))
    down = min(HIGH - 14, across * length / width)
    left, top = (WIDE - across) / 2, (HIGH - down) / 2 + 4
    diagram.box(left, top, across, down, CREAM, INK)
    middle, scale = np.array([WIDE / 2, top + down / 2]), np.array([across / width, -down / length])
    mark_folds(diagram, spec, lambda points: middle + points * scale, RED)
    for at in (0.0, *(fold.at for fold in spec.folds), width):
        x = left + across * at / width
        places = [np.array([x, top - above]) for above in (3.5, 7.5)]
        diagram.line([(x, top), (x, top - 1.6)], BLUE, 0.15)
        diagram.tag(places, mm(at), BLUE)
    return diagram


def end_view(spec: CardSpec) -> Diagram:
    """A folded card seen along its folds, with its face up and its two edges level."""
    diagram, points = Diagram(WIDE, HIGH), profile(spec.size[0], spec.folds) * (1, -1)
    if (apart := edges_apart(spec)) >= CLOSED:
        x, y = (points[-1] - points[0]) / apart * np.sign(points[-1, 0] - points[0, 0] or 1)
        points = points @ np.array([(x, -y), (y, x)])
    scale = min(1 / MM, *np.array([WIDE - 8, HIGH - 20]) / np.maximum(np.ptp(points, axis=0), MM))
    points = (points - (points.min(axis=0) + points.max(axis=0)) / 2) * scale + (WIDE / 2, HIGH / 2)
    diagram.line(points, ORANGE, 0.8)
    if apart >= CLOSED:
        is_below = points[0, 1] > points[:, 1].mean()
        y = points[:, 1].max() + 5 if is_below else points[:, 1].min() - 5
        ends = np.array([(points[0, 0], y), (points[-1, 0], y)])
        for end, edge in zip(ends, points[[0, -1]], strict=True):
            diagram.line([end, edge], BLUE, 0.15, is_dashed=True)
        diagram.arrow(*ends)
        diagram.tag([ends.mean(axis=0)], mm(apart), BLUE, WHITE)
    return diagram


def tent(part: PlacedPart) -> Diagram:
    """A tent seen along its ridge."""
    diagram = Diagram(WIDTH, HEIGHT)
    scale = min(0.36 / MM, (HEIGHT - 10) / part.height, (WIDTH - 22) / part.spread)
    middle, ground = WIDTH / 2 - 5, HEIGHT - 7
    half, top = part.spread / 2 * scale, ground - part.height * scale
    diagram.line([(middle - half - 4, ground), (middle + half + 9, ground)], GREY, 0.4)
    diagram.line([(middle - half, ground), (middle, top), (middle + half, ground)], ORANGE, 0.8)
    for way in (-1, 1) if part.is_seated else ():
        x = middle + way * (half + 0.7)
        diagram.line([(x, ground), (x, ground - 2)], RED, 0.7)
    diagram.line([(middle + 1, top), (middle + half + 9, top)], BLUE, 0.15, is_dashed=True)
    for line, length in (
        ([(middle - half, ground + 3.5), (middle + half, ground + 3.5)], part.spread),
        ([(middle + half + 7, ground), (middle + half + 7, top)], part.height),
    ):
        diagram.arrow(*np.array(line))
        diagram.tag([np.mean(line, axis=0)], mm(length), BLUE, WHITE)
    return diagram


def cell(part: PlacedPart) -> Diagram:
    """The tops of a cell's walls, from above."""
    diagram = Diagram(WIDTH, HEIGHT)
    tops = (part.top - part.top.mean(axis=0)) @ turned(part.heading)
    scale = (HEIGHT - 4) / np.ptp(tops[:, 1])
    middle = np.array([WIDTH, HEIGHT]) / 2
    for edge in tops.reshape(-1, 2, 3):
        diagram.line(middle + edge[:, :2] * scale * (1, -1), ORANGE, 0.8)
    half = abs(tops[:2, 1].mean())
    diagram.arrow(middle - (half * scale, 0), middle + np.array([half * scale, 0]))
    diagram.tag([middle], mm(2 * half), BLUE, WHITE)
    return diagram
