"""The diagrams that come before the steps: which Simegu to fold, and the shapes of tents and cells."""

from collections.abc import Collection

import numpy as np

from castle_sim.cards.poses import turned
from castle_sim.cards.stock import Kind, Stock
from castle_sim.output.instructions.placements import PlacedPart, lettered_tabs
from castle_sim.output.instructions.wording import mm
from castle_sim.report.diagram import BLUE, CREAM, FAINT, GREY, INK, ORANGE, RED, WHITE, Diagram
from castle_sim.report.raster import tab_outline
from castle_sim.units import MM

WIDTH, HEIGHT = 57.0, 42.0  # Three fit across a page.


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
