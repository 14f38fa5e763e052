"""A step seen from above, with the measurements that locate its new parts."""

from collections.abc import Iterable, Sequence

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.poses import turned
from castle_sim.cards.simegu import Tab
from castle_sim.castle.model import Castle
from castle_sim.output.instructions.booklet import BookletStep, Instruction
from castle_sim.output.instructions.measuring import Location, Offset, extent
from castle_sim.output.instructions.placements import Form, PlacedPart, card_outlines, lettered_tabs
from castle_sim.output.instructions.wording import mm, more_alike
from castle_sim.report.diagram import (
    BLUE,
    FAINT,
    GREY,
    INK,
    ORANGE,
    PALE_ORANGE,
    RED,
    WHITE,
    Diagram,
    Lettering,
)
from castle_sim.report.raster import tab_outline
from castle_sim.units import MM

MARGIN = 5.0
LARGEST = 0.62 / MM  # Millimetres of paper for a metre.
BELOW = 12 * MM  # What lies no farther than this under a step's feet is drawn.
STRIP = 0.48  # Of a plan's height.
EDGE = 6 * MM  # Corners this near to one side of an outline are the ends of that side.
OLD_FLAT, OLD_WALL = "#eceef1", "#dcdfe5"
ACROSS = (0.5, 0.25, 0.75, 0.1, 0.9, 0.37, 0.63)  # Where along an edge a measurement may be drawn.


def of_step(
    castle: Castle, step: BookletStep, earlier: Sequence[PlacedPart], width: float, height: float
) -> Diagram:
    new = [move.placement for move in step.moves]
    foot = min(part.base[:, 2].min() for part in new)
    references = [move.position.reference for move in step.moves if move.position]
    used = [one for one in earlier if one in references or any(one.carries(part) for part in new)]
    around = [one for one in earlier if one in used or one.top[:, 2].max() > foot - BELOW]
    in_view = [*new, *references, *(one for one in used if one.form is not Form.HEAP and new[0].is_upright)]
    plan = _Plan(castle, np.concatenate([part.base for part in in_view]), width, height)
    for part in filter(plan.shows, around):
        plan.part(part, is_new=False)
    for part in new:
        plan.part(part, is_new=True)
    # A flat card hides what it is measured from.
    for part in used if new[0].form is Form.FLAT else ():
        plan.hidden(part)
    plan.simegu(new)
    for move in step.moves:
        plan.folded(move)
        plan.measurements(move)
    for move in step.moves:
        if move.text != more_alike(move.placement):
            plan.number(move.placement, is_new=True)
    for part in used:
        plan.number(part, is_new=False)
    plan.diagram.box(0, height - 4.4, width, 4.4, WHITE)
    plan.diagram.marks.append(Lettering(width / 2, height - 2.2, "▼ Front: you are here", GREY, 2.2))
    return plan.diagram


