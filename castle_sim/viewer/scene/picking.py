"""What the pointer is on."""

import math
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.viewer.scene.camera import Ray
from castle_sim.viewer.scene.model import Cards


class Hit(NamedTuple):
    """Where a ray meets a card, or the table if `card` is None. In the table's frame."""

    card: int | None
    point: Floats
    distance: float


def pick(ray: Ray, cards: Cards, radius: float = math.inf) -> Hit | None:
    """The nearest card on a ray, or else the table; None if it misses both."""
    rotation = cards.poses.rotation
    origins = np.einsum("nji,nj->ni", rotation, ray.origin - cards.poses.position)
    directions = np.einsum("nji,j->ni", rotation, ray.direction)
    with np.errstate(divide="ignore", invalid="ignore"):  # A card seen edge on is never hit.
        distances = -origins[:, 2] / directions[:, 2]
        on_plate = np.abs(origins + distances[:, None] * directions)[:, :2] <= cards.half_sizes()
    distances[~(on_plate.all(axis=1) & (distances > 0))] = np.inf
    if np.isfinite(distances).any():
        card = int(distances.argmin())
        return Hit(card, ray.at(distances[card]), float(distances[card]))
    distance = ray.to_height(0.0)
    if math.isinf(distance) or math.hypot(*ray.at(distance)[:2]) > radius:
        return None
    return Hit(None, ray.at(distance), distance)


def passing(ray: Ray, points: Floats) -> tuple[Floats, Floats]:
    """How far along the ray it passes each point, and how near."""
    along = (points - ray.origin) @ ray.direction
    return along, np.linalg.norm(points - ray.origin - along[..., None] * ray.direction, axis=-1)
