"""The card solver's side of the comparison: the same tower, under an acceleration that rises slowly."""

import numpy as np

import castle_sim
from castle_sim.cards.bends import bent_points
from castle_sim.physics.world import SupportMotion
from castle_sim.simulation.stage import set_up
from castle_sim.units import MM, G

RATE = 0.005  # g/s. A fall takes most of a second, so the figure is late by up to this much.
FALLEN = 15 * MM
FIRST_CEILING = 5
STEPS = 50


def ramp(storeys, quarter_turn, stiffness):
    """The acceleration borne in g, and how far the first ceiling is out of level. None if it cannot stand."""
    settings = {
        "hand": "perfect",
        "bending": True,
        "stock": {"stiffness_mnm": [one / MM for one in stiffness]},
        "castle": {"storeys": storeys, "cap": "roof", "quarter_turn": quarter_turn},
    }
    stage = set_up(castle_sim.load(settings))
    if stage.fallen.any():
        return None, None
    start, world = stage.poses(), stage.world
    sideways = np.zeros(1)
    while np.linalg.norm(stage.poses().position - start.position, axis=1).max() < FALLEN:
        sideways = sideways[-1] + RATE * world.step_s * np.arange(1, STEPS + 1)
        world.step(SupportMotion.accelerating(np.outer(sideways, (0, G, 0))))
    return sideways[-1], _out_of_level(stage.castle.shapes[FIRST_CEILING], start[FIRST_CEILING])


def _out_of_level(shape, pose):
    across = np.linspace(-1, 1, 13)
    grid = np.array([(x, y, 0) for x in across for y in across]) * shape.half_extents[0]
    return np.ptp(pose.apply(bent_points(shape, pose.bend, grid))[:, 2])
