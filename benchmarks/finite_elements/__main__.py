"""The steady acceleration that roofed towers bear along y: by finite elements, and by the card solver.

python -m benchmarks.finite_elements [--storeys 4 6 9] [--stiffness 10 10] [--shapes 64] [--simpler]
"""

import argparse
from dataclasses import replace

from benchmarks.finite_elements.equilibrium import acceleration_borne
from benchmarks.finite_elements.solver import checked_limit
from benchmarks.finite_elements.tower import Model, Structure
from castle_sim.units import MM

SHARE, LEEWAY = 0.1, 0.003  # The card solver agrees if it is within this share of the elements, or so many g.
GRIPPING = 3.0  # With ten times this friction, turned roofed 4 with rigid tents bears the same.
SIMPLER = {
    "Rigid cards": {"floors_bend": False, "walls_bend": False, "shapes": 0},
    "Rigid tents": {"walls_bend": False, "stretches": False, "friction": GRIPPING},
    "No stretching": {"stretches": False},
}


def print_row(name, cells):
    print(f"{name:12}", *(f"{cell:>14}" for cell in cells), flush=True)


def described(borne):
    return "falls" if borne is None else f"{borne:.4f}"


def agrees(elements, solver):
    """A tower that cannot stand bears nothing."""
    elements, solver = elements or 0.0, solver or 0.0
    return abs(solver - elements) <= max(SHARE * elements, LEEWAY)


def parsed():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--storeys", type=int, nargs="+", default=range(3, 10), help="each height takes about a minute")
    add("--stiffness", type=float, nargs=2, default=[10, 10], help="mN·m, along and across")
    add("--shapes", type=int, default=Model.shapes, help="bent shapes kept for each card")
    add("--points", type=int, default=Model.points, help="along each line of contact: an odd number")
    add("--simpler", action="store_true", help="also show elements that leave some of the physics out")
    options = parser.parse_args()
    if options.points < 3 or options.points % 2 == 0:
        parser.error("--points must be odd, and at least 3")
    return options


def main():
    options = parsed()
    model = Model(
        stiffness=tuple(one * MM for one in options.stiffness), shapes=options.shapes, points=options.points
    )
    simpler = {name: replace(model, **changes) for name, changes in SIMPLER.items() if options.simpler}
    print(f"Acceleration borne in g. The two agree if within {SHARE:.0%} or {LEEWAY} g.")
    print_row("Roofed", ["Elements", "Card solver", "Agree", *simpler])
    for turned in (True, False):
        for storeys in options.storeys:
            elements, *others = (
                acceleration_borne(Structure(storeys, turned, one)) for one in (model, *simpler.values())
            )
            solver = checked_limit(storeys, turned, model.stiffness)
            mark = "yes" if agrees(elements, solver) else "NO"
            cells = [described(elements), described(solver), mark, *map(described, others)]
            print_row(f"{storeys} {'turned' if turned else 'unturned'}", cells)


if __name__ == "__main__":
    main()
