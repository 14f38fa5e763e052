"""What there is to draw at one moment, as plain data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.bent_surfaces import grid_points
from castle_sim.cards.panels import Panels
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.shapes import Shape, card_shape
from castle_sim.cards.stock import Stock
from castle_sim.castle.model import Card, Castle
from castle_sim.games.table import TABLE_HEIGHT
from castle_sim.physics.world import TableTop
from castle_sim.viewer.ui.theme import PAPER, Colour

SMALLEST_TABLE = 0.45  # m, from its middle to each edge.
TRAY = 0.14  # m. A carried castle is drawn on a tray, so that the room is seen to pass.
HEADROOM = 0.1  # m, framed above a castle that is being built, for its next storey.
LOWEST_HEADROOM = 0.28  # m, so that the camera keeps still while the first two storeys go up.
TALLEST_STACK = 0.08  # m, of the weights that show a load of up to 500 grams.
SPILL = 0.34  # Of a castle's height: the table round it that is framed for its fall.
_CORNERS = np.array([(x, y, 0.0) for x, y in product((-1, 1), repeat=2)])


class Pin(NamedTuple):
    """A label on a point, which is in the table's frame. With no text it is a dot."""

    point: Floats
    text: str
    colour: Colour
    is_tag: bool = False  # It lies on the point, with no leader.


class Line(NamedTuple):
    """A thin line through points in the table's frame. Nothing hides it."""

    points: Floats
    colour: Colour


@dataclass(frozen=True, eq=False)
class SceneCards:
    """Cards at poses in the table's frame. A tint is red, green, blue and its strength, each from 0 to 1."""

    stock: Stock
    cards: Sequence[Card]
    poses: Poses
    tints: Floats | None = None  # (cards, 4)

    @classmethod
    def of(cls, castle: Castle) -> "SceneCards":
        return cls(castle.stock, castle.cards, castle.poses)

    def tinted(self, tint: Sequence[float]) -> "SceneCards":
        return replace(self, tints=np.tile(tint, (len(self.cards), 1)))

    def shifted(self, offset: Floats) -> "SceneCards":
        return replace(self, poses=self.poses.shifted(offset))

    def without(self, ids: Collection[int]) -> "SceneCards":
        kept = [index for index, card in enumerate(self.cards) if card.id not in ids]
        tints = None if self.tints is None else self.tints[kept]
        return SceneCards(self.stock, [self.cards[index] for index in kept], self.poses[kept], tints)

    def half_sizes(self) -> Floats:
        """(cards, 2). A folded card has its folded width."""
        return np.array([shape.half_box[:2] for shape in self.shapes()]).reshape(-1, 2)

    @cached_property
    def panels(self) -> Panels:
        return Panels.of(self.shapes(), self.poses)

    def corners(self) -> Floats:
        """(4 × cards, 3)"""
        halves = np.pad(self.half_sizes(), ((0, 0), (0, 1)))
        return self.poses[:, None].apply(halves[:, None] * _CORNERS).reshape(-1, 3)

    def outline(self) -> Floats:
        """(points, 3): the corners, and enough of a bent card's surface to tell its shape."""
        cells = (1, 1) if self.poses.bend is None else (4, 4)
        return grid_points(self.panels.half_sizes, self.panels.poses, cells).reshape(-1, 3)

    def shapes(self) -> list[Shape]:
        shapes = {kind: card_shape(kind, self.stock) for kind in {card.kind for card in self.cards}}
        return [shapes[card.kind] for card in self.cards]

    def fingerprint(self) -> tuple[object, ...]:
        """Equal for two sets of cards that look the same."""
        arrays = (self.poses.position, self.poses.rotation, self.poses.bend, self.tints)
        return self.stock, tuple(self.cards), *(b"" if array is None else array.tobytes() for array in arrays)


