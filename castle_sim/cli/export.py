"""The `export` command."""

from pathlib import Path
from typing import Any

import click

from castle_sim.cli.options import output_path, require_distinct
from castle_sim.cli.showing import load_subject, subject_options
from castle_sim.cli.terminal import load_solver, say
from castle_sim.errors import counted

FORMAT_OPTIONS = ("time", "unit", "paper", "backs", "exaggerate")


@click.command(short_help="Write a 3D model, cards to cut out, or a replay's history or plot.")
@click.argument("file", metavar="FILE|REPLAY")
@click.option(
    "-o", "--out", required=True, type=output_path, metavar="OUT", help="Its suffix chooses the format."
)
@click.option("--time", type=float, metavar="S", help="Write only this moment of a replay.")
@click.option("--unit", metavar="NAME", help="Of an STL or OBJ: mm (the default), cm, m or in.")
@click.option("--paper", metavar="NAME", help="Of a PDF: a4 (the default), letter or a3.")
@click.option("--backs", is_flag=True, help="Add the cards' backs to a PDF, to print on both sides.")
@subject_options
def export(file: str, out: Path, **options: Any) -> None:
    """Write a castle or a replay for other programs. The suffix of OUT chooses the format.

    \b
    .glb, .gltf  A textured model, in metres with y up; animated for a replay.
    .stl, .obj   The bare shapes, in mm with z up.
    .pdf         The cards at true size, with lines to cut and fold.
    .csv         A replay's time histories.
    .png, .svg   A replay's plot.
    """
    from castle_sim.output import export as exports
    from castle_sim.output.export.formats import FORMATS
    from castle_sim.scenario import Scenario

    require_distinct([file], [out])
    exports.check_options(out, **{name: options[name] for name in FORMAT_OPTIONS})
    source, exaggerate = load_subject(file, options)
    is_model = "exaggerate" in FORMATS[out.suffix.lower()]
    if isinstance(source, Scenario) and is_model:
        load_solver(source.bending)
    written = exports.export(source, out, exaggerate=exaggerate if is_model else None, **options)
    for note in written.notes:
        say(note)
    say(f"Wrote {out}: {counted(written.cards, 'card')} {written.description}.")
