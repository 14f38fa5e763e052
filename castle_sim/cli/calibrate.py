"""`castle-sim calibrate`."""

from pathlib import Path

import click

import castle_sim
from castle_sim.cli.options import Changes, json_option, require_distinct, set_option
from castle_sim.cli.terminal import console, print_json, printable, say, working


@click.command()
@click.argument("file")
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="STOCK", help="Write a stock file.")
@set_option("Change a measurement, as in deck.grams=95.")
@json_option
def calibrate(file: str, output: Path | None, settings: tuple[str, ...], as_json: bool) -> None:
    """Find the numbers for your own cards, from tests in the kitchen.

    FILE holds your measurements. Every key is optional, and a list is a repeated measurement:

    \b
    deck: {cards: 52, grams: 94, height_mm: 15.6, size_mm: [88.9, 63.5]}
    slide_on_table_deg: [24, 26, 25]
    slide_on_card_deg: [22, 24, 23]
    widest_tent_mm: [120, 116]
    droop_along: {overhang_mm: 70, tip_grams: 7.5, droop_mm: [11, 12]}
    droop_across: {overhang_mm: 50, tip_grams: 7.5, droop_mm: [6, 6.5]}
    crease: {flap_mm: 32, tip_grams: 7.5, drop_mm: [8, 9]}
    """
    require_distinct([file], [output])
    with working("Fitting"):
        found = castle_sim.calibrate(file, Changes(settings).overrides())
    if output:
        found.save(output)
    if as_json:
        print_json(found.to_dict())
    else:
        _show(found)
    if output:
        say(f"Wrote {output}. To use it, add --set stock={output} to a command.")
    elif not as_json:
        say("To keep this as a stock, add -o mine.yaml.")


def _show(found: "castle_sim.Calibration") -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in ("", "Value", "95% interval", "Stock key"):
        table.add_column(heading)
    for each in found.estimates:
        low, high = each.interval
        name = each.quantity + " (a guess)" * (each.test is None)
        table.add_row(name, f"{each.value:g} {each.unit}", f"{low:g} to {high:g}", each.key or "only a check")
    out = console()
    out.print(table)
    for remarks, style in ((found.disagreements, "yellow"), (found.notes, "dim")):
        for remark in remarks:
            out.print(f"\n{printable(remark)}", style=style, soft_wrap=True)
