"""The engines by name. Each is imported only when it is asked for."""

import gc
import importlib.util
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from castle_sim.cards.poses import Poses
from castle_sim.cards.shapes import Shape
from castle_sim.errors import InputError, choices_hint
from castle_sim.physics.air import Air
from castle_sim.physics.world import Contacts, World

if TYPE_CHECKING:
    from castle_sim.physics.solver.world import RigidWorld

EngineName: TypeAlias = Literal["native", "bullet"]


class Engine(NamedTuple):
    """What the rest of the program may know about an engine."""

    name: EngineName
    label: str  # As it is called in a sentence.
    library: str  # The module that it needs.
    can_bend: bool
    is_quick: bool  # Whether it can tilt a castle in every direction while a person waits.
    holds_bare_ridge: bool  # Whether a weight on a tent's bare ridge leaves its walls meeting edge to edge.

    @property
    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.library) is not None


ENGINES: Mapping[str, Engine] = {
    engine.name: engine
    for engine in (
        Engine("native", "the card solver", "numba", can_bend=True, is_quick=True, holds_bare_ridge=True),
        Engine("bullet", "PyBullet", "pybullet", can_bend=False, is_quick=False, holds_bare_ridge=False),
    )
}
DEFAULT_ENGINE: EngineName = "native"
ONLY_RIGID = (
    "PyBullet's cards are rigid, so it cannot run with bending. Use the engine native, or turn bending off."
)


def engine_named(name: str) -> Engine:
    """The engine of a name, in any case. Raises InputError, with the good names, if there is none."""
    if (engine := ENGINES.get(name.strip().lower())) is None:
        raise InputError(f"There is no engine '{name}'. {choices_hint(name, ENGINES)}")
    return engine


def installed_engines() -> tuple[str, ...]:
    return tuple(name for name, engine in ENGINES.items() if engine.is_installed)


def make_world(
    engine: str,
    friction: float,
    table_friction: float,
    step_s: float | None = None,
    bending: bool = False,
    air: Air | None = None,
) -> World:
    """An empty table. Without `step_s`, the engine uses its own time step."""
    world = _world_class(engine, bending)(friction, table_friction, step_s)
    world.air = air
    return world


def _world_class(engine: str, bending: bool) -> Callable[[float, float, float | None], World]:
    if engine_named(engine).name == "native":
        return _card_solver(bending)
    if bending:
        raise InputError(ONLY_RIGID)
    from castle_sim.physics.bullet import BulletWorld

    return BulletWorld


def _card_solver(bending: bool) -> "type[RigidWorld]":
    if bending:
        from castle_sim.physics.flexible.world import FlexibleWorld

        return FlexibleWorld
    from castle_sim.physics.solver.world import RigidWorld

    return RigidWorld


def touching(shapes: Sequence[Shape], poses: Poses, within: float, bending: bool = False) -> Contacts:
    """The contacts of bodies at given poses, from geometry alone: those with a gap under `within`.

    With `bending`, even flat cards are given to that solver, so that the rigid one need not be loaded.
    """
    world = _card_solver(bending or poses.bend is not None)(0.0, 0.0)
    for index, shape in enumerate(shapes):
        world.add(shape, poses[index])
    return world.survey(within)


def announcing(on_compile: Callable[[], object]) -> AbstractContextManager[None]:
    """A block that calls `on_compile` once, if the card solver has to be compiled in it."""
    from castle_sim.physics.solver import compiling

    return compiling.announcing(on_compile)


def prepare(on_compile: Callable[[], object] = lambda: None, bending: bool = False) -> None:
    """Load a card solver now rather than in the first step. Calls `on_compile` if it is not cached."""
    # Compiling makes millions of short-lived objects, and collecting them adds a sixth to its time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with announcing(on_compile):
            _card_solver(bending).load_kernels()
    finally:
        if was_collecting:
            gc.enable()
