"""A rigid body as a set of rectangles, and the shape of each kind of card."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.folds import as_folded, panel_headings, panel_widths, profile
from castle_sim.cards.poses import Poses, turned
from castle_sim.cards.simegu import Tab, folded_tabs
from castle_sim.cards.stock import CardSpec, Kind, Stock


@dataclass(frozen=True, eq=False)
class Shape:
    """Rectangles of one thickness, fixed together. For a card, the first is its plate and the rest its tabs.

    Those of a folded card are its panels. Each reaches half a thickness past its folds, to leave no groove.
    The cut-outs count in the mass but do not collide: each is far narrower than any card's edge.
    """

    rectangles: Poses  # (n,): each lies in its own x-y plane.
    half_sizes: Floats  # (n, 2)
    masses: Floats  # (n,)
    thickness: float
    rooted: Bools  # (n,): the edge at its own -y is buried in the plate, and can touch nothing.
    cut_outs: Floats  # (k, 4): x0, x1, y0, y1 of each hole in the plate.
    folds: tuple[float, ...] = ()  # The angle at rest from each panel to the next.
    is_panel: bool = False

    @classmethod
    def of(cls, rectangles: Poses, half_sizes: Floats, thickness: float, areal_density: float) -> "Shape":
        """A body made of whole rectangles of one material."""
        masses = 4 * half_sizes.prod(axis=1) * areal_density
        return cls(rectangles, half_sizes, masses, thickness, np.zeros(len(masses), bool), np.empty((0, 4)))

    @cached_property
    def panels(self) -> "tuple[Shape, ...]":
        """Each panel as a flat card. A card with no folds is its own only panel."""
        if not self.folds:
            return (self,)
        sizes = np.round(np.column_stack([self.half_sizes, self.masses]), 12).tolist()
        return tuple(_panel(x, y, mass, self.thickness) for x, y, mass in sizes)

    @cached_property
    def face_spans(self) -> Floats:
        """(panels, 2): where each starts along the unfolded card's x, and its width, as shares of that."""
        widths = self.masses / self.masses.sum() if self.folds else np.ones(1)
        return np.column_stack([np.cumsum(widths) - widths, widths])

    def face_places(self, panels: int | Ints, points: Floats) -> Floats:
        """(..., 2): points in their panels' frames, as shares of the unfolded face from its top left."""
        shares = 0.5 + points[..., :2] / self.half_sizes[panels] * (0.5, -0.5)
        shares[..., 0] = self.face_spans[panels, 0] + self.face_spans[panels, 1] * shares[..., 0]
        return np.asarray(shares)

    def nearest_panels(self, points: Floats) -> Ints:
        """Which panel each of some points (n, 3) of the card at rest is on."""
        count = len(self.panels)
        local = self.rectangles[:count].inverse()[:, None].apply(points)
        beyond = np.maximum(np.abs(local) - (self.half_extents[:count, None] - self.thickness / 2), 0.0)
        return np.asarray((beyond**2).sum(axis=2).argmin(axis=0))

    def nearest_points(self, points: Floats) -> Floats:
        """For points (n, 3), the nearest on the middle surface of the card at rest."""
        panels = self.nearest_panels(points)
        frames, halves = self.rectangles[panels], np.pad(self.half_sizes[panels], ((0, 0), (0, 1)))
        return frames.apply(np.clip(frames.inverse().apply(points), -halves, halves))

    @cached_property
    def half_box(self) -> Floats:
        """(3,): half the size along its own axes of its middle surface at rest, without any tabs."""
        if not self.folds:
            return np.append(self.half_sizes[0], 0.0)
        panels, halves = self.rectangles, np.pad(self.half_sizes, ((0, 0), (0, 1)))
        reach = np.einsum("nij,nj->ni", np.abs(panels.rotation), halves)
        return np.asarray((panels.position + reach).max(axis=0) - (panels.position - reach).min(axis=0)) / 2

    @cached_property
    def half_extents(self) -> Floats:
        """(n, 3): each rectangle as a box."""
        return np.column_stack([self.half_sizes, np.full(len(self.half_sizes), self.thickness / 2)])

    @cached_property
    def mass(self) -> float:
        return float(self._mass_boxes[0].sum())

    @cached_property
    def centre_of_mass(self) -> Floats:
        masses, boxes, _ = self._mass_boxes
        return masses @ boxes.position / self.mass

    @cached_property
    def inertia(self) -> Floats:
        """(3, 3) about the centre of mass, in the body's own axes."""
        masses, boxes, halves = self._mass_boxes
        arms = boxes.position - self.centre_of_mass
        spread = np.einsum("n,nik,nk,njk->ij", masses, boxes.rotation, halves**2 / 3, boxes.rotation)
        spread += np.einsum("n,ni,nj->ij", masses, arms, arms)
        return np.trace(spread) * np.eye(3) - spread

    @cached_property
    def principal_frame(self) -> Poses:
        """The frame at the centre of mass in which the inertia is diagonal. Engines move this frame."""
        axes = np.linalg.eigh(self.inertia)[1]
        axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
        return Poses(self.centre_of_mass, axes)

    @cached_property
    def principal_inertia(self) -> Floats:
        axes = self.principal_frame.rotation
        return np.diag(axes.T @ self.inertia @ axes).copy()

    @cached_property
    def radius(self) -> float:
        """No point is farther than this from the centre of mass."""
        arms = np.linalg.norm(self.rectangles.position - self.centre_of_mass, axis=1)
        return float((arms + np.linalg.norm(self.half_extents, axis=1)).max())

    @cached_property
    def reach(self) -> float:
        """No point is farther than this from its own origin."""
        return self.radius + float(np.linalg.norm(self.centre_of_mass))

    @cached_property
    def _mass_boxes(self) -> tuple[Floats, Poses, Floats]:
        """The masses, poses and half extents of the rectangles, then of the holes with negative mass."""
        low, high = self.cut_outs[:, ::2], self.cut_outs[:, 1::2]
        centres = np.column_stack([(low + high) / 2, np.zeros(len(low))])
        halves = np.column_stack([(high - low) / 2, np.full(len(low), self.thickness / 2)])
        missing = self.masses[0] * halves[:, :2].prod(axis=1) / self.half_sizes[0].prod()
        holes = Poses(centres, np.tile(np.eye(3), (len(low), 1, 1)))
        return (
            np.concatenate([self.masses, -missing]),
            Poses.concatenate([self.rectangles, holes]),
            np.concatenate([self.half_extents, halves]),
        )