@dataclass(frozen=True, eq=False)
class Scene:
    """Cards on a table in a room."""

    solid: SceneCards
    radius: float | TableTop  # From the middle of a square table to each edge, or else its bounds.
    table: Poses = field(default_factory=lambda: Poses.at((0, 0, 0)))
    is_followed: bool = False  # The camera travels with the table, as it must when that is carried.
    ghost: SceneCards | None = None  # Drawn see-through, and casts no shadow.
    pins: Sequence[Pin] = ()
    speed: float = 0.0  # Of the fastest card, on the table.
    streaks: Floats | None = None  # (streaks, 2, 3): the tails and heads of lines that show moving air.
    lines: Sequence[Line] = ()

    @property
    def top(self) -> TableTop:
        return self.radius if isinstance(self.radius, TableTop) else square_top(self.radius)

    @property
    def camera_origin(self) -> Floats:
        """The point of the room from which the camera's position counts."""
        return self.table.position if self.is_followed else np.zeros(3)

    @property
    def seen_table(self) -> Poses:
        """The table's frame, in the camera's coordinates."""
        return self.table.shifted(-self.camera_origin)

    def fingerprint(self) -> tuple[object, ...]:
        table = (self.radius, self.is_followed, self.table.position.tobytes(), self.table.rotation.tobytes())
        return self.solid.fingerprint(), self.ghost and self.ghost.fingerprint(), table


def tint_of(colour: Colour, strength: float = 0.55) -> tuple[float, ...]:
    """A panel's colour as a row of `SceneCards.tints`."""
    return (*(part / 255 for part in colour), strength)


def circle(count: int, turn: float = 0.0) -> Floats:
    """(count, 3): points round the level unit circle, from the angle `turn`."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False) + turn
    return np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])


def table_radius(standing: SceneCards) -> float:
    """A table on which a castle has room to fall."""
    corners = standing.corners()
    reach = np.hypot(corners[:, 0], corners[:, 1]) + 0.9 * corners[:, 2]
    return max(SMALLEST_TABLE, float(reach.max(initial=0.0)) + 0.12)


def square_top(radius: float) -> TableTop:
    return TableTop((-radius, -radius), (radius, radius), TABLE_HEIGHT)


def is_over(top: TableTop, points: Floats) -> bool:
    """Whether a table is under all of some points."""
    return bool(((top.low <= points[..., :2]) & (points[..., :2] <= top.high)).all())


def radius_under(poses: Poses, at_least: float) -> float:
    """For a run on a table with no edge: one that is under every card."""
    return max(at_least, float(np.abs(poses.position[..., :2]).max(initial=0.0)) + 0.09)


def arrow_beside(standing: SceneCards, direction: float) -> list[Line]:
    """On the table, from the cards outwards. It is white, to show on wood."""
    corners, ahead = standing.corners() * (1, 1, 0), turned(direction)[:, 0]
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    return arrow(middle + (((corners - middle) @ ahead).max() + 0.02) * ahead, direction, PAPER)


def arrow(tail: Floats, direction: float, colour: Colour) -> list[Line]:
    ahead, aside, _ = turned(direction).T
    head = tail + 0.09 * ahead
    barbs = head - 0.025 * ahead + np.outer((-0.014, 0.014), aside)
    return [Line(np.array([tail, head]), colour), Line(np.array([barbs[0], head, barbs[1]]), colour)]


def swept(points: Floats, tables: Poses) -> Floats:
    """Where points of a table that the camera follows are seen, as the table turns through some poses."""
    turns = tables.rotation[np.linspace(0, len(tables) - 1, 16).astype(int)]
    return (points @ turns.swapaxes(1, 2)).reshape(-1, 3)


def framing_points(standing: SceneCards, headroom: float = 0.0, spill: float = 0.0) -> Floats:
    """What a camera should take in: the cards, room above them, and table for `spill` × their height."""
    corners = standing.corners() if len(standing.cards) else _CORNERS * 0.08
    low, high = corners.min(axis=0), corners.max(axis=0)
    middle = np.array([*(low + high)[:2] / 2, 0.0])
    top = max(high[2] + headroom, LOWEST_HEADROOM) if headroom else max(high[2], 0.13)
    ring = circle(12) * max(0.11, 0.06 + spill * high[2])
    return np.concatenate([corners, middle + ring, [middle + np.array([0, 0, top])]])


def framing_of_run(
    standing: SceneCards, may_fall: bool, is_loaded: bool, route: Poses | None, slid: Scene | None
) -> Floats:
    """A castle, with room for its fall, a load on top, the `route` of a carry, and where it has `slid` to."""
    points = framing_points(standing, spill=SPILL if may_fall else 0.0)
    if is_loaded:
        points = np.vstack([points, np.add(points, (0.0, 0.0, TALLEST_STACK))])
    if route is not None:
        points = swept(points, route)
    return points if slid is None else np.vstack([points, slid.seen_table.apply(slid.solid.corners())])
