"""The engines by name. Each is imported only when it is asked for."""

import gc
import importlib.util
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.errors import InputError, choices_hint
from castle_sim.physics.world import Contacts, SupportMotion, World

ENGINES = ("native", "bullet")


def make_world(engine: str, friction: float, table_friction: float, step_s: float | None = None) -> World:
    """An empty table. Without `step_s`, the engine uses its own time step."""
    if engine == "native":
        from castle_sim.physics.native.world import NativeWorld

        return NativeWorld(friction, table_friction, step_s)
    if engine == "bullet":
        from castle_sim.physics.bullet import BulletWorld

        return BulletWorld(friction, table_friction, step_s)
    raise InputError(f"There is no engine '{engine}'. {choices_hint(engine, ENGINES)}")


def _flexible_world(friction: float, table_friction: float, step_s: float | None) -> "FlexibleWorld":
    from castle_sim.physics.flexible.world import FlexibleWorld

    return FlexibleWorld(friction, table_friction, step_s)


def installed_engines() -> tuple[str, ...]:
    return ENGINES if importlib.util.find_spec("pybullet") else ("native",)


def touching(shapes: Sequence[Shape], poses: Poses, within: float) -> Contacts:
    """The contacts of bodies at given poses, from geometry alone: those with a gap under `within`."""
    from castle_sim.physics.native.world import NativeWorld

    world = NativeWorld(0.0, 0.0) if poses.bend is None else _flexible_world(0.0, 0.0, None)
    for index, shape in enumerate(shapes):
        world.add(shape, poses[index])
    return world.survey(within)


def announcing(on_compile: Callable[[], object]) -> AbstractContextManager[None]:
    """A block that calls `on_compile` once, if the card solver has to be compiled in it."""
    from castle_sim.physics.native import compiling

    return compiling.announcing(on_compile)


def prepare(on_compile: Callable[[], object] = lambda: None) -> None:
    """Load the card solver now rather than in the first step. Calls `on_compile` if it is not cached."""
    # Compiling makes millions of short-lived objects, and collecting them adds a sixth to its time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with announcing(on_compile):
            make_world("native", 0.0, 0.0).step(SupportMotion.at_rest(1))
    finally:
        if was_collecting:
            gc.enable()