@lru_cache(maxsize=256)
def card_shape(kind: Kind, stock: Stock) -> Shape:
    """A card cut from the stock, with its Simegu or its panels folded up."""
    spec, tabs = stock.spec(kind), folded_tabs(kind, stock)
    if spec.folds:
        return _folded_shape(spec)
    length, width = spec.size
    # A tab reaches down to the middle of the plate, so that no groove is left at the fold.
    tab_half_size = (stock.simegu_width / 2, (stock.simegu_height + stock.thickness / 2) / 2)
    areas = [length * width] + [stock.simegu_width * stock.simegu_height] * len(tabs)
    return Shape(
        rectangles=Poses.stack(
            [Poses.at((0, 0, 0)), *(_tab_pose(tab, stock, tab_half_size[1]) for tab in tabs)]
        ),
        half_sizes=np.array([(length / 2, width / 2)] + [tab_half_size] * len(tabs)),
        masses=np.array(areas) * spec.areal_density,
        thickness=spec.thickness,
        rooted=np.arange(len(areas)) > 0,
        cut_outs=np.array([tab.footprint(stock, 0.0, stock.simegu_height) for tab in tabs]).reshape(-1, 4),
    )


def _folded_shape(spec: CardSpec) -> Shape:
    """Its own origin is its centre of mass, and its own x has its panels' mean direction."""
    (width, length), thickness = spec.size, spec.thickness
    folds = as_folded(width, thickness, spec.folds)
    cores = profile(width, folds, thickness / 2)
    middles, core_widths = (cores[:-1] + cores[1:]) / 2, np.linalg.norm(np.diff(cores, axis=0), axis=1)
    turns = np.array([turned(-heading, axis=1) for heading in panel_headings(width, folds)])
    return Shape(
        rectangles=Poses(np.insert(middles, 1, 0.0, axis=1), turns),
        half_sizes=np.column_stack([core_widths + thickness, np.full(len(turns), length)]) / 2,
        masses=panel_widths(width, folds) * length * spec.areal_density,
        thickness=thickness,
        rooted=np.zeros(len(turns), bool),
        cut_outs=np.empty((0, 4)),
        folds=tuple(fold.angle for fold in folds),
    )


@lru_cache(maxsize=256)  # Equal panels share their tables in the solver.
def _panel(half_x: float, half_y: float, mass: float, thickness: float) -> Shape:
    half_sizes, nothing = np.array([(half_x, half_y)]), np.empty((0, 4))
    flat = Poses.at((0, 0, 0))[None]
    return Shape(flat, half_sizes, np.array([mass]), thickness, np.zeros(1, bool), nothing, is_panel=True)


def _tab_pose(tab: Tab, stock: Stock, half_height: float) -> Poses:
    x0, x1, y0, y1 = tab.footprint(stock, -stock.thickness, 0.0)
    upright = turned(np.pi / 2 * (1 - tab.axis)) @ turned(np.pi / 2, axis=0)
    return Poses.at(((x0 + x1) / 2, (y0 + y1) / 2, half_height), upright.round())
