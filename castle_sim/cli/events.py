"""`castle-sim stand`, `shake`, `carry`, `pull`, `blow` and `load`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import castle_sim
from castle_sim.cli import DIVERGED
from castle_sim.cli.options import (
    Changes,
    direction_option,
    event_keys,
    json_option,
    load_scenario,
    output_path,
    record_options,
    require_distinct,
    scenario_options_with_air,
    shake_options,
    together,
)
from castle_sim.cli.terminal import load_solver, print_json, run_progress, say, show, working
from castle_sim.errors import InputError

if TYPE_CHECKING:
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.replay import Replay
    from castle_sim.simulation.results import Result


event_options = together(
    click.argument("file"),
    scenario_options_with_air,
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


@click.command()
@click.option("--seconds", type=float, default=3.0, show_default=True, metavar="S", help="How long to watch.")
@event_options
def stand(seconds: float, **options: Any) -> None:
    """Build the castle and leave it alone."""
    _run("stand", lambda scenario, **how: [castle_sim.stand(scenario, seconds, **how)], **options)


@click.command()
@shake_options
@click.option("--duration", "duration_s", type=float, metavar="S", help="Stop the motion after this long.")
@record_options
@event_options
def shake(record: tuple[str, ...], **options: Any) -> None:
    """Shake the table under the castle (Namatsu).

    By default the shaking grows until the castle collapses, which tells how much it takes.
    """
    from castle_sim.scenario import record_overrides

    _run("shake", first=record_overrides(record), **options)


@click.command()
@click.option("--style", metavar="NAME", help="careful, normal or hurried.")
@click.option("--distance", "distance_m", type=float, metavar="M", help="How far to walk, in metres.")
@record_options
@event_options
def carry(record: tuple[str, ...], **options: Any) -> None:
    """Lift the castle, walk with it, and set it down (Hakkobu)."""
    _run("carry", record=record or None, **options)


@click.command()
@click.option(
    "--card", "cards", type=int, multiple=True, metavar="ID", help="The card to pull. Repeat for more pulls."
)
@click.option("--direction", type=float, metavar="DEG", help="Outward by default.")
@click.option("--speed", "speed_mm_s", type=float, metavar="MM_S", help="Of the hand; 100 mm/s by default.")
@event_options
def pull(cards: tuple[int, ...], **options: Any) -> None:
    """Slide one card out of a heap or a castle (Kitzune).

    After several pulls, --json, --view and the files give the last; the JSON lists all under "pulls".
    """

    def play(scenario: "Scenario", **how: Any) -> "list[Result]":
        results: list[Result] = list(castle_sim.pulls(scenario, cards or [scenario.pull.card], **how))
        if left := cards[len(results) :]:
            reason = "the solver failed" if results[-1].verdict == "diverged" else "a castle had fallen"
            say(f"The pulls stopped before card {left[0]}, because {reason}.")
        return results

    _run("pull", play, card=cards[0] if cards else None, **options)


@click.command()
@click.option("--wind", metavar="NAME", help="rising (the default), steady, gusts or puff.")
@click.option("--speed", "speed_m_s", type=float, metavar="M_S", help="In m/s; for a rising wind, its top.")
@direction_option
@click.option("--duration", "duration_s", type=float, metavar="S", help="Stop blowing after this long.")
@event_options
def blow(**options: Any) -> None:
    """Blow on the castle: a wind, gusts or one puff.

    By default the wind rises until the castle collapses, which tells how much it takes.
    """
    if options["changes"].air is False:
        raise InputError("--no-air cannot go with blow, since a wind is moving air.")
    _run("blow", **options)


@click.command()
@click.option("--at", "at_mm", type=float, nargs=2, metavar="X Y", help="In mm; by default, the very top.")
@click.option("--max-grams", type=float, metavar="N", help="Stop at this weight; 2000 by default.")
@event_options
def load(**options: Any) -> None:
    """Find how much weight the castle carries on top.

    The weight grows until the castle collapses.
    """
    _run("load", **options)


def event_function(event: str) -> "Callable[..., Result]":
    """The Python function of a command. `castle_sim.load` reads a scenario, so that one has another name."""
    return getattr(castle_sim, "load_test" if event == "load" else event)


def _run(
    event: str,
    play: "Callable[..., list[Result]] | None" = None,
    first: Mapping[str, object] | None = None,
    *,
    file: str,
    changes: Changes,
    as_json: bool,
    save: Path | None,
    plot: Path | None,
    history: Path | None,
    view: bool,
    **flags: object,
) -> None:
    """`play` replaces the event's own function. `first` goes before `--set`, and its `flags` after."""
    overrides = {**(first or {}), **changes.overrides(event_keys(event, flags))}
    scenario = load_scenario(file, overrides).for_event(event)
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
    with run_progress() as progress:
        how = {"record": bool(save or plot or history or view), "progress": progress}
        results = play(scenario, **how) if play else [event_function(event)(scenario, **how)]
    last = results[-1]
    try:
        _report(results, scenario.name, as_json)
    finally:  # The files are still wanted if the reader of stdout has gone, as `head` does.
        if last.replay is not None:
            with working("Writing"):
                _write(last.replay, save, plot, history)
    if view and last.replay is not None:
        castle_sim.open_viewer(last.replay)
    if last.verdict == "diverged":
        raise click.exceptions.Exit(DIVERGED)


def _report(results: "list[Result]", name: str, as_json: bool) -> None:
    from castle_sim.report.result import result_report

    if as_json:
        every = {"pulls": [result.to_dict() for result in results]} if results[1:] else {}
        print_json(results[-1].to_dict() | every)
        return
    for index, result in enumerate(results):
        click.echo("\n" * (index > 0), nl=False)
        show(result_report(result, name))


def _write(replay: "Replay", save: Path | None, plot: Path | None, history: Path | None) -> None:
    if save:
        castle_sim.save_replay(replay, save)
        say(f"Wrote {save}")
    if plot:
        castle_sim.plot_run(replay, plot)
        say(f"Wrote {plot}")
    if history:
        castle_sim.export(replay, history)
        say(f"Wrote {history}")
