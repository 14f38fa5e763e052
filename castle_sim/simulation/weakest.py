"""A castle's weakest direction, found by playing the event itself along each direction that may be it.

No formula gives it: a wind fells a tent at half the speed when it comes from well to one side.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from castle_sim.arrays import Bools, Floats
from castle_sim.cards.boxes import Boxes
from castle_sim.cards.poses import turned
from castle_sim.castle.model import Castle
from castle_sim.motion.base import WeakestDirection
from castle_sim.motion.record import Recorded
from castle_sim.motion.signals import Rising, Still
from castle_sim.physics.engines import DEFAULT_ENGINE
from castle_sim.physics.threads import share_out
from castle_sim.scenario import Scenario
from castle_sim.simulation.loop import Run, RunWatcher, Script
from castle_sim.simulation.stage import Stage, set_up
from castle_sim.units import DEG, MM

# The degrees between the directions that are tried, from square on to a wall.
SPACING_DEG = {"shake": 90, "blow": 30}
ALIKE_DEG = 20  # A direction this near to one that is tried is left out.
MIRRORED_WITHIN = 0.1 * MM  # Less than a card's thickness, so that the way in which cards overlap counts.
TIE = 0.02  # Results within this share are equal, and the earlier direction is taken.
# A wind that rises this fast, in m/s², fells a castle later in every direction, but ranks them alike.
SEARCHING_WIND = 1.0

# An event's script for a scenario's castle on a stage, towards a direction in radians.
ScriptMaker: TypeAlias = Callable[[Scenario, Stage, float], Script]


def is_aimed(event: str, scenario: Scenario) -> bool:
    """Whether `aimed_script` has no search to make."""
    return scenario.given_direction_deg(event) is not None or bool(_found(_design(scenario, event), event))


def aimed_script(
    event: str, make: ScriptMaker, scenario: Scenario, stage: Stage, progress: RunWatcher | None = None
) -> Script:
    """The script of `shake` or `blow`, in the direction that the scenario gives, or else in the weakest.

    The weakest is that of the design as a perfect hand builds it, so it is found once for all seeds.
    During the search, `progress` is called with a run that has not begun.
    """
    if (degrees := scenario.given_direction_deg(event)) is not None:
        return make(scenario, stage, degrees * DEG)
    motion = make(scenario, stage, 0.0).motion  # Bad input is refused now, with its line.
    design = _design(scenario, event)
    if not (found := _found(design, event)):
        waiting = Run(stage, Script("aiming", Still(1.0)))
        perfect = set_up(design)
        askew = (motion.record.main_axis if isinstance(motion, Recorded) else None) or 0.0
        weakest = find_weakest_direction(
            perfect,
            lambda direction: make(design, perfect, direction - askew),
            SPACING_DEG[event],
            isinstance(motion, Rising),
            progress and (lambda: progress(waiting)),
        )
        found.append(WeakestDirection((weakest - askew) % math.tau))
    return make(scenario, stage, found[0])


def find_weakest_direction(
    stage: Stage,
    script_towards: Callable[[float], Script],
    spacing_deg: int = 90,
    by_axis: bool = False,
    progress: Callable[[], object] | None = None,
) -> float:
    """The direction, in radians, in which an event first collapses a castle. The stage is left as it was.

    `script_towards` makes the event for a direction. Where nothing collapses, the weakest direction is that
    of the first fall; and where nothing falls, that in which a card moves farthest.

    `by_axis` is for a motion that goes to and fro. Rocking is chaotic, so each axis is then played both
    ways, and judged by the mean.
    """
    directions = distinct_directions(stage.castle, spacing_deg)
    if len(directions) == 1 or stage.fallen.any() or stage.has_diverged or not stage.castle.structure.castles:
        return directions[0] * DEG
    axes: dict[float, list[float]] = {}
    for degrees in directions:
        axes.setdefault(degrees % 180 if by_axis else degrees, []).append(degrees)
    # Where an axis has only one distinct direction, its other run mirrors that.
    ways = [[own[0], own[0] + 180] if by_axis else own for own in axes.values()]
    heats = [
        [Run(stage.copy(), script_towards(way * DEG), until_verdict=True) for way in own] for own in ways
    ]
    _race(heats, progress)
    measures = np.array([[_measures(run) for run in heat] for heat in heats])
    collapses = list(map(_collapse_time, heats))
    weakest = _least(np.column_stack([collapses, measures[..., 1:].min(axis=1)]))
    own = list(axes.values())[weakest]
    return own[_least(measures[weakest, : len(own)])] * DEG


def wall_directions(castle: Castle, spacing_deg: int = 90) -> list[float]:
    """In degrees: square on to each wall, and every `spacing_deg` from there. They turn with the castle."""
    normals = -castle.poses.rotation[castle.structure.upright, :, 2]
    found: list[float] = []
    for square_on in np.degrees(np.arctan2(normals[:, 1], normals[:, 0])).tolist() or [0.0]:
        for turn in range(0, 360, spacing_deg):
            degrees = round(2 * (square_on + turn)) / 2 % 360
            if all(abs(math.remainder(degrees - other, 360)) >= ALIKE_DEG for other in found):
                found.append(degrees)
    return found


def distinct_directions(castle: Castle, spacing_deg: int = 90) -> list[float]:
    """`wall_directions`, but for those from which the castle looks as from an earlier one, or mirrored."""
    whole = np.ones(len(castle.cards), bool)
    return list(dict.fromkeys(first_alike(castle, wall_directions(castle, spacing_deg), [whole]).values()))


def first_alike(castle: Castle, directions: Iterable[float], groups: Iterable[Bools]) -> dict[float, float]:
    """For each direction in degrees, the first from which each group of cards looks the same, or mirrored."""
    boxes = Boxes.of(castle.shapes, castle.poses.bent_by(None))
    # Each kind is raised by a height of its own, since two of one size may differ in stiffness.
    kinds = np.unique([card.kind.value for card in castle.cards], return_inverse=True)[1]
    corners = boxes.corners + kinds[boxes.owners, None, None] * np.array([0.0, 0.0, 1.0])
    clouds = [corners[group[boxes.owners]].reshape(-1, 3) for group in groups]
    outlines: dict[float, Floats] = {}
    firsts = {}
    for degrees in directions:
        outline = np.hstack([_outline(cloud, degrees) for cloud in clouds])
        alike = (way for way, other in outlines.items() if np.abs(outline - other).max() <= MIRRORED_WITHIN)
        firsts[degrees] = next(alike, degrees)
        outlines.setdefault(firsts[degrees], outline)
    return firsts


def _outline(corners: Floats, degrees: float) -> Floats:
    along, across, up = ((corners - corners.mean(axis=0)) @ turned(degrees * DEG)).T
    return np.sort([along + up, along + np.abs(across)])


def _race(heats: Sequence[Sequence[Run]], progress: Callable[[], object] | None) -> None:
    """Play the runs side by side, so that none goes on once its heat cannot be the first to collapse."""
    deadline = math.inf
    while going := [run for heat in heats if _lasted(heat) < deadline for run in heat if _is_going(run)]:
        share_out([run.advance for run in going])
        if progress is not None:
            progress()
        deadline = min(map(_collapse_time, heats)) * (1 + TIE)


def _is_going(run: Run) -> bool:
    return not run.is_done and not run.detector.collapsed


def _lasted(heat: Sequence[Run]) -> float:
    return sum(min(run.time, run.detector.collapse_time) for run in heat) / len(heat)


def _collapse_time(heat: Sequence[Run]) -> float:
    """The mean of its runs'. It is infinite until all are over, and if none has had a collapse."""
    has_ended = not any(map(_is_going, heat)) and any(run.detector.collapsed for run in heat)
    return _lasted(heat) if has_ended else math.inf


