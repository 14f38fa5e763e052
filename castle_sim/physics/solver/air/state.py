"""The records of the room's air, and of the plates in it."""

from castle_sim.physics.solver.records import AXES, FLAG, INDEX, REAL, VEC, record_type

PLATE = record_type(
    centre=VEC,  # The engine keeps these four up to date, in the support's frame.
    axes=AXES,
    velocity=VEC,  # Of its centre.
    spin=VEC,
    force=VEC,  # What the air gives back. The torque is about its centre.
    torque=VEC,
    air_velocity=VEC,  # Where it is.
    half=(REAL, (2,)),
    thickness=REAL,
    fold_depth=REAL,  # For a rigid folded card, which is taken for the box round it.
    drag=REAL,  # The coefficient, face on.
    swirl=(REAL, (2,)),  # m: turning about x or y gives a lift of ½ρA times this, spin and speed.
    mass=REAL,
    exposure=REAL,  # The share of the air's force that other plates leave it.
    jet_share=REAL,  # The jet's speed on it, as a share of that at the origin,
    jet_place=(REAL, (2,)),  # and where on it the jet presses.
    own_speed=REAL,  # Along its normal at the end of the last step,
    air_speed=REAL,  # and the air's. Not a number until it has taken a step.
    zone=INDEX,  # Among the `wakes`: the number of its zone's first body.
    present=FLAG,
)

ROOM = record_type(
    density=REAL,  # 0 with no air.
    jet_origin=VEC,
    jet_direction=VEC,
    jet_radius=REAL,  # 0 with no jet.
    until_survey=REAL,  # s
    zone=INDEX,  # As a plate's. With 0, no other zone's wakes reach it.
    sheltering=FLAG,
)
