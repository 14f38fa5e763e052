"""What `view`, `render` and `export` share: each takes a scenario or a replay, and may enlarge its bends."""

from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli.options import bending_option, load_scenario, scenario_options, together
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.replay import Replay

# The command receives `settings`, `engine`, `seed`, `bending` and `exaggerate`, for `load_subject`.
subject_options = together(
    scenario_options,
    bending_option,
    click.option(
        "--exaggerate", type=float, metavar="N", help="Show bends N times as large, up to 100. 0 is flat."
    ),
)


def load_subject(file: str, options: dict[str, Any]) -> "tuple[Scenario | Replay, float | None]":
    """The scenario or replay, and its exaggeration if any. Takes `subject_options` out of `options`."""
    from castle_sim.output.bends_shown import require_bends
    from castle_sim.simulation.replay_file import is_replay, load_replay

    settings, engine, seed, bending, exaggerate = (
        options.pop(name) for name in ("settings", "engine", "seed", "bending", "exaggerate")
    )
    subject: Scenario | Replay
    if not is_replay(file):
        subject = load_scenario(file, settings, engine, seed, bending=bending)
    elif settings or engine is not None or seed is not None:
        raise InputError(
            f"{file}: this is a replay, which has already run; --set, --engine and --seed go with a scenario."
        )
    else:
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
