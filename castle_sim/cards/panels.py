"""A folded card as its panels, each a flat card with a pose and a bend of its own, and the way back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from castle_sim.arrays import Floats, Ints
from castle_sim.cards.bends import PANEL_TERMS, panel_bends
from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape


class Panels(NamedTuple):
    """Flat cards as they are, and the panels of folded ones, in order."""

    shapes: Sequence[Shape]
    poses: Poses  # (..., panels)
    owners: Ints  # Each one's card.

    @classmethod
    def of(cls, shapes: Sequence[Shape], poses: Poses) -> "Panels":
        """From the cards' poses (..., cards)."""
        if not any(shape.folds for shape in shapes):
            return cls(shapes, poses, np.arange(len(shapes)))
        owners = panel_owners(shapes)
        lead: tuple[Any, ...] = (slice(None),) * (poses.position.ndim - 2)
        owned = [shapes[card] for card in owners.tolist()]
        whole = poses[(*lead, owners)]
        parts = {
            shape: split(shape, poses[(*lead, [card for card, own in enumerate(shapes) if own is shape])])
            for shape in set(shapes)
            if shape.folds
        }
        if whole.bend is not None:
            flat = np.compress([not own.folds for own in owned], whole.bend, axis=-3)
            used = np.flatnonzero(flat.any(axis=tuple(range(flat.ndim - 1))))
            terms = max(used.max(initial=0) + 1, *(part.terms for part in parts.values()))
            whole = Poses(whole.position, whole.rotation, whole.bend_in(terms))
        for shape, part in parts.items():
            rows = (*lead, np.flatnonzero([own is shape for own in owned]).reshape(-1, len(shape.panels)))
            whole.position[rows], whole.rotation[rows] = part.position, part.rotation
            if whole.bend is not None:
                whole.bend[rows] = part.bend_in(whole.bend.shape[-1])
        return cls([panel for shape in shapes for panel in shape.panels], whole, owners)

    @property
    def half_sizes(self) -> Floats:
        """(panels, 2)"""
        return np.array([shape.half_sizes[0] for shape in self.shapes]).reshape(-1, 2)

    @property
    def numbers(self) -> Ints:
        """Each one's place among its card's panels."""
        return np.arange(len(self.owners)) - np.searchsorted(self.owners, self.owners)


def panel_owners(shapes: Sequence[Shape]) -> Ints:
    """The card of each panel, in order. A flat card is one panel."""
    return np.repeat(np.arange(len(shapes)), [len(shape.panels) for shape in shapes])


def split(shape: Shape, poses: Poses) -> Poses:
    """(..., panels): those of folded cards of one shape, at poses (...)."""
    at_rest = Poses(poses.position[..., None, :], poses.rotation[..., None, :, :]) @ shape.rectangles
    if poses.bend is None:
        return at_rest
    bend, spans = panel_bends(shape, poses.bend), _spans(shape)
    bend[..., 1:3] += spans
    # The turn that fits a panel's points best leaves its bend with none on average.
    moved = Poses(bend[..., 0].copy(), _nearest_rotation(bend[..., 1:3] @ spans.swapaxes(1, 2)))
    bend[..., 0] = 0.0
    bend = moved.rotation.swapaxes(-1, -2) @ bend
    bend[..., 1:3] -= spans
    return at_rest @ moved.bent_by(bend)


def joined(shape: Shape, panels: Poses, bends: Floats) -> Poses:
    """(...): folded cards of one shape, from their panels' poses (..., panels).

    `bends` (..., panels, 3, PANEL_TERMS) are each in the terms that `panel_terms` lists. A card's pose is the
    mean of its panels'.
    """
    rest, shares, spans = shape.rectangles, shape.masses / shape.mass, _spans(shape)
    turns = panels.rotation @ rest.rotation.swapaxes(1, 2)
    rotation = _nearest_rotation(np.einsum("p,...pij->...ij", shares, turns))
    position = shares @ panels.position - rotation @ shape.centre_of_mass
    moved = (Poses(position[..., None, :], rotation[..., None, :, :]) @ rest).inverse() @ panels
    bends = moved.rotation @ bends
    bends[..., 0] += moved.position
    bends[..., 1:3] += moved.rotation @ spans - spans
    return Poses(
        position, rotation, bends.swapaxes(-2, -3).reshape(*position.shape, len(spans) * PANEL_TERMS)
    )


def _spans(shape: Shape) -> Floats:
    """(panels, 3, 2): where each panel's points are, in the terms x and y."""
    return np.eye(3, 2) * shape.half_sizes[:, None]


def _nearest_rotation(matrices: Floats) -> Floats:
    """By Kabsch's method (1976)."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return np.asarray(left @ right)
