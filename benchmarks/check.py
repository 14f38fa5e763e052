"""`check`'s limits beside a very slow tilt and, for rigid cards, the closed form.

    python benchmarks/check.py [--only towers|rigid|others]

Exits with 1 if a target is missed.
"""

import sys

import click
from rich.console import Console
from rich.table import Table

import castle_sim

AGREEMENT = 0.05
STOREYS = range(4, 10)
CLOSED_FORM_FROM = 5  # Storeys. With fewer, the first storey's own walls tip before its ceiling does.
TILT_SECONDS = (
    60  # To reach the limit. A fall takes about a second to show, so even this reads a little high.
)
PINWHEEL = [([19.62, -25], 0), ([25, 19.62], 90), ([-19.62, 25], 180), ([-25, -19.62], 270)]
CELL = [{"card": {"position_mm": [*at, 31.76], "rotation_deg": [90, 0, turn]}} for at, turn in PINWHEEL]
OTHERS = {
    **{f"{count} Antei, no cap": {"castle": {"storeys": count, "cap": "none"}} for count in (1, 2, 3)},
    **{name: {"castle": {"preset": name}} for name in ("karigoya", "antei", "siote", "kentikussi", "yakata")},
    "pinwheel cell": {
        "castle": {"parts": [*CELL, {"floor": {"card": "heki"}}]},
        "stock": {"heki_mm": [88.9, 63.5]},
    },
}


def limits(source):
    """The statics and the castle's limit, each at its lowest of four directions, and a slow tilt's."""
    scenario = castle_sim.load({**source, "hand": "perfect"})
    found = castle_sim.check(scenario, directions=4).strength
    rate, direction = found.castle_min_g / TILT_SECONDS, found.castle_direction_deg
    tilt = {"motion": "tilt", "rate_g_per_s": rate, "direction_deg": direction, "peak_g": 0.5}
    collapse = castle_sim.shake(scenario.changed({"shake": tilt}), until_verdict=True).collapse
    return min(found.static_by_direction.values()), found.castle_min_g, collapse.peak_g


def towers(out):
    table, met = Table("Storeys", "Statics", "Castle", "Slow tilt", title="Roofed towers, in g"), True
    for storeys in STOREYS:
        static, castle, tilt = limits({"castle": {"storeys": storeys, "cap": "roof"}})
        met &= abs(castle / tilt - 1) < AGREEMENT
        table.add_row(str(storeys), *(f"{g:.4f}" for g in (static, castle, tilt)))
    out.print(table)
    return met


def rigid_towers(out):
    columns = "Storeys", "Statics", "Castle", "Slow tilt", "0.488/(n − 1)"
    table, met = Table(*columns, title="Roofed towers of rigid cards, in g"), True
    for storeys in STOREYS:
        static, castle, tilt = limits({"castle": {"storeys": storeys, "cap": "roof"}, "bending": False})
        closed_form = 0.488 / (storeys - 1)
        met &= abs(castle / tilt - 1) < AGREEMENT
        # The closed form knows one way to fall. Where the cards find an earlier one, it is no target.
        met &= abs(static / closed_form - 1) < AGREEMENT or storeys < CLOSED_FORM_FROM
        table.add_row(str(storeys), *(f"{g:.4f}" for g in (static, castle, tilt, closed_form)))
    out.print(table)
    return met


def others(out):
    table, met = Table("Castle", "Statics", "Castle", "Slow tilt", title="Other castles, in g"), True
    for name, source in OTHERS.items():
        static, castle, tilt = limits(source)
        met &= abs(castle / tilt - 1) < AGREEMENT
        table.add_row(name, *(f"{g:.4f}" for g in (static, castle, tilt)))
    out.print(table)
    return met


STUDIES = {"towers": towers, "rigid": rigid_towers, "others": others}


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(list(STUDIES)))
def main(only):
    met = [study(Console()) for name, study in STUDIES.items() if only in (None, name)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
