"""A roofed tower as bodies, and the lines along which they touch. Its first floor is the ground."""

from copy import copy
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.finite_elements.bodies import plate_body, rigid_body
from benchmarks.finite_elements.plate import MeshedPlate
from castle_sim.cards.simegu import FOOT_CLEARANCE
from castle_sim.cards.stock import Kind, Stock
from castle_sim.castle.plan import Tower, antei

STOCK = Stock.of()
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Model:
    """What bends, and how finely it is drawn."""

    floors_bend: bool = True
    walls_bend: bool = True  # Otherwise each tent is one rigid body.
    stretches: bool = True  # Whether cards resist double curvature, as in von Kármán's plates.
    friction: float = STOCK.friction
    stiffness: tuple[float, float] = (0.01, 0.01)
    wall_factor: float = 1.0  # On the walls' stiffness.
    shapes: int = 36
    points: int = 11  # Along each line. An odd number, since a tab stops the middle one.


@dataclass(frozen=True)
class Line:
    """Some of a body's points."""

    body: int
    points: np.ndarray


@dataclass(frozen=True)
class Joint:
    """One line pressing on another, which pushes back along `normal`."""

    line: Line
    base: Line
    normal: np.ndarray
    clearance: np.ndarray | float = 0.0
    is_ridge: bool = False


class Structure:
    """`bodies` in building order, with each one's `axes` as columns, and the `joints` between them.

    A course is a floor, or a storey's tents. `courses` holds how many bodies there are once each is up.
    """

    def __init__(self, storeys, quarter_turn, model):
        self.model = model
        self.bodies, self.axes, self.joints, self.courses = [], [], [], []
        tower = Tower(storeys, "roof", quarter_turn)
        tents = [antei(tower, storey, STOCK)[1:] for storey in range(storeys)]
        ridges = []
        for below, above in zip([(), *tents], [*tents, ()], strict=True):
            lines = [_line(tent, 0) for tent in below] + [_line(tent, s) for tent in above for s in (-1, 1)]
            floor = self._add(_floor(tuple(lines), model, is_ground=not below), np.eye(3), len(lines))
            self.joints += [Joint(top, floor[i], -UP) for i, tops in enumerate(ridges) for top in tops]
            seats = floor[len(below) :]
            ridges = [self._stand(tent, seats[2 * i : 2 * i + 2]) for i, tent in enumerate(above)]
            self.courses += [floor[0].body + 1] * bool(below) + [len(self.bodies)] * bool(above)

    def first(self, count):
        """The unfinished tower of so many bodies."""
        part = copy(self)
        part.bodies, part.axes = self.bodies[:count], self.axes[:count]
        part.joints = [joint for joint in self.joints if max(joint.line.body, joint.base.body) < count]
        return part

    def _stand(self, tent, seats):
        """Add a tent on two lines of a floor, and return its top edges."""
        across, along = _directions(tent)
        if self.model.walls_bend:
            feet, tops = zip(*(self._wall(side * across, along) for side in (-1, 1)), strict=True)
            self.joints.append(Joint(tops[1], tops[0], across, is_ridge=True))
        else:
            *feet, top = self._add(_rigid_tent(self.model), np.column_stack([across, along, UP]), 3)
            tops = [top]
        tab = np.where(np.arange(self.model.points) == self.model.points // 2, FOOT_CLEARANCE, 1.0)
        for side, foot, seat in zip((-1, 1), feet, seats, strict=True):
            self.joints += [Joint(foot, seat, UP), Joint(foot, seat, -side * across, tab)]
        return tops

    def _wall(self, outward, along):
        slope = np.cos(STOCK.lean) * UP - np.sin(STOCK.lean) * outward
        return self._add(_wall(self.model), np.column_stack([slope, along, np.cross(slope, along)]), 2)

    def _add(self, body, axes, lines):
        self.bodies.append(body)
        self.axes.append(axes)
        points = np.arange(lines * self.model.points).reshape(lines, -1)
        return [Line(len(self.bodies) - 1, row) for row in points]


def _directions(tent):
    """Across a tent's ridge, and along it."""
    cosine, sine = np.round([np.cos(tent.turn), np.sin(tent.turn)], 12)
    return np.array([cosine, sine, 0.0]), np.array([-sine, cosine, 0.0])


def _line(tent, side):
    """The ends, in plan, of a tent's ridge (side 0) or of one of its feet."""
    length, width = STOCK.size(Kind.HEKI)
    across, along = _directions(tent)
    middle = tent.at + side * length * np.sin(STOCK.lean) * across[:2]
    return tuple(tuple(middle + end * width / 2 * along[:2]) for end in (-1, 1))


def _spread(lines, model):
    return np.concatenate([np.linspace(*ends, model.points) for ends in lines])


@cache
def _meshed(kind, stiffness):
    return MeshedPlate(STOCK.size(kind), stiffness, STOCK.areal_density)


def _bending(kind, stiffness, lines, model):
    thickness = STOCK.thickness if model.stretches else None
    return plate_body(_meshed(kind, stiffness), _spread(lines, model), model.shapes, thickness)


def _mass(kind):
    return np.prod(STOCK.size(kind)) * STOCK.areal_density


@cache
def _floor(lines, model, is_ground):
    if model.floors_bend and not is_ground:
        return _bending(Kind.LARGE_YANEGAE, model.stiffness, lines, model)
    arms = np.pad(_spread(lines, model), ((0, 0), (0, 1)))
    return rigid_body(_mass(Kind.LARGE_YANEGAE), arms, model.shapes)


@cache
def _wall(model):
    x, y = np.array(STOCK.size(Kind.HEKI)) / 2
    stiffness = tuple(model.wall_factor * one for one in model.stiffness)
    return _bending(Kind.HEKI, stiffness, [((end, -y), (end, y)) for end in (-x, x)], model)


@cache
def _rigid_tent(model):
    length, width = STOCK.size(Kind.HEKI)
    reach, rise = length * np.sin(STOCK.lean), length * np.cos(STOCK.lean) / 2
    edges = ((-reach, -rise), (reach, -rise), (0, rise))
    lines = [((x, -width / 2, z), (x, width / 2, z)) for x, z in edges]
    return rigid_body(2 * _mass(Kind.HEKI), _spread(lines, model), model.shapes)
