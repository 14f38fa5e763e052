"""Writing a castle down as it stands, card by card."""

import warnings
from collections.abc import Sequence

import numpy as np

from castle_sim.cards.boxes import Boxes, deepest_overlap
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.castle.model import Card, Castle
from castle_sim.castle.plan import Piece, Single, Weight
from castle_sim.castle.walls import find_tents
from castle_sim.units import DEG, MM

STEP, FARTHER = 0.01 * MM, 1.25  # A card makes way by steps that begin so small, and grow so.


def as_it_stands(castle: Castle) -> list[Piece]:
    """Each card at its own pose, from the bottom up. A plan's are flat, so each is raised by any sag."""
    tents = {wall: tent.walls for tent in find_tents(castle) for wall in tent.walls}
    groups = {tents.get(card.id, (card.id,)) for card in castle.cards}
    flat = Poses(castle.poses.position.copy(), castle.poses.rotation)
    placed: list[int] = []
    for group in map(list, sorted(groups, key=lambda group: (flat.position[list(group), 2].mean(), group))):
        shapes = [castle.shapes[card] for card in group]
        below = Boxes.of([castle.shapes[card] for card in placed], flat[placed])
        flat.position[group] = _raised(shapes, _parted(shapes, flat[group]), below).position
        placed += group
    return [_piece(castle.cards[card], flat[card]) for card in placed]


def _parted(shapes: Sequence[Shape], poses: Poses) -> Poses:
    """A tent's walls, moved apart until they no longer cross."""
    if len(shapes) < 2:
        return poses
    across, step = (poses.position[1] - poses.position[0]) * (1, 1, 0), STEP / 2
    while deepest_overlap(Boxes.of(shapes[:1], poses[:1]), Boxes.of(shapes[1:], poses[1:]))[0]:
        poses = poses.shifted(np.outer((-step, step), across / np.linalg.norm(across)))
    return poses


def _raised(shapes: Sequence[Shape], poses: Poses, below: Boxes) -> Poses:
    lift = max(-float(Boxes.of(shapes, poses).bounds[0][:, 2].min()), 0.0)
    step = STEP
    while deepest_overlap(Boxes.of(shapes, poses.shifted((0.0, 0.0, lift))), below)[0]:
        lift, step = lift + step, step * FARTHER
    return poses.shifted((0.0, 0.0, lift))


def _piece(card: Card, pose: Poses) -> Piece:
    from scipy.spatial.transform import Rotation

    x, y, z = (np.round(pose.position / MM, 3) * MM).tolist()
    if card.kind.is_weight:
        return Weight(card.kind.weight_mass, (x, y))
    with warnings.catch_warnings(action="ignore"):  # An upright card has many sets of angles; any will do.
        angles = Rotation.from_matrix(pose.rotation).as_euler("xyz", degrees=True)
    roll, pitch, yaw = (np.round(angles, 3) * DEG).tolist()
    return Single(card.kind, (x, y, z), (roll, pitch, yaw), card.value or None)
