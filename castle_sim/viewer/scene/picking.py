"""What the pointer is on."""

import math
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.bent_surfaces import TILE_OVERLAP, tiles
from castle_sim.cards.panels import Panels
from castle_sim.physics.world import TableTop
from castle_sim.viewer.scene import SceneCards, is_over
from castle_sim.viewer.scene.camera import Ray

TILES = (10, 8)  # Along a bent card's x and y.


class Hit(NamedTuple):
    """Where a ray meets a card, or the table if `card` is None. In the table's frame."""

    card: int | None
    point: Floats
    distance: float
    place: Floats | None = None  # On a card: that point of it, in its own frame and as it is at rest.


def pick(ray: Ray, cards: SceneCards, top: TableTop | None = None) -> Hit | None:
    """The nearest card on a ray, or else the table; None if it misses both."""
    distances, places = (_meet_flat if cards.poses.bend is None else _meet_bent)(ray, cards.panels)
    if np.isfinite(distances).any():
        panel = int(distances.argmin())
        card = int(cards.panels.owners[panel])
        at_rest = cards.shapes()[card].rectangles[cards.panels.numbers[panel]]
        return Hit(
            card, ray.at(distances[panel]), float(distances[panel]), at_rest.apply((*places[panel], 0.0))
        )
    distance = ray.to_height(0.0)
    if math.isinf(distance) or (top and not is_over(top, ray.at(distance))):
        return None
    return Hit(None, ray.at(distance), distance)


def _meet_flat(ray: Ray, cards: Panels) -> tuple[Floats, Floats]:
    """For each card: how far along the ray it is met, or infinity; and at which x and y of its own."""
    rotation = cards.poses.rotation
    origins = np.einsum("nji,nj->ni", rotation, ray.origin - cards.poses.position)
    directions = np.einsum("nji,j->ni", rotation, ray.direction)
    with np.errstate(divide="ignore", invalid="ignore"):  # A card seen edge on is never hit.
        distances = -origins[:, 2] / directions[:, 2]
        places = (origins + distances[:, None] * directions)[:, :2]
    distances[~((np.abs(places) <= cards.half_sizes).all(axis=1) & (distances > 0))] = np.inf
    return distances, places


def _meet_bent(ray: Ray, cards: Panels) -> tuple[Floats, Floats]:
    """As `_meet_flat`, by Cramer's rule on each tile."""
    halves = cards.half_sizes
    middles, x, y = (
        part.reshape(len(halves), math.prod(TILES), 3) for part in tiles(halves, cards.poses, TILES)
    )
    away, normals = middles - ray.origin, np.cross(x, y)
    with np.errstate(divide="ignore", invalid="ignore"):
        closing = normals @ ray.direction
        distances = (away * normals).sum(axis=-1) / closing
        shares = np.stack([np.cross(y, away), np.cross(away, x)], axis=2) @ ray.direction / closing[..., None]
    distances[~((np.abs(shares) <= 1 + TILE_OVERLAP).all(axis=-1) & (distances > 0))] = np.inf
    each, nearest = np.arange(len(halves)), distances.argmin(axis=1)
    tile = np.column_stack(np.unravel_index(nearest, TILES))
    return distances[each, nearest], halves * ((2 * tile + 1 + shares[each, nearest]) / TILES - 1).clip(-1, 1)


def in_sight(eye: Floats, points: Floats, cards: SceneCards) -> Bools:
    """(points,): whether no card hides each from an eye. Bent cards are taken as flat."""
    poses = cards.panels.poses
    origins = np.einsum("nji,nj->ni", poses.rotation, eye - poses.position)
    ways = (points - eye) @ poses.rotation
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = -origins[:, 2:] / ways[..., 2]  # Of the way to the point, at which each card's plane is met.
        places = origins[:, None, :2] + shares[..., None] * ways[..., :2]
    is_on = (np.abs(places) <= cards.panels.half_sizes[:, None]).all(axis=-1)
    return ~(is_on & (shares > 0) & (shares < 1 - 1e-6)).any(axis=0)


def closest_approach(ray: Ray, points: Floats) -> tuple[Floats, Floats]:
    """How far along the ray it passes each point, and how near."""
    along = (points - ray.origin) @ ray.direction
    return along, np.linalg.norm(points - ray.origin - along[..., None] * ray.direction, axis=-1)
