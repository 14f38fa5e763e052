"""The state of cards that bend: the card solver's records with more fields, and pools of chunks."""

from typing import Any, NamedTuple

import numpy as np

from castle_sim.physics.flexible.slots import FORMS, MOST_KNOTS, MOST_NODES, MOST_SLOTS, NODE_CHUNKS
from castle_sim.physics.solver import state as rigid
from castle_sim.physics.solver.lanes import WIDTH
from castle_sim.physics.solver.records import (
    CACHE_LINE,
    COUNTER,
    FLAG,
    INDEX,
    REAL,
    VEC,
    VEC6,
    Array,
    allocate,
    record_type,
)

NO_ROWS = -1
BATCH = 12  # Contacts added to the Hessian at once.
# What a card asks of its shapes: nothing, that they suit its load too, that they be few again, or that they
# hold a deflection which is given as its `response`.
KEEP, RENEW, RESET, REFIT = range(4)


def _reals(*shape: int) -> tuple[str, tuple[int, ...]]:
    return REAL, shape


def _singles(*shape: int) -> tuple[str, tuple[int, ...]]:
    return "f4", shape


def _extended(base: np.dtype, pad_to: int = 8, **fields: Any) -> np.dtype:
    """The new fields come first, so that their vectors start on cache lines."""
    return record_type(
        pad_to, **fields, **{name: base[name] for name in base.names or () if name not in fields}
    )


# Vectors are laid out as `slots` says. A place in a pool counts chunks, and `tables.py` describes those.
BODY = _extended(
    rigid.BODY,
    CACHE_LINE,
    **dict.fromkeys(("velocity", "last_velocity", "residual", "trend", "deflection"), _reals(MOST_SLOTS)),
    recent_velocity=_reals(MOST_SLOTS),  # A running mean, against which vibrations that are too quick die.
    memory=_reals(MOST_SLOTS),  # The share of that mean which lasts to the next step.
    unbalanced=_reals(MOST_SLOTS),  # The impulse that the last step left over, for this one to take up.
    relief=_reals(MOST_SLOTS),  # The part of their loads that new shapes have yet to take up.
    springs=_reals(MOST_SLOTS),  # Each shape's stiffness. Its mass is the card's.
    inertias=_reals(MOST_SLOTS),  # Each shape's resistance to a change of velocity in this step.
    lagging=_reals(MOST_SLOTS),  # The part of that which acts against the running mean.
    push=_reals(MOST_SLOTS),  # The momentum along `direction`.
    direction=_singles(MOST_SLOTS),
    amounts=_singles(MOST_SLOTS),  # The deflection, rounded.
    terms=_singles(MOST_SLOTS),  # The deflection in the terms of `cards.bends`, as of the last frame.
    response=_singles(MOST_SLOTS),  # The whole plate's to its loads at the last review,
    neglected=_singles(MOST_SLOTS),  # and what its shapes leave out of that.
    form_rates=_singles(
        FORMS * MOST_SLOTS
    ),  # For each chunk and each form: its rate of change with each shape.
    nodes=_reals(3, MOST_NODES),  # In the support's frame.
    places=_reals(2, MOST_NODES),  # The x and y of each node on the flat card.
    last_outside=VEC6,  # The forces on it in the last step, other than those of contacts.
    outside=VEC6,
    forms=_reals(FORMS),
    last_gravity=VEC,
    gravity=VEC,
    flat_box_centre=VEC,
    flat_box_half=VEC,
    plate_low=VEC,  # The bounds of its plate's core, in the plate's own frame.
    plate_high=VEC,
    inverse_half=_reals(2),  # Of its half sizes.
    tab_height=REAL,
    last_step=REAL,  # Zero for a card that has just been placed.
    rated_step=_reals(2),  # The step and `haste` that its inertias are for.
    haste=REAL,  # The step, over the time between the middles of the last step and this one.
    bulge=REAL,  # The most that the card may stray from a straight line between two nodes.
    flex_travel=REAL,  # How far bending moves any of its points in a step.
    borne=REAL,  # The sum of the pushes and grips on it in the last step,
    most_friction=REAL,  # and of the friction that those pushes could give.
    borne_at_review=REAL,
    slope=REAL,  # Root mean square.
    buckling_load=REAL,  # Forces in its plane that sum to less are far from buckling it.
    allowance=REAL,  # Twice the energy that its shapes may neglect.
    unreviewed=REAL,  # How far it has moved since its shapes were last found to suit.
    rest_angle=REAL,  # Of the crease at a panel's -x edge,
    crease_stiffness=REAL,  # its moment for each radian,
    joint_stiffness=REAL,  # and the stiffness of each of its joints.
    hinged_to=COUNTER,  # The number of the panel on the other side of it, or 0.
    chunks=COUNTER,
    plate_chunks=COUNTER,  # Those of the whole plate.
    cells=("i8", (2,)),
    table_rows=COUNTER,  # Of its spline and its samples together, in whole tiles.
    node_count=COUNTER,
    rim_count=COUNTER,
    **dict.fromkeys(("spline_at", "forms_at", "samples_at", "nodes_at", "terms_at", "shapes_at"), COUNTER),
    **dict.fromkeys(("plate_spline_at", "plate_forms_at", "node_terms_at"), COUNTER),
    **dict.fromkeys(("masses_at", "by_place_at", "by_shape_at", "history_at"), COUNTER),
    own_room=COUNTER,  # From `spline_at` on, the chunks that it shares with no other card.
    renewals=COUNTER,  # Since its shapes were last reset.
    node_kinds=("u1", (MOST_NODES,)),
    few_nodes=("u1", (NODE_CHUNKS,)),  # As bits: those that are enough for two shapes on a flat table.
    wish="u1",
    has_new_loads=FLAG,
    is_panel=FLAG,
    creased=FLAG,  # It has been stopped at the greatest slope.
)

