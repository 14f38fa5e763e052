"""The events in which only the support moves: standing, Namatsu and Hakkobu."""

from typing import Any, TypedDict, Unpack, cast

from castle_sim.errors import InputError
from castle_sim.limits import MAX_SECONDS
from castle_sim.motion.base import Motion
from castle_sim.motion.record import Recorded
from castle_sim.motion.signals import Still
from castle_sim.scenario import Scenario, load
from castle_sim.scenario.loading import Source as Source
from castle_sim.simulation.loop import Run, RunWatcher, Script
from castle_sim.simulation.results import CarryResult, Result, Verdict
from castle_sim.simulation.stage import Stage, Stream, set_up
from castle_sim.simulation.weakest import aimed_script

STAND_SECONDS = 3.0
_FELL = (Verdict.DAMAGED, Verdict.COLLAPSED)


class RunOptions(TypedDict, total=False):
    """What every event accepts."""

    record: bool  # Keep the frames, as `result.replay`.
    until_verdict: bool  # Stop as soon as every castle has collapsed.
    progress: RunWatcher | None  # Called about ten times a simulated second.


class ShakeScript(Script):
    """Namatsu."""

    def __init__(self, motion: Motion) -> None:
        super().__init__("shake", motion)

    def result(self, run: Run, **found: Any) -> Result:
        stopped = run.ended_at
        if isinstance(self.motion, Recorded) and stopped is not None and stopped < self.motion.duration:
            found["notes"] += (f"The record was stopped at {stopped:.1f} s, with no castle left to shake.",)
        return Result(**found)


class CarryScript(Script):
    """Hakkobu. The support is the hand under the bottom floor."""

    def __init__(self, motion: Motion) -> None:
        super().__init__("carry", motion)

    def result(self, run: Run, **found: Any) -> CarryResult:
        fall = found["collapse"] or found["first_fall"]
        has_fallen_on_the_way = fall is not None and run.time > 0
        phase = self.motion.phase(min(fall.time_s, self.motion.duration)) if has_fallen_on_the_way else None
        return CarryResult(**found, phase=phase)


def run_script(stage: Stage, script: Script, **options: Unpack[RunOptions]) -> Result:
    """Play any script on a stage, to the end."""
    if unknown := sorted(options.keys() - RunOptions.__optional_keys__):
        raise TypeError(
            f"{unknown[0]!r} is not an option of a run: those are {', '.join(RunOptions.__annotations__)}. "
            "To change the scenario, use castle_sim.load(source, {'seed': 3, 'shake.peak_g': 0.4})."
        )
    progress = options.pop("progress", None)
    run = Run(stage, script, **cast(Any, options))
    result = run.finish(progress)
    if _is_felled_by_its_step(stage, result):
        run.fail(stage.blame_step("at rest"))
        return run.result()
    return result


def _is_felled_by_its_step(stage: Stage, result: Result) -> bool:
    """Whether cards that fell in a run also fall when left alone at its step, but not at the engine's own."""
    if not (stage.has_long_step and stage.scenario and result.verdict in _FELL and result.first_fall):
        return False
    seconds = result.first_fall.time_s
    if result.event != "stand":
        seconds = min(seconds, STAND_SECONDS)

    def left_alone(scenario: Scenario) -> Verdict:
        return Run(set_up(scenario), Script("stand", Still(seconds)), until_verdict=True).finish().verdict

    falls_at_rest = result.event == "stand" or left_alone(stage.scenario) in _FELL
    return falls_at_rest and left_alone(stage.scenario.changed({"step_ms": None})) is Verdict.STANDS


def shake_script(scenario: Scenario, stage: Stage, progress: RunWatcher | None = None) -> Script:
    """The motion of a scenario's `shake` section, aimed at the castle on a stage."""
    return aimed_script("shake", _shake_towards, scenario, stage, progress)


def _shake_towards(scenario: Scenario, stage: Stage, direction: float) -> Script:
    return ShakeScript(scenario.shake_motion(Stream.MOTION.of(scenario.seed), direction))


def stand(scenario: Source, seconds: float = STAND_SECONDS, **options: Unpack[RunOptions]) -> Result:
    """Build a castle, leave it alone for `seconds`, and return what became of it.

    `scenario` is a `Scenario`, a path, a bundled name or a dict. Of the `options`, `record` keeps the frames
    as the result's `replay`, `until_verdict` stops once every castle has collapsed, and `progress` is
    called with the run as it goes. Raises InputError for a bad scenario.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"seconds is {seconds:g}; it must be over 0 and at most {MAX_SECONDS:,g}.")
    return run_script(set_up(load(scenario)), Script("stand", Still(seconds)), **options)


def shake(scenario: Source, **options: Unpack[RunOptions]) -> Result:
    """Namatsu: shake the table under a castle, as the scenario's `shake` section says.

    By default the shake grows, in the weakest direction, and the result's `collapse.peak_g` is what it took.
    `options` are those of `stand`.
    """
    loaded = load(scenario)
    loaded.shake_motion(Stream.MOTION.of(loaded.seed))  # A bad record is refused before the castle is built.
    stage = set_up(loaded)
    return run_script(stage, shake_script(loaded, stage, options.get("progress")), **options)


def carry(scenario: Source, **options: Unpack[RunOptions]) -> CarryResult:
    """Hakkobu: lift a castle, walk with it as the scenario's `carry` section says, and set it down.

    The result's `phase` is where it fell. `options` are those of `stand`.
    """
    loaded = load(scenario)
    script = CarryScript(loaded.carry_motion(Stream.MOTION.of(loaded.seed)))
    return cast(CarryResult, run_script(set_up(loaded), script, **options))
