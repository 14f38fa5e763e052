"""The `export` command."""

from pathlib import Path
from typing import Any

import click

from castle_sim.cli.options import load_scenario, output_path, require_distinct, scenario_options
from castle_sim.cli.terminal import load_solver, say
from castle_sim.errors import InputError, counted


@click.command(short_help="Write a 3D model, cards to cut out, or a replay's history or plot.")
@click.argument("file", metavar="FILE|REPLAY")
@click.option(
    "-o", "--out", required=True, type=output_path, metavar="OUT", help="Its suffix chooses the format."
)
@click.option("--time", type=float, metavar="S", help="Write only this moment of a replay.")
@click.option("--unit", metavar="NAME", help="Of an STL or OBJ: mm (the default), cm, m or in.")
@click.option("--paper", metavar="NAME", help="Of a PDF: a4 (the default), letter or a3.")
@click.option("--backs", is_flag=True, help="Add the cards' backs to a PDF, to print on both sides.")
@scenario_options
def export(
    file: str, out: Path, settings: tuple[str, ...], engine: str | None, seed: int | None, **options: Any
) -> None:
    """Write a castle or a replay for other programs. The suffix of OUT chooses the format.

    \b
    .glb, .gltf  A textured model, in metres with y up; animated for a replay.
    .stl, .obj   The bare shapes, in mm with z up.
    .pdf         The cards at true size, with lines to cut and fold.
    .csv         A replay's time histories.
    .png, .svg   A replay's plot.
    """
    from castle_sim.output import export as exports
    from castle_sim.simulation.replay_file import is_replay

    require_distinct([file], [out])
    exports.check_options(out, **options)
    source: exports.Source = file
    if not is_replay(file):
        source = load_scenario(file, settings, engine, seed)
        if out.suffix.lower() != ".pdf":
            load_solver()
    elif settings or engine is not None or seed is not None:
        raise InputError(f"{file}: --set, --engine and --seed change a scenario, and this is a replay.")
    written = exports.export(source, out, **options)
    for note in written.notes:
        say(note)
    say(f"Wrote {out}: {counted(written.cards, 'card')} {written.description}.")
