"""`castle-sim rate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from castle_sim.cli import INTERRUPTED
from castle_sim.cli.long_runs import worker_options
from castle_sim.cli.options import (
    air_option,
    bending_option,
    json_option,
    output_path,
    require_distinct,
    say_if_bundled,
    say_if_rigid,
    scenario_options,
)
from castle_sim.cli.terminal import print_json, say, show, working

if TYPE_CHECKING:
    from castle_sim.rating.results import Rating


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--out", "-o", type=output_path, metavar="REPORT.html", help="Write a report, with pictures.")
@click.option("--worksheet", type=output_path, metavar="PDF", help="Write a worksheet for a class.")
@click.option("--title", metavar="TEXT", help="Of the report and the worksheet.")
@click.option("--paper", metavar="NAME", help="For the worksheet: a4 (the default), letter or a3.")
@click.option("--minutes", type=float, default=5, show_default=True, metavar="M", help="Take no longer.")
@click.option(
    "--attempts", type=int, default=16, show_default=True, metavar="N", help="At each castle, for most tests."
)
@worker_options
@scenario_options
@bending_option
@air_option
@json_option
def rate(files: tuple[str, ...], settings: tuple[str, ...], as_json: bool, **asked: Any) -> None:
    """Say what each castle will bear on a real table, and which is best.

    Each is built many times, from cards that are slippery or grippy and limp or stiff. It is tilted, shaken,
    blown on, loaded and carried. Ctrl-C reports what has been found so far.

    \b
    castle-sim rate tower.yaml
    castle-sim rate pyramid siote -o report.html --worksheet class.pdf --title "Class 5"
    """
    from castle_sim.rating.rate import RatingInterrupted
    from castle_sim.rating.rate import rate as run
    from castle_sim.scenario import parse_setting

    written = [path for path in (asked["out"], asked["worksheet"]) if path]
    require_distinct(files, written)
    for file in files:
        say_if_bundled(file)
    say_if_rigid(asked["engine"])
    flags = {key: asked.pop(key) for key in ("engine", "seed", "bending", "air")}
    overrides = dict(map(parse_setting, settings)) | {
        key: flag for key, flag in flags.items() if flag is not None
    }
    try:
        with working("Starting") as move:
            asked["progress"] = lambda share, doing: move(share, 1.0, doing)
            rating = run(files, overrides=overrides, on_note=say, **asked)
    except RatingInterrupted as stop:
        if stop.rating is None:
            raise
        _deliver(stop.rating, written, as_json)
        say("Stopped.")
        raise click.exceptions.Exit(INTERRUPTED) from None
    _deliver(rating, written, as_json)


def _deliver(rating: "Rating", written: list[Path], as_json: bool) -> None:
    from castle_sim.rating.report import summary_report

    if as_json:
        print_json(rating.to_dict())
    else:
        show(summary_report(rating))
    for path in written:
        say(f"Wrote {path}")
