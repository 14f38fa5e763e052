"""How a castle has moved from its shape at rest: cards that lean or bow, and joints that slip or open."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from castle_sim.arrays import Floats
from castle_sim.cards.bends import Tracked, panel_bends, term_values
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.castle.structure import Joints
from castle_sim.units import MM

# A joint still bears while it has opened by less than this, plus a share of its slip for a curved card.
CLOSED, CLOSED_SHARE = 0.5 * MM, 0.2


class JointMotion(NamedTuple):
    """Each field has one entry for each joint, in metres."""

    opening: Floats
    slip: Floats  # 0 for a joint that has opened.
    climb: Floats  # The part of the slip that is up or down.


def leans(start: Poses, frames: Poses, frame_of: Poses | None = None) -> Floats:
    """(frames, cards): the angle that each card has tipped by. A turn about the vertical does not count.

    `frame_of` is the start and then the frames of a card to measure from, in place of the table.
    """
    up = frames.rotation[..., 2, :]
    if frame_of is not None:
        carried = frame_of.rotation[1:] @ frame_of.rotation[0, 2]
        up = np.einsum("fi,fcij->fcj", carried, frames.rotation)
    return np.arccos(np.clip(np.einsum("fci,ci->fc", up, start.rotation[:, 2]), -1.0, 1.0))


def bows(shapes: Sequence[Shape], start: Poses, frames: Poses) -> Floats:
    """(..., cards): how far each has bent out of its plane, or any panel out of its own, in metres."""
    if frames.bend is None:
        return np.zeros(frames.position.shape[:-1])
    terms = frames.bend.shape[-1]
    deflection = frames.bend[..., 2, :] - start.bend_in(terms)[:, 2]
    # With the places first, the extremes are taken over whole rows, which is ten times as fast.
    heights = _over_a_card(terms) @ deflection.reshape(-1, terms).T
    found = np.ptp(heights, axis=0).reshape(deflection.shape[:-1])
    for shape in {shape for shape in shapes if shape.folds}:
        cards = [card for card, own in enumerate(shapes) if own is shape]
        by_panel = panel_bends(shape, deflection[..., cards, None, :].repeat(3, axis=-2))[..., 2, :]
        by_panel[..., :3] = 0.0  # A panel that swings about its crease is still flat.
        found[..., cards] = np.ptp(by_panel @ _over_a_card(by_panel.shape[-1]).T, axis=-1).max(axis=-1)
    return found


def joint_motion(joints: Joints, shapes: Sequence[Shape], before: Poses, after: Poses) -> JointMotion:
    """Between two frames."""
    both = Poses.stack([before, after])
    # The table goes last, where `NONE` picks it.
    position = np.concatenate([both.position, np.zeros((2, 1, 3))], axis=1)[:, joints.cards]
    rotation = np.concatenate([both.rotation, [[np.eye(3)]] * 2], axis=1)[:, joints.cards]
    points = joints.points
    if both.bend is not None:
        is_card, points = joints.cards >= 0, np.stack([points, points])
        cards = joints.cards[is_card]
        tracked = Tracked.on([shapes[card] for card in cards], joints.points[is_card], both.bend.shape[-1])
        points[:, is_card] = tracked.bent(both.bend[:, cards])
    on_table = position + (rotation @ points[..., None])[..., 0]
    apart = on_table[:, :, 0] - on_table[:, :, 1]
    # In the frame of the lower card, so that a joint which only rides along has not moved.
    seen_below = np.einsum("fjik,fji->fjk", rotation[:, :, 1], apart)
    moved = seen_below[1] - seen_below[0]
    opening = np.einsum("ji,ji->j", moved, joints.normals)
    along = moved - opening[:, None] * joints.normals
    slip = np.linalg.norm(along, axis=1)
    is_closed = opening < CLOSED + CLOSED_SHARE * slip
    climb = np.abs(np.einsum("ji,ji->j", rotation[0, :, 1, 2], along))
    return JointMotion(opening, slip * is_closed, climb * is_closed)


@cache
def _over_a_card(terms: int) -> Floats:
    return term_values(np.indices((5, 5)).reshape(2, -1).T / 2 - 1, np.ones(2), terms)
