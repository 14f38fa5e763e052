"""`view`, `render` and `export`: each shows a scenario or a replay, and may enlarge its bends."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

import castle_sim
from castle_sim.cli import DIVERGED
from castle_sim.cli.events import event_function
from castle_sim.cli.options import (
    Changes,
    event_choice,
    event_keys,
    given,
    json_option,
    load_scenario,
    output_path,
    require_distinct,
    scenario_options_with_air,
    shake_options,
    size_option,
    together,
)
from castle_sim.cli.terminal import load_solver, print_json, printable, run_progress, say, working
from castle_sim.errors import InputError, counted

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.replay import Replay

# The events that each option of a run goes with.
_EVENTS_BY_FLAG = {
    "motion": ("shake",),
    "peak": ("shake",),
    "amplitude": ("shake",),
    "direction": ("shake", "blow", "pull"),
}
_FORMAT_OPTIONS = ("time", "unit", "paper", "backs", "exaggerate", "title")

subject_options = together(
    scenario_options_with_air,
    click.option(
        "--exaggerate", type=float, metavar="N", help="Show bends N times as large, up to 100. 0 is flat."
    ),
)
run_options = together(
    click.option("--event", type=event_choice, help="Run this event, and show the run."), shake_options
)


@click.command()
@click.argument("file", required=False, metavar="[FILE or REPLAY]")
@subject_options
@size_option()
def view(file: str | None, size: tuple[int, int] | None, **options: Any) -> None:
    """Open the 3D viewer: build a castle, shake it, replay its fall.

    With no file it opens an empty table. Press H in the window for the keys.
    """
    from castle_sim.scenario import Scenario, find, load
    from castle_sim.viewer.app import open_viewer, require_display

    base = None
    source, exaggerate = (None, options["exaggerate"]) if file is None else _load_subject(file, options)
    if file is None:
        base = load({}, options["changes"].overrides())
        source = base if "castle" in base.model_fields_set else None
    require_display()
    if source is None or isinstance(source, Scenario):
        load_solver(bending=False)  # For previews. That for bending is compiled behind the open window.
    path, is_bundled = find(file) if file is not None else (None, False)
    saved_as = Path(path.name) if path and is_bundled else path
    open_viewer(source, size, saved_as, base, 1.0 if exaggerate is None else exaggerate)


@click.command()
@click.argument("file", metavar="FILE or REPLAY")
@click.option(
    "-o", "--out", required=True, type=output_path, metavar="OUT", help="A .png, .gif or .mp4 file."
)
@run_options
@subject_options
@size_option("In pixels. By default 1280x960, 640x480 or 1280x720.")
@click.option("--fps", type=float, metavar="N", help="Frames a second: 25 for a GIF, 30 for an MP4.")
@click.option("--speed", default=1.0, metavar="X", help="Against real time: 0.25 is slow motion.")
@click.option("--start", "--at", type=float, metavar="S", help="When a film begins, or the moment of a PNG.")
@click.option("--end", type=float, metavar="S", help="When a film ends.")
@click.option(
    "--yaw", "yaw_deg", type=float, metavar="DEG", help="The camera's side, from +x. By default -56."
)
@click.option("--pitch", "pitch_deg", type=float, metavar="DEG", help="How far it looks down, from 1 to 89.")
@click.option("--zoom", default=1.0, metavar="X", help="Over 1 is nearer.")
@click.option("--orbit", "orbit_deg", type=float, metavar="DEG", help="How far it goes round during a film.")
@click.option("--follow", is_flag=True, help="Move the camera with the table.")
@click.option("--labels/--no-labels", default=True, help="Write the time, the verdict and the first fall.")
@click.option("--numbers", is_flag=True, help="Write its number on each card that shows.")
@json_option
def render(file: str, out: Path, as_json: bool, **options: Any) -> None:
    """Make a picture or a film, with no window.

    A scenario is shown standing, and a film goes once round it. For its fall, add --event,
    or any option of a shake:

    castle-sim render tower.yaml --event shake -o fall.gif
    """
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.results import FORMAT
    from castle_sim.viewer.display import offscreen_context
    from castle_sim.viewer.film.encoding import format_of

    require_distinct([file], [out])
    format_of(out)
    event, keys = _chosen_event(file, options)
    source, options["exaggerate"] = _load_subject(file, options, keys)
    chosen = castle_sim.Shot(**given(options))
    offscreen_context()
    if isinstance(source, Scenario):
        load_solver(source.bending)
        source = _recorded(source, event) if event else source
    with working("Drawing") as move:
        frames = castle_sim.render(source, out, chosen, lambda done, total: move(done, total, "Drawing"))
    length = f"{frames:,} frames, " if frames > 1 else ""
    click.echo(printable(f"Wrote {out} ({length}{out.stat().st_size / 1e6:.2f} MB)."), err=as_json)
    if as_json:
        print_json({"format": FORMAT, "path": str(out), "frames": frames})
    _exit_if_diverged(source, event)


@click.command(short_help="Write a web page, a 3D model, cards to cut out, or a run's history.")
@click.argument("file", metavar="FILE|REPLAY")
@click.option(
    "-o", "--out", required=True, type=output_path, metavar="OUT", help="Its suffix chooses the format."
)
@click.option("--time", type=float, metavar="S", help="Write only this moment of a replay.")
@click.option("--unit", metavar="NAME", help="Of an STL or OBJ: mm (the default), cm, m or in.")
@click.option("--paper", metavar="NAME", help="Of a PDF: a4 (the default), letter or a3.")
@click.option("--backs", is_flag=True, help="Add the cards' backs to a PDF, to print on both sides.")
@click.option("--title", metavar="TEXT", help="Of a web page; the castle's name by default.")
@run_options
@subject_options
@json_option
def export(file: str, out: Path, as_json: bool, **options: Any) -> None:
    """Write a castle or a replay for other programs. The suffix of OUT chooses the format.

    \b
    .html        One page that plays it in 3D, in any browser and with no network.
    .glb, .gltf  A textured model, in metres with y up; animated for a replay.
    .stl, .obj   The bare shapes, in mm with z up.
    .pdf         The cards at true size, with lines to cut and fold.
    .csv         A replay's time histories.
    .png, .svg   A replay's plot.

    With --event, a scenario is run first: castle-sim export tower.yaml --event shake -o fall.html
    """
    from castle_sim.output.export.formats import FORMATS, check_options
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.results import FORMAT

    require_distinct([file], [out])
    check_options(out, **{name: options[name] for name in _FORMAT_OPTIONS})
    event, keys = _chosen_event(file, options)
    source, exaggerate = _load_subject(file, options, keys)
    is_model = "exaggerate" in FORMATS[out.suffix.lower()]
    if isinstance(source, Scenario) and event:
        source = _recorded(source, event)
    elif isinstance(source, Scenario) and is_model:
        load_solver(source.bending)
    with working("Exporting"):
        written = castle_sim.export(source, out, exaggerate=exaggerate if is_model else None, **options)
    for note in written.notes:
        say(note)
    say(f"Wrote {out}: {counted(written.cards, 'card')} {written.description}.")
    if as_json:
        print_json({"format": FORMAT, **asdict(written), "path": str(out)})
    _exit_if_diverged(source, event)


def _chosen_event(file: str, options: dict[str, Any]) -> tuple[str | None, dict[str, object]]:
    """The event to run, if any, and the keys that it is given. Takes `run_options` out of `options`."""
    from castle_sim.simulation.replay_file import is_replay

    flags = given({flag: options.pop(flag) for flag in _EVENTS_BY_FLAG})
    event = options.pop("event") or ("shake" if flags else None)
    if event is not None and is_replay(file):
        flag = next(iter(flags), "event")
        raise InputError(f"{file}: this is a replay, which has had its event; --{flag} goes with a scenario.")
    for flag in flags:
        if event not in (takers := _EVENTS_BY_FLAG[flag]):
            raise InputError(f"--{flag} does not go with --event {event}. Allowed: {', '.join(takers)}.")
    return event, event_keys(str(event), flags)


def _recorded(scenario: "Scenario", event: str) -> "Replay":
    """Run an event, and say how it went."""
    load_solver(scenario.bending)
    with run_progress() as progress:
        result = event_function(event)(scenario.for_event(event), record=True, progress=progress)
    say(f"{event.capitalize()}: {result.verdict}, after {result.simulated_s:.2f} s ({result.motion}).")
    assert result.replay is not None
    return result.replay


def _load_subject(
    file: str, options: dict[str, Any], keys: Mapping[str, object] | None = None
) -> "tuple[Scenario | Replay, float | None]":
    """The scenario or replay, and its exaggeration if any. Takes `subject_options` out of `options`."""
    from castle_sim.output.subjects import require_bends
    from castle_sim.simulation.replay_file import is_replay, load_replay

    changes, exaggerate = options.pop("changes"), options.pop("exaggerate")
    subject: Scenario | Replay
    if not is_replay(file):
        subject = load_scenario(file, changes.overrides(keys))
    elif changes != Changes(bending=changes.bending):
        raise InputError(
            f"{file}: this is a replay, which has already run; "
            "--air, --set, --engine and --seed go with a scenario."
        )
    else:
        with working("Reading"):
            subject = load_replay(file)
        if changes.bending and subject.poses.bend is None:
            raise InputError(
                f"{file}: this run's cards were rigid. Run its event again with cards that bend."
            )
        if changes.bending is False and subject.poses.bend is not None:
            if exaggerate:
                raise InputError("--no-bending shows a replay flat, so it cannot go with --exaggerate.")
            exaggerate = 0.0
    require_bends(subject, exaggerate or 0.0)
    return subject, exaggerate


def _exit_if_diverged(source: "Scenario | Replay", event: str | None) -> None:
    """Only a run that this command made counts."""
    if event and cast("Replay", source).result["verdict"] == "diverged":
        raise click.exceptions.Exit(DIVERGED)