class _Plan:
    """Draws things of the table's frame, so that some points fill the diagram."""

    def __init__(self, castle: Castle, points: Floats, width: float, height: float) -> None:
        self._castle, self.diagram = castle, Diagram(width, height)
        self._outlines = card_outlines(castle)
        bounds = extent(points)
        room = np.array([width, height - 3]) - 2 * MARGIN
        self._scale = min(LARGEST, *room / np.maximum(np.ptp(bounds, axis=0), MM))
        self._middle = bounds.mean(axis=0)
        # One long row of parts is too small to hold its numbers, but leaves room for them outside it.
        back, front = self._at(bounds)[::-1, 1].tolist()
        self._strip = (back, front) if front - back < STRIP * height and self._scale < LARGEST else None

    def shows(self, part: PlacedPart) -> bool:
        low, high = extent(self._at(np.concatenate([part.base, part.top])))
        return bool((high > 0).all() and (low < (self.diagram.width, self.diagram.height)).all())

    def part(self, part: PlacedPart, is_new: bool) -> None:
        line = ORANGE if is_new else FAINT
        fill = PALE_ORANGE if is_new else OLD_WALL if part.is_upright else OLD_FLAT
        for card in part.cards:
            for outline in sorted(self._outlines[card], key=lambda panel: panel[:, 2].mean()):
                self.diagram.polygon(self._at(outline), fill, line, 0.4 if is_new else 0.25, 0.9)
            for tab in lettered_tabs(part.kind, self._castle.stock).values():
                self.diagram.line(self._tab(card, tab)[:2], GREY, 0.35)
        for edge in part.top.reshape(-1, 2, 3) if part.is_upright else ():
            self.diagram.line(self._at(edge), ORANGE if is_new else GREY, 0.8)

    def hidden(self, part: PlacedPart) -> None:
        if part.is_upright:
            for edge in part.top.reshape(-1, 2, 3):
                self.diagram.line(self._at(edge), INK, 0.6)
        elif part.form is not Form.HEAP:
            self.diagram.line(self._at(part.top[[0, 1, 2, 3, 0]]), GREY, 0.25, is_dashed=True)

    def simegu(self, parts: Iterable[PlacedPart]) -> None:
        for one in (one for part in parts for one in part.simegu):
            outline = self._tab(one.floor, one.tab)
            self.diagram.line(outline[:2], RED, 1.1)
            inward = (outline[2] - outline[1]) / np.linalg.norm(outline[2] - outline[1])
            self.diagram.tag([outline[:2].mean(axis=0) + 2.3 * inward], one.letter, RED)

    def folded(self, move: Instruction) -> None:
        tabs = lettered_tabs(move.placement.kind, self._castle.stock)
        for letter in move.folded:
            self.diagram.line(self._tab(move.placement.cards[0], tabs[letter])[:2], RED, 1.1)

    def measurements(self, move: Instruction) -> None:
        part = move.placement
        if move.position is not None:
            for offset in move.position.offsets:
                self._offset(offset, move.position)
        if part.form is Form.TENT and not part.is_seated:
            one, other = part.base[:2], part.base[2:]
            across = other.mean(axis=0) - one.mean(axis=0)
            starts = [one[0] + share * (one[1] - one[0]) for share in ACROSS[1:]]
            self._dimension(
                [self._at(np.array([start, start + across])) for start in starts], mm(part.spread)
            )

    def number(self, part: PlacedPart, is_new: bool) -> None:
        if part.form is Form.HEAP:
            return
        colour = ORANGE if is_new else GREY
        middle, rim = self._at(part.top).mean(axis=0), self._at(np.concatenate([part.top, part.base]))
        if self._strip is not None:
            # New parts are numbered behind the strip, and earlier ones in front of it.
            ends = self._at(part.top)[:, 1]
            tip = np.array([middle[0], ends.min() if is_new else ends.max()])
            y = self._strip[0] - 4.5 if is_new else self._strip[1] + 6.5
            places = [np.array([tip[0] + aside, y]) for aside in (0, 3, -3, 7, -7, 12, -12)]
            place = min(places, key=lambda place: self.diagram.crowding(place, part.number))
            self.diagram.line([tip, place], colour, 0.2)
            self.diagram.tag([place], part.number, WHITE, colour)
            return
        # A flat card's number goes to a corner, since its middle belongs to Simegu and ridges.
        shares = (0.0, 0.55, 0.8) if part.form is not Form.FLAT else (0.78, 0.4, 0.0)
        places = [middle + share * (point - middle) for share in shares for point in rim[rim[:, 1].argsort()]]
        self.diagram.tag(places, part.number, WHITE, colour)

    def _offset(self, offset: Offset, position: Location) -> None:
        """Across the stretch that both edges share, or with a guide line if they share none."""
        if not offset.distance:
            return
        own, other = (
            extent(points[np.abs(points[:, offset.axis] - at) < EDGE])[:, 1 - offset.axis]
            for points, at in ((position.own, offset.end), (position.other, offset.start))
        )
        low, high = max(own[0], other[0]), min(own[1], other[1])

        def line(*points: tuple[float, float]) -> Floats:
            return self._at(np.array(points)[:, :: 1 - 2 * offset.axis] @ turned(position.turn)[:2, :2].T)

        if low > high:
            low = high = float(np.clip(low, *own))
            guide = line((offset.start, float(np.clip(low, *other))), (offset.start, low))
            self.diagram.line(guide, BLUE, 0.15, is_dashed=True)
        places = [low + share * (high - low) for share in ACROSS]
        self._dimension([line((offset.start, at), (offset.end, at)) for at in places], mm(offset.distance))

    def _dimension(self, lines: Sequence[Floats], text: str) -> None:
        """The first of some lines whose figure has room. A short line has its figure beside it."""

        def figure_at(line: Floats) -> Floats:
            along = line[1] - line[0]
            is_level = abs(along[0]) > abs(along[1])
            beside = np.array([0.0, -2.6] if is_level else [1.7 + 0.9 * len(text), 0.0])
            is_long = np.linalg.norm(along) > (6 + 1.8 * len(text) if is_level else 8)
            return line.mean(axis=0) + (0 if is_long else beside)

        line = min(lines, key=lambda line: self.diagram.crowding(figure_at(line), text))
        self.diagram.arrow(*line)
        self.diagram.tag([figure_at(line)], text, BLUE, WHITE)

    def _tab(self, card: int, tab: Tab) -> Floats:
        return self._at(self._castle.poses[card].apply(tab_outline(tab, self._castle.stock)))

    def _at(self, points: Floats) -> Floats:
        centre = np.array([self.diagram.width, self.diagram.height - 3]) / 2
        return centre + (points[..., :2] - self._middle) * self._scale * (1, -1)
