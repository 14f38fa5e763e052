"""Letting cards come to rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from castle_sim.cancelling import stop_if_cancelled
from castle_sim.cards.poses import Poses
from castle_sim.physics.world import Load, SupportMotion, World
from castle_sim.units import MM

STILL_WINDOW = 0.1  # s
STILL_WITHIN = 0.02 * MM  # No card moves this far in that time.
STEADYING_FRAMES = 10  # In each window.
RELEASE, RELEASE_STAGES = 0.2, 20  # s
TAKING_HOLD = 5  # steps
CARD_REACH = 50 * MM  # Turns a card's rotation into the movement of its edge.

FrameWatcher: TypeAlias = Callable[[Poses], object]


def movement(frames: Poses) -> float:
    """About the farthest that any point of any card gets, over some frames, from where it ends."""
    shift = np.abs(frames.position - frames.position[-1]).max(initial=0.0)
    turn = np.abs(frames.rotation - frames.rotation[-1]).max(initial=0.0)
    return float(max(shift, turn * CARD_REACH))


def rest(world: World, seconds: float, frames: int = 1) -> Poses:
    """Leave the table still for a time. Returns frames at equal intervals."""
    stop_if_cancelled()
    steps = frames * max(1, round(seconds / frames / world.step_s))
    return world.step(SupportMotion.at_rest(steps), frames).poses


def settle(world: World, longest: float, watch: FrameWatcher = lambda frames: None) -> None:
    """Leave the table still until the cards are too, or for `longest` seconds."""
    for _ in range(round(longest / STILL_WINDOW)):
        watch(frames := rest(world, STILL_WINDOW, frames=5))
        if movement(frames) < STILL_WITHIN:
            return


def release(world: World, loads: Sequence[Load], watch: FrameWatcher) -> None:
    """Take the hand's loads off by degrees."""
    for share in np.linspace(1, 0, RELEASE_STAGES + 1)[1:]:
        world.push([replace(load, force=share * load.force) for load in loads if share])
        watch(rest(world, RELEASE / RELEASE_STAGES))


def set_down(world: World, bodies: Sequence[int]) -> None:
    """For bodies that were added already at rest on each other: keep them so until friction has taken hold.

    A new contact has no friction in its first step, in which a tower's feet would spread by 0.04 mm.
    """
    if bodies:
        poses = world.poses()
        rest(world, TAKING_HOLD * world.step_s)
        for body in bodies:
            world.move(body, poses[body])


def steady(world: World, floors: Mapping[int, int], longest: float) -> None:
    """Hold walls in place on their floors while the heap beneath takes their weight, then let go."""
    poses = world.poses()
    held = {wall: poses[floor].inverse() @ poses[wall] for wall, floor in floors.items()}
    others = np.setdiff1d(np.arange(len(poses)), list(held))
    for _ in range(round(longest / STILL_WINDOW)):
        seen = []
        for _ in range(STEADYING_FRAMES):
            poses = rest(world, STILL_WINDOW / STEADYING_FRAMES)[-1]
            for wall, on_floor in held.items():
                world.move(wall, poses[floors[wall]] @ on_floor)
            seen.append(poses[others])
        if movement(Poses.stack(seen)) < STILL_WITHIN:
            return
