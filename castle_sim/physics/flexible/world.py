"""The `World` of cards that bend. A folded card is one body outside, and its panels inside."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from castle_sim.arrays import Bools, Floats, Ints
from castle_sim.cards.bends import PANEL_TERMS
from castle_sim.cards.material import Material
from castle_sim.cards.panels import joined, split
from castle_sim.cards.poses import Poses, cross
from castle_sim.cards.shapes import Shape
from castle_sim.physics.air import Wind
from castle_sim.physics.flexible.panels import Panel, stiffness_of_panel
from castle_sim.physics.flexible.plate_world import PlateWorld
from castle_sim.physics.world import TABLE, Contacts, Frames, Grip, Load, SupportMotion


@dataclass(frozen=True)
class _Cards:
    """Which plates each card is made of."""

    shapes: tuple[Shape, ...] = ()
    starts: tuple[int, ...] = (0,)  # Each card's first plate, and then the number of plates.

    @property
    def are_flat(self) -> bool:
        return self.starts[-1] == len(self.shapes)

    def plates(self, card: int) -> range:
        return range(self.starts[card], self.starts[card + 1])

    def with_card(self, shape: Shape) -> "_Cards":
        return _Cards((*self.shapes, shape), (*self.starts, self.starts[-1] + len(shape.panels)))

    @cached_property
    def owners(self) -> Ints:
        """Each plate's card. The last entry is the table's own."""
        return np.append(np.repeat(np.arange(len(self.shapes)), np.diff(self.starts)), TABLE)

    @cached_property
    def shares(self) -> Floats:
        """Each plate's share of its card's mass."""
        return np.array([panel.mass / shape.mass for shape in self.shapes for panel in shape.panels])

    @cached_property
    def folded(self) -> dict[Shape, Ints]:
        """The cards of each folded shape."""
        return {
            shape: np.flatnonzero([own is shape for own in self.shapes])
            for shape in dict.fromkeys(self.shapes)
            if shape.folds
        }

    def summed(self, by_plate: Floats, axis: int = 0) -> Floats:
        return np.add.reduceat(by_plate, self.starts[:-1], axis=axis)


class FlexibleWorld(PlateWorld):
    """See `World` and `PlateWorld`."""

    _cards = _Cards()

    @property
    def creased(self) -> Bools:
        creased = super().creased
        return creased if self._cards.are_flat else self._cards.summed(creased.astype(float)) > 0

    def add(self, shape: Shape, pose: Poses, material: Material | None = None) -> int:
        card, material = len(self._cards.shapes), material or self._material
        self._cards = self._cards.with_card(shape)
        if not shape.folds:
            self._add_body(shape, pose, material)
        for number, panel in enumerate(shape.panels if shape.folds else ()):
            own = replace(material, stiffness=stiffness_of_panel(shape, panel, material.stiffness))
            plate = self._add_body(panel, pose, own)
            if number:
                self._hinge(plate, shape.folds[number - 1], material.crease_length_for(shape.thickness))
        self.move(card, pose)
        return card

    def remove(self, body: int) -> None:
        for plate in self._cards.plates(body):
            super().remove(plate)

    def move(self, body: int, pose: Poses, velocity: Floats | None = None) -> None:
        shape = self._cards.shapes[body]
        if not shape.folds:
            super().move(self._cards.starts[body], pose, velocity)
            return
        panels, twist = split(shape, pose), np.zeros(6) if velocity is None else np.asarray(velocity, float)
        swings = cross(twist[3:], panels.position - pose.apply(shape.centre_of_mass))
        for number, plate in enumerate(self._cards.plates(body)):
            own = panels[number]
            if own.bend is not None:
                own = own.bent_by(self._panel(plate).from_bend(own.bend))
            super().move(plate, own, twist + np.pad(swings[number], (0, 3)))

    def hold(self, grip: Grip | None, hand: int = 0) -> None:
        if grip is not None and not self._cards.are_flat:
            plate, point = self._on_plate(grip.body, grip.point)
            grip = replace(grip, body=plate, point=point)
        super().hold(grip, hand)

    def push(self, loads: Sequence[Load]) -> None:
        super().push(
            loads if self._cards.are_flat else [part for load in loads for part in self._on_plates(load)]
        )

    def step(self, support: SupportMotion, frames: int = 1, wind: Wind | None = None) -> Frames:
        seen = super().step(support, frames, wind)
        if self._cards.are_flat or not len(support.gravity):
            return seen
        air_force = None if seen.air_force is None else self._cards.summed(seen.air_force, axis=1)
        return Frames(self._of_cards(seen.poses), seen.grip_force, air_force)

    def poses(self) -> Poses:
        poses = super().poses()
        return poses if self._cards.are_flat else self._of_cards(poses[None])[0]

    def velocities(self) -> Floats:
        """A folded card's are the means of its panels'."""
        twists = super().velocities()
        return twists if self._cards.are_flat else self._cards.summed(twists * self._cards.shares[:, None])

    def save(self) -> object:
        return super().save(), self._cards

    def restore(self, state: object) -> None:
        saved, self._cards = cast(tuple[object, _Cards], state)
        super().restore(saved)

    def _listed_contacts(self) -> Contacts:
        listed, owners = super()._listed_contacts(), self._cards.owners
        listed = listed._replace(first=owners[listed.first], second=owners[listed.second])
        return listed if self._cards.are_flat else listed.where(listed.first != listed.second)

    def _panel(self, plate: int) -> Panel:
        return cast(Panel, self._pool.sheets[plate].plate)

    def _on_plate(self, card: int, point: Floats) -> tuple[int, Floats]:
        """The plate that a point of a card is on, and the point in that plate's frame."""
        shape = self._cards.shapes[card]
        panel = int(shape.nearest_panels(np.reshape(point, (1, 3)))[0])
        return self._cards.starts[card] + panel, shape.rectangles[panel].inverse().apply(
            point
        ) if shape.folds else point

    def _on_plates(self, load: Load) -> list[Load]:
        if load.point is not None:
            plate, point = self._on_plate(load.body, load.point)
            return [replace(load, body=plate, point=point)]
        shares = {plate: self._cards.shares[plate] for plate in self._cards.plates(load.body)}
        return [
            Load(plate, share * load.force, None, None if load.torque is None else share * load.torque)
            for plate, share in shares.items()
        ]

    def _of_cards(self, plates: Poses) -> Poses:
        """(frames, cards), from (frames, plates)."""
        assert plates.bend is not None
        starts = np.array(self._cards.starts[:-1])
        first = plates[:, starts]
        terms = max(plates.bend.shape[-1], *(PANEL_TERMS * len(shape.panels) for shape in self._cards.folded))
        bend = first.bend_in(terms)
        for shape, cards in self._cards.folded.items():
            rows = starts[cards, None] + np.arange(len(shape.panels))
            bends = [self._panel(own[0]).as_bends(plates.bend[:, own]) for own in rows.T]
            whole = joined(
                shape, Poses(plates.position[:, rows], plates.rotation[:, rows]), np.stack(bends, axis=2)
            )
            first.position[:, cards], first.rotation[:, cards] = whole.position, whole.rotation
            bend[:, cards] = whole.bend_in(terms)
        return Poses(first.position, first.rotation, bend)
