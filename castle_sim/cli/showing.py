"""What `view`, `render` and `export` share: each takes a scenario or a replay, and may enlarge its bends."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli.events import event_function
from castle_sim.cli.options import (
    air_option,
    bending_option,
    direction_option,
    load_scenario,
    scenario_options,
    together,
)
from castle_sim.cli.terminal import load_solver, run_progress, say, working
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.replay import Replay

EVENTS = ("stand", "shake", "carry", "pull", "blow", "load")
# For each option of a run, its key and the events that have it.
_RUN_KEYS = {
    "motion": ("motion", ("shake",)),
    "peak": ("peak_g", ("shake",)),
    "amplitude": ("amplitude_mm", ("shake",)),
    "direction": ("direction_deg", ("shake", "blow", "pull")),
}

# The command receives `settings`, `engine`, `seed`, `bending`, `air` and `exaggerate`, for `load_subject`.
subject_options = together(
    scenario_options,
    bending_option,
    air_option,
    click.option(
        "--exaggerate", type=float, metavar="N", help="Show bends N times as large, up to 100. 0 is flat."
    ),
)
# The command receives `event` and those of `_RUN_KEYS`, for `chosen_event`.
run_options = together(
    click.option(
        "--event", type=click.Choice(EVENTS, case_sensitive=False), help="Run this event, and show the run."
    ),
    click.option("--motion", metavar="NAME", help="Of a shake: rising, sine, tilt, bump or quake."),
    click.option("--peak", type=float, metavar="G", help="A shake's peak acceleration."),
    click.option("--amplitude", type=float, metavar="MM", help="Of a sine, in place of --peak."),
    direction_option,
)


def chosen_event(file: str, options: dict[str, Any]) -> tuple[str | None, dict[str, object]]:
    """The event to run, if any, and the keys that it is given. Takes `run_options` out of `options`."""
    from castle_sim.simulation.replay_file import is_replay

    given = {name: value for name in _RUN_KEYS if (value := options.pop(name)) is not None}
    event = options.pop("event") or ("shake" if given else None)
    if event is not None and is_replay(file):
        flag = next(iter(given), "event")
        raise InputError(f"{file}: this is a replay, which has had its event; --{flag} goes with a scenario.")
    for name in given:
        if event not in (takers := _RUN_KEYS[name][1]):
            raise InputError(f"--{name} does not go with --event {event}. Allowed: {', '.join(takers)}.")
    return event, {f"{event}.{_RUN_KEYS[name][0]}": value for name, value in given.items()}


def recorded(scenario: "Scenario", event: str) -> "Replay":
    """Run an event, and say how it went."""
    load_solver(scenario.bending)
    with run_progress() as progress:
        result = event_function(event)(scenario.for_event(event), record=True, progress=progress)
    say(f"{event.capitalize()}: {result.verdict}, after {result.simulated_s:.2f} s ({result.motion}).")
    assert result.replay is not None
    return result.replay


def load_subject(
    file: str, options: dict[str, Any], keys: Mapping[str, object] | None = None
) -> "tuple[Scenario | Replay, float | None]":
    """The scenario or replay, and its exaggeration if any. Takes `subject_options` out of `options`."""
    from castle_sim.output.bends_shown import require_bends
    from castle_sim.simulation.replay_file import is_replay, load_replay

    settings, engine, seed, bending, air, exaggerate = (
        options.pop(name) for name in ("settings", "engine", "seed", "bending", "air", "exaggerate")
    )
    subject: Scenario | Replay
    if not is_replay(file):
        subject = load_scenario(
            file, settings, engine, seed, flags={"air": air, **(keys or {})}, bending=bending
        )
    elif settings or engine is not None or seed is not None or air is not None:
        raise InputError(
            f"{file}: this is a replay, which has already run; "
            "--air, --set, --engine and --seed go with a scenario."
        )
    else:
        with working("Reading"):
            subject = load_replay(file)
        if bending and subject.poses.bend is None:
            raise InputError(
                f"{file}: this run's cards were rigid. Run its event again with cards that bend."
            )
        if bending is False and subject.poses.bend is not None:
            if exaggerate:
                raise InputError("--no-bending shows a replay flat, so it cannot go with --exaggerate.")
            exaggerate = 0.0
    require_bends(subject, exaggerate or 0.0)
    return subject, exaggerate
