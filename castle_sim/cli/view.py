"""`view` and `render`: the 3D viewer, and the same pictures as files."""

import re
from pathlib import Path
from typing import Any

import click

from castle_sim.cli import DIVERGED
from castle_sim.cli.options import json_option, output_path, require_distinct
from castle_sim.cli.showing import chosen_event, load_subject, recorded, run_options, subject_options
from castle_sim.cli.terminal import load_solver, print_json, printable, working


def parse_size(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,6})\s*[x×X,]\s*(\d{1,6})\s*", text)
    if found is None:
        raise click.BadParameter(
            f"{printable(text)!r} is not a width and a height in pixels, such as 800x600."
        )
    return int(found[1]), int(found[2])


@click.command()
@click.argument("file", required=False, metavar="[FILE or REPLAY]")
@subject_options
@click.option("--size", callback=parse_size, metavar="WxH", help="The window's size at first.")
def view(file: str | None, size: tuple[int, int] | None, **options: Any) -> None:
    """Open the 3D viewer: build a castle, shake it, replay its fall.

    With no file it opens an empty table. Press H in the window for the keys.
    """
    from castle_sim.scenario import Scenario, find, load, parse_setting
    from castle_sim.viewer.app import open_viewer, require_display

    base = None
    source, exaggerate = (None, options["exaggerate"]) if file is None else load_subject(file, options)
    if file is None:
        flags = {
            key: options[key] for key in ("engine", "seed", "bending", "air") if options[key] is not None
        }
        base = load({}, dict(map(parse_setting, options["settings"])) | flags)
        source = base if "castle" in base.model_fields_set else None
    require_display()
    if source is None or isinstance(source, Scenario):
        load_solver(bending=False)  # For previews. That for bending is compiled behind the open window.
    path, is_bundled = find(file) if file is not None else (None, False)
    open_viewer(
        source,
        size,
        Path(path.name) if path and is_bundled else path,
        base,
        1.0 if exaggerate is None else exaggerate,
    )


@click.command()
@click.argument("file", metavar="FILE or REPLAY")
@click.option(
    "-o", "--out", required=True, type=output_path, metavar="OUT", help="A .png, .gif or .mp4 file."
)
@run_options
@subject_options
@click.option(
    "--size", callback=parse_size, metavar="WxH", help="In pixels. By default 1280x960, 640x480 or 1280x720."
)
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
    from castle_sim.viewer import film
    from castle_sim.viewer.display import offscreen_context
    from castle_sim.viewer.film.encoding import format_of

    require_distinct([file], [out])
    format_of(out)
    event, keys = chosen_event(file, options)
    source, options["exaggerate"] = load_subject(file, options, keys)
    chosen = film.Shot(**{name: value for name, value in options.items() if value is not None})
    offscreen_context()
    if isinstance(source, Scenario):
        load_solver(source.bending)
        source = recorded(source, event) if event else source
    with working("Drawing") as move:
        frames = film.render(source, out, chosen, lambda done, total: move(done, total, "Drawing"))
    length = f"{frames:,} frames, " if frames > 1 else ""
    click.echo(printable(f"Wrote {out} ({length}{out.stat().st_size / 1e6:.2f} MB)."), err=as_json)
    if as_json:
        print_json({"format": FORMAT, "path": str(out), "frames": frames})
    if event and not isinstance(source, Scenario) and source.result["verdict"] == "diverged":
        click.get_current_context().exit(DIVERGED)
