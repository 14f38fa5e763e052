"""The steady acceleration that roofed towers bear along y: by finite elements, and by the card solver.

python -m benchmarks.finite_elements [--storeys 4 6 9] [--stiffness 10 10] [--shapes 36]
"""

import argparse
from dataclasses import replace

from benchmarks.finite_elements.equilibrium import acceleration_borne
from benchmarks.finite_elements.solver import ramp
from benchmarks.finite_elements.tower import Model, Structure
from castle_sim.units import MM

GRIPPING = 3.0  # With ten times this friction, turned roofed 4 with rigid tents bears the same.
MODELS = {
    "Rigid floors and tents": {"floors_bend": False, "walls_bend": False, "shapes": 0},
    "Floors bend; rigid tents grip": {"walls_bend": False, "friction": GRIPPING},
    "Floors and walls bend": {},
    "Floors and walls bend and stretch": {"stretches": True},
}


def print_row(name, cells):
    print(f"{name:34}", *(f"{cell:>16}" for cell in cells), flush=True)


def described(borne, sag):
    return "falls" if borne is None else f"{borne:.4f} ({sag / MM:.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--storeys", type=int, nargs="+", default=[4], help="each height takes two or three minutes"
    )
    parser.add_argument("--stiffness", type=float, nargs=2, default=[10, 10], help="mN·m, along and across")
    parser.add_argument("--shapes", type=int, default=Model.shapes, help="bent shapes kept for each card")
    options = parser.parse_args()
    model = Model(stiffness=tuple(one * MM for one in options.stiffness), shapes=options.shapes)
    towers = [(storeys, turned) for turned in (True, False) for storeys in options.storeys]
    print("Acceleration borne in g, and (how far the first ceiling is out of level at rest, in mm).")
    print_row("", [f"{storeys} {'turned' if turned else 'unturned'}" for storeys, turned in towers])
    for name, changes in MODELS.items():
        structures = (Structure(*tower, replace(model, **changes)) for tower in towers)
        print_row(name, [described(*acceleration_borne(structure)) for structure in structures])
    print_row("Card solver", [described(*ramp(*tower, model.stiffness)) for tower in towers])


if __name__ == "__main__":
    main()
