"""`castle-sim stand`, `shake`, `carry`, `pull`, `blow` and `load`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import DIVERGED
from castle_sim.cli.options import (
    air_option,
    bending_option,
    direction_option,
    json_option,
    load_scenario,
    output_path,
    require_distinct,
    scenario_options,
    together,
)
from castle_sim.cli.terminal import load_solver, print_json, say
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.results import Result


event_options = together(
    scenario_options,
    bending_option,
    air_option,
    json_option,
    click.option(
        "--save", type=output_path, metavar="REPLAY", help="Keep the run, to view, render or export."
    ),
    click.option(
        "--plot", type=output_path, metavar="PNG", help="Draw what tried the castle, and each level's sway."
    ),
    click.option(
        "--history", type=output_path, metavar="CSV", help="Write each level's motion and the base shear."
    ),
    click.option("--view", is_flag=True, help="Open the run in the 3D viewer."),
)
record_options = together(
    click.option(
        "--record",
        "records",
        multiple=True,
        metavar="FILE",
        help="A recorded motion. Repeat for each component.",
    ),
    click.option(
        "--columns", metavar="A,B,C", help="The record's columns or channels, by name or number from 1."
    ),
    click.option("--unit", metavar="UNIT", help="For a record that states none: g, m/s2, gal and others."),
    click.option(
        "--dt", type=float, metavar="S", help="Seconds between samples, for a record with no times."
    ),
    click.option("--start", type=float, metavar="S", help="Begin this far into the record."),
    click.option("--end", type=float, metavar="S", help="End this far into the record."),
    click.option(
        "--time-scale", type=float, metavar="X", help="Multiply the record's time: 2 is half the speed."
    ),
)
_RECORD_KEYS = {
    "columns": "columns",
    "unit": "unit",
    "dt": "dt_s",
    "start": "start_s",
    "end": "end_s",
    "time_scale": "time_scale",
}


@click.command()
@click.argument("file")
@click.option("--seconds", type=float, default=3.0, show_default=True, metavar="S", help="How long to watch.")
@event_options
def stand(file: str, seconds: float, **shared: Any) -> None:
    """Build the castle and leave it alone."""
    import castle_sim

    _run(lambda scenario, **options: [castle_sim.stand(scenario, seconds, **options)], file, **shared)


@click.command()
@click.argument("file")
@click.option("--motion", metavar="NAME", help="rising (the default), sine, tilt, bump or quake.")
@click.option("--peak", type=float, metavar="G", help="The peak acceleration; a record is scaled to it.")
@click.option("--amplitude", type=float, metavar="MM", help="Of a sine, each way; in place of --peak.")
@direction_option
@click.option("--duration", type=float, metavar="S", help="Stop the motion after this long.")
@record_options
@event_options
def shake(
    file: str,
    motion: str | None,
    peak: float | None,
    amplitude: float | None,
    direction: str | None,
    duration: float | None,
    records: tuple[str, ...],
    **shared: Any,
) -> None:
    """Shake the table under the castle (Namatsu).

    By default the shaking grows until the castle collapses, which tells how much it takes.
    """
    import castle_sim
    from castle_sim.scenario import record_overrides

    flags = {
        "motion": motion,
        "peak_g": peak,
        "amplitude_mm": amplitude,
        "direction_deg": direction,
        "duration_s": duration,
    } | _record_flags(shared)
    first = record_overrides(records) if records else {}
    _run(
        lambda scenario, **options: [castle_sim.shake(scenario, **options)],
        file,
        first,
        _within("shake", flags),
        **shared,
    )


@click.command()
@click.argument("file")
@click.option("--style", metavar="NAME", help="careful, normal or hurried.")
@click.option("--distance", type=float, metavar="M", help="How far to walk, in metres.")
@record_options
@event_options
def carry(
    file: str, style: str | None, distance: float | None, records: tuple[str, ...], **shared: Any
) -> None:
    """Lift the castle, walk with it, and set it down (Hakkobu)."""
    import castle_sim

    flags = {"style": style, "distance_m": distance, "record": list(records) or None} | _record_flags(shared)
    _run(
        lambda scenario, **options: [castle_sim.carry(scenario, **options)],
        file,
        {},
        _within("carry", flags),
        **shared,
    )


@click.command()
@click.argument("file")
@click.option(
    "--card",
    "cards",
    type=int,
    multiple=True,
    metavar="ID",
    help="The card to pull. Repeat for one pull after another.",
)
@click.option("--direction", type=float, metavar="DEG", help="Outward by default.")
@click.option("--speed", type=float, metavar="MM_S", help="In millimetres a second; 100 by default.")
@event_options
def pull(
    file: str, cards: tuple[int, ...], direction: float | None, speed: float | None, **shared: Any
) -> None:
    """Slide one card out of a heap or a castle (Kitzune).

    After several pulls, --json, --view and the files give the last; the JSON lists all under "pulls".
    """
    import castle_sim

    def run(scenario: "Scenario", **options: Any) -> "list[Result]":
        results: list[Result] = list(castle_sim.pulls(scenario, cards or [scenario.pull.card], **options))
        if left := cards[len(results) :]:
            reason = "the solver failed" if results[-1].verdict == "diverged" else "a castle had fallen"
            say(f"The pulls stopped before card {left[0]}, because {reason}.")
        return results

    flags = {"card": cards[0] if cards else None, "direction_deg": direction, "speed_mm_s": speed}
    _run(run, file, {}, _within("pull", flags), **shared)


@click.command()
@click.argument("file")
@click.option("--wind", metavar="NAME", help="rising (the default), steady, gusts or puff.")
@click.option("--speed", type=float, metavar="M_S", help="In metres a second; for a rising wind, its top.")
@direction_option
@click.option("--duration", type=float, metavar="S", help="Stop blowing after this long.")
@event_options
def blow(
    file: str,
    wind: str | None,
    speed: float | None,
    direction: str | None,
    duration: float | None,
    **shared: Any,
) -> None:
    """Blow on the castle: a wind, gusts or one puff.

    By default the wind rises until the castle collapses, which tells how much it takes.
    """
    import castle_sim

    if shared["air"] is False:
        raise InputError("--no-air cannot go with blow, since a wind is moving air.")
    flags = {"wind": wind, "speed_m_s": speed, "direction_deg": direction, "duration_s": duration}
    _run(
        lambda scenario, **options: [castle_sim.blow(scenario, **options)],
        file,
        {},
        _within("blow", flags),
        **shared,
    )


@click.command()
@click.argument("file")
@click.option("--at", type=float, nargs=2, metavar="X Y", help="In millimetres; by default, the very top.")
@click.option("--max-grams", type=float, metavar="N", help="Stop at this weight; 2000 by default.")
@event_options
def load(file: str, at: tuple[float, float] | None, max_grams: float | None, **shared: Any) -> None:
    """Find how much weight the castle carries on top.

    The weight grows until the castle collapses.
    """
    import castle_sim

    _run(
        lambda scenario, **options: [castle_sim.load_test(scenario, **options)],
        file,
        {},
        _within("load", {"at_mm": at and list(at), "max_grams": max_grams}),
        name="load",
        **shared,
    )


def _record_flags(shared: dict[str, Any]) -> dict[str, object]:
    return {key: shared.pop(flag) for flag, key in _RECORD_KEYS.items()}


def _within(section: str, flags: Mapping[str, object]) -> dict[str, object]:
    return {f"{section}.{key}": value for key, value in flags.items()}


def _run(
    event: "Callable[..., list[Result]]",
    file: str,
    first: Mapping[str, object] | None = None,
    flags: Mapping[str, object] | None = None,
    *,
    name: str = "",
    settings: tuple[str, ...],
    engine: str | None,
    seed: int | None,
    bending: bool | None,
    air: bool | None,
    as_json: bool,
    save: Path | None,
    plot: Path | None,
    history: Path | None,
    view: bool,
) -> None:
    from castle_sim.cli.summary import progress_bar

    flags = {**(flags or {}), "air": air}
    scenario = load_scenario(file, settings, engine, seed, first, flags, bending).for_event(name)
    require_distinct(
        [file, *(scenario.shake.record or ()), *(scenario.carry.record or ())], [save, plot, history]
    )
    if history and history.suffix.lower() != ".csv":
        raise InputError(f"{history}: a history's name must end in .csv.")
    if plot:
        from castle_sim.output.plotting import require_plot_name

        require_plot_name(plot)
    if view:
        from castle_sim.viewer.app import require_display

        require_display()
    load_solver(scenario.bending)
    with progress_bar() as progress:
        results = event(scenario, record=bool(save or plot or history or view), progress=progress)
    last = results[-1]
    try:
        _report(results, scenario.name, as_json)
    finally:  # The files are still wanted if the reader of stdout has gone, as `head` does.
        _write(last, save, plot, history)
    if view and last.replay is not None:
        from castle_sim.viewer.app import open_viewer

        open_viewer(last.replay)
    if last.verdict == "diverged":
        raise click.exceptions.Exit(DIVERGED)


def _report(results: "list[Result]", name: str, as_json: bool) -> None:
    from castle_sim.cli.summary import show

    if as_json:
        every = {"pulls": [result.to_dict() for result in results]} if results[1:] else {}
        print_json(results[-1].to_dict() | every)
        return
    for index, result in enumerate(results):
        click.echo("\n" * (index > 0), nl=False)
        show(result, name)


def _write(result: "Result", save: Path | None, plot: Path | None, history: Path | None) -> None:
    if result.replay is None:
        return
    if save:
        from castle_sim.simulation.replay_file import save_replay

        save_replay(result.replay, save)
        say(f"Wrote {save}")
    if plot:
        from castle_sim.output.run_plot import plot_run

        plot_run(result.replay, plot)
        say(f"Wrote {plot}")
    if history:
        from castle_sim.output.export.history_csv import write_history

        write_history(result.history(), history)
        say(f"Wrote {history}")
