"""A card's parallel folds, and its profile: the line that it makes when it is seen along them."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.errors import InputError
from castle_sim.units import DEG, MM

MOST_FOLDS = 16
SHARPEST = 170 * DEG  # Panels that lie nearer together than this touch each other.
NARROWEST = 10  # thicknesses. A narrower panel is all crease.
# Edges that meet, as a triangle's do, cannot share their thickness. So every fold may give way by up to 3%.
EASINGS = np.linspace(1.0, 0.97, 31)


@dataclass(frozen=True)
class Fold:
    """A crease along a card's y, `at` metres from its -x edge. A positive angle turns towards its face."""

    at: float
    angle: float


Folds = tuple[Fold, ...]


def even_folds(width: float, angles: list[float]) -> Folds:
    """Folds that leave panels of one width."""
    return tuple(Fold(width * number / (len(angles) + 1), angle) for number, angle in enumerate(angles, 1))


def accordion(width: float, panels: int, angle: float) -> Folds:
    """Equal panels, folded one way and the other in turn."""
    return even_folds(width, [angle * (-1) ** number for number in range(panels - 1)])


def panel_widths(width: float, folds: Folds) -> Floats:
    return np.diff([0.0, *(fold.at for fold in folds), width])


def panel_headings(width: float, folds: Folds) -> Floats:
    """Each panel's angle from the card's own x towards its z. Their mean over the card is zero."""
    headings = np.cumsum([0.0, *(fold.angle for fold in folds)])
    return np.asarray(headings - np.average(headings, weights=panel_widths(width, folds)))


def profile(width: float, folds: Folds, inset: float = 0.0) -> Floats:
    """(folds + 2, 2): the x and z of each edge and fold, from the centre of mass. Both edges are `inset`."""
    widths, headings = panel_widths(width, folds), panel_headings(width, folds)
    directions = np.column_stack([np.cos(headings), np.sin(headings)])
    points = np.cumsum([(0.0, 0.0), *(widths[:, None] * directions)], axis=0)
    points -= np.average((points[:-1] + points[1:]) / 2, axis=0, weights=widths)
    points[[0, -1]] += inset * directions[[0, -1]] * [[1], [-1]]
    return points


@lru_cache(maxsize=256)
def as_folded(width: float, thickness: float, folds: Folds) -> Folds:
    """The folds as a card of this thickness takes them. Raises InputError if no card could."""
    _require_room(width, thickness, folds)
    for share in EASINGS.tolist():
        eased = tuple(replace(fold, angle=share * fold.angle) for fold in folds)
        if not len(clashes := _clashing_panels(profile(width, eased, thickness / 2), thickness)):
            return eased
    raise InputError(
        f"this takes the card through itself: panel {clashes[0, 1] + 1} meets panel {clashes[0, 0] + 1}. "
        "Use smaller angles, or narrower outer panels."
    )


def _require_room(width: float, thickness: float, folds: Folds) -> None:
    if len(folds) > MOST_FOLDS:
        raise InputError(f"the limit is {MOST_FOLDS} folds, and there are {len(folds):,}.")
    least = NARROWEST * thickness * (1 - 1e-9)
    for fold in folds:
        if not least <= fold.at <= width - least:
            where = "too near an edge of" if 0 < fold.at < width else "outside"
            raise InputError(
                f"the fold at {fold.at / MM:g} mm is {where} the card, which is {width / MM:g} mm across its "
                f"folds. Allowed: from {least / MM:g} to {(width - least) / MM:g} mm."
            )
        if not abs(fold.angle) <= SHARPEST * (1 + 1e-9):
            raise InputError(
                f"a fold of {fold.angle / DEG:g}° lays the card on itself. "
                f"Allowed: up to {SHARPEST / DEG:g}° either way."
            )
    for one, other in pairwise(folds):
        if other.at - one.at < least:
            raise InputError(
                f"the folds at {one.at / MM:g} and {other.at / MM:g} mm meet. "
                f"Allowed: {least / MM:g} mm apart or more, which is {NARROWEST} thicknesses."
            )


def _clashing_panels(points: Floats, thickness: float) -> Ints:
    """(n, 2): those that are not neighbours, and that cross or come within a thickness of each other."""
    ends = points[:, 0] + 1j * points[:, 1]
    lengths = np.abs(np.diff(ends))[:, None]
    seen = (ends - ends[:-1, None]) * lengths / np.diff(ends)[:, None]  # Every point, from each panel.
    is_near = np.abs(seen - np.clip(seen.real, 0.0, lengths)) < thickness
    touches, straddles = is_near[:, :-1] | is_near[:, 1:], seen.imag[:, :-1] * seen.imag[:, 1:] < -1e-18
    return np.argwhere(np.triu(touches | touches.T | (straddles & straddles.T), 2))


def resting_tilt(points: Floats) -> float:
    """The least turn from x towards z that lays a profile stably on a level surface."""
    ends = points[:, 0] + 1j * points[:, 1]
    tilts = -np.angle(ends[:, None] - ends).ravel()  # Those that level a line through two of its points.
    for tilt in sorted(tilts.tolist(), key=lambda tilt: (round(abs(tilt), 9), -tilt)):
        turned = ends * np.exp(1j * tilt)
        feet = turned.real[turned.imag < turned.imag.min() + 1e-9]
        if feet.min() < -1e-9 and feet.max() > 1e-9:
            return float(tilt)
    return 0.0


def ridge_up_tilt(points: Floats) -> float:
    """The turn from x towards z that stands a profile on its two edges."""
    x, z = points[-1] - points[0]
    is_above = x * points[0, 1] - z * points[0, 0] <= 0
    return -math.atan2(z, x) + (0.0 if is_above else math.pi)