# A tab stands on its card at `root`, which is now at `root_point`.
RECTANGLE = _extended(rigid.RECTANGLE, root=_reals(2), root_point=VEC, root_height=REAL)

PAIR = _extended(
    rigid.PAIR,
    impulse_at=COUNTER,  # On `a`, then on `b`, among the rows. NO_ROWS until its contacts are measured.
    end_active=COUNTER,  # Its contacts that have rows come first.
    row_reach=REAL,  # Contacts with a wider gap got none.
)

CONTACT = _extended(
    rigid.CONTACT,
    place=_reals(2),  # On a bent face, the closest point's x and y. On an edge, the share along it.
    velocity=VEC,  # Of `a` against `b`,
    velocity_rate=VEC,  # and its change along the Newton direction.
    first_row=COUNTER,  # Its Jacobian: for each axis, the chunks of `a` and then those of `b`.
    meets_at=REAL,  # Its pair's slack must fall this far before it can close.
    spots=_singles(2, 3),  # Where it is on each flat card.
)

BLOCK = record_type(at=COUNTER, chunks=COUNTER, body=INDEX)  # Its place among the factors, and its width.

POINT_LOAD = record_type(point=VEC, force=VEC, body=COUNTER)

SCENE = _extended(
    rigid.SCENE,
    CACHE_LINE,
    rows=COUNTER,
    wanted_step=REAL,  # By the error of the last one.
    until_review=REAL,
    jerk=REAL,  # How fast the support's acceleration has lately been changing, at most.
)

# A card's shapes at one place: for each chunk their values, their slopes along x, and those along y.
# For a panel, `beam` has for each chunk their motion along x and that along y.
SAMPLE = record_type(
    CACHE_LINE, shapes=_singles(3 * MOST_SLOTS), beam=_singles(2 * MOST_SLOTS), x=REAL, y=REAL
)

SCRATCH = record_type(
    CACHE_LINE,
    joined=_singles(2 * MOST_SLOTS),  # A vector of `a`, then one of `b`.
    impulse=_singles(2 * MOST_SLOTS),
    left=_singles(3 * BATCH * 2 * MOST_SLOTS),
    right=_singles(3 * BATCH * 2 * MOST_SLOTS),
    load_rows=_singles(3 * MOST_SLOTS),
    whole_deflection=_singles(MOST_SLOTS),
    heights=_singles(MOST_NODES),
    knots=_singles(MOST_KNOTS),  # Loads on the spline's coefficients,
    pulls=_reals(FORMS),  # and on the quadratic forms.
)


class FlexibleState(NamedTuple):
    """The fields of `solver.state.State`, then those that bending adds."""

    scene: Array
    bodies: Array
    rectangles: Array
    room: Array
    plates: Array
    pairs: Array
    links: Array
    contacts: Array
    blocks: Array
    scratch: Array
    probes: Array
    hands: Array
    swept: Array
    wakes: Array
    sweep_order: Array
    members: Array
    island_pairs: Array
    degrees: Array
    graph: Array
    samples: Array  # One for `a` and one for `b`.
    point_loads: Array
    tables: Array  # Pools, in single precision. Tables define the shapes,
    rows: Array  # rows only linearise,
    factors: Array  # and factors only choose Newton's direction.


def empty_state() -> FlexibleState:
    """A table top with nothing on it."""
    base = rigid.empty_state()
    kinds = {
        "scene": SCENE,
        "bodies": BODY,
        "rectangles": RECTANGLE,
        "pairs": PAIR,
        "contacts": CONTACT,
        "blocks": BLOCK,
        "scratch": SCRATCH,
    }
    base = base._replace(**{name: allocate(kind, len(getattr(base, name))) for name, kind in kinds.items()})
    base.scene["bodies"] = 1
    pools = allocate("f4", 0), allocate("f4", 2**16), allocate("f4", 0)
    return FlexibleState(*base, allocate(SAMPLE, 2), allocate(POINT_LOAD, 0), *pools)


def with_room_for_factors(state: Any) -> Any:
    """The state, with room in every block for its two largest bodies. Most of it is never touched."""
    needed = (WIDTH * int(state.bodies["chunks"].max())) ** 2 * len(state.blocks)
    return state._replace(factors=allocate("f4", needed)) if needed > len(state.factors) else state