def _measures(run: Run) -> tuple[float, float, float]:
    return run.detector.collapse_time, run.detector.fall_times.min(), -run.detector.max_drift


def _least(measures: Floats) -> int:
    """The first row that is as good as least, in the first column that has anything finite."""
    decisive = next(column for column in measures.T if np.isfinite(column).any())
    return int(np.argmax(decisive <= decisive.min() + TIE * abs(decisive.min())))


def _design(scenario: Scenario, event: str) -> Scenario:
    """Without what differs from one attempt at a castle to the next. The card solver is the quicker."""
    is_quake = event == "shake" and scenario.shake.motion == "quake"  # Another seed's has another direction.
    same: dict[str, object] = {"hand": "perfect", "seed": scenario.seed * is_quake, "stock.draw": None}
    wind = scenario.blow
    if event == "blow" and wind.wind == "rising" and wind.rate_m_s2 < SEARCHING_WIND:
        seconds = wind.duration_s and max(wind.duration_s * wind.rate_m_s2 / SEARCHING_WIND, 0.01)
        same |= {"blow.rate_m_s2": SEARCHING_WIND, "blow.duration_s": seconds}
    return scenario.for_event(event).changed(same | {"engine": DEFAULT_ENGINE, "bending": scenario.bending})


def _found(design: Scenario, event: str) -> list[WeakestDirection]:
    """Where a design's direction is kept: empty until it has been found."""
    return _memo(event, design.model_dump_json(), *map(hash, design.record_contents(event)))


@lru_cache(maxsize=1024)
def _memo(*key: object) -> list[WeakestDirection]:
    return []
