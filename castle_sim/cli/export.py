"""The `export` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from castle_sim.cli import DIVERGED
from castle_sim.cli.options import json_option, output_path, require_distinct
from castle_sim.cli.showing import chosen_event, load_subject, recorded, run_options, subject_options
from castle_sim.cli.terminal import load_solver, print_json, say, working
from castle_sim.errors import counted

FORMAT_OPTIONS = ("time", "unit", "paper", "backs", "exaggerate", "title")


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
    from castle_sim.output import export as exports
    from castle_sim.output.export.formats import FORMATS
    from castle_sim.scenario import Scenario
    from castle_sim.simulation.results import FORMAT

    require_distinct([file], [out])
    exports.check_options(out, **{name: options[name] for name in FORMAT_OPTIONS})
    event, keys = chosen_event(file, options)
    source, exaggerate = load_subject(file, options, keys)
    is_model = "exaggerate" in FORMATS[out.suffix.lower()]
    if isinstance(source, Scenario) and event:
        source = recorded(source, event)
    elif isinstance(source, Scenario) and is_model:
        load_solver(source.bending)
    with working("Exporting"):
        written = exports.export(source, out, exaggerate=exaggerate if is_model else None, **options)
    for note in written.notes:
        say(note)
    say(f"Wrote {out}: {counted(written.cards, 'card')} {written.description}.")
    if as_json:
        print_json({"format": FORMAT, **asdict(written), "path": str(out)})
    if event and not isinstance(source, Scenario) and source.result["verdict"] == "diverged":
        raise click.exceptions.Exit(DIVERGED)
