"""The state of cards that bend: the card solver's records with more fields, and pools of chunks."""

from typing import Any, NamedTuple

import numpy as np

from castle_sim.physics.flexible.layout import FORMS, MOST_NODES, MOST_SLOTS, PLANE_CHUNKS
from castle_sim.physics.flexible.tuning import FINEST_DEGREE
from castle_sim.physics.native import state as rigid
from castle_sim.physics.native.lanes import WIDTH
from castle_sim.physics.native.records import (
    CACHE_LINE,
    COUNTER,
    FLAG,
    INDEX,
    REAL,
    VEC,
    Array,
    allocate,
    record_type,
)

NO_ROWS = -1
BATCH = 12  # Contacts added to the Hessian at once.


def _reals(*shape: int) -> tuple[str, tuple[int, ...]]:
    return REAL, shape


def _extended(base: np.dtype, pad_to: int = 8, **fields: Any) -> np.dtype:
    """The new fields come first, so that their vectors start on cache lines."""
    return record_type(
        pad_to, **fields, **{name: base[name] for name in base.names or () if name not in fields}
    )


# Vectors are laid out as `layout` says. A place in a pool counts chunks.
BODY = _extended(
    rigid.BODY,
    CACHE_LINE,
    **dict.fromkeys(("velocity", "last_velocity", "residual", "direction"), _reals(MOST_SLOTS)),
    push=_reals(MOST_SLOTS),  # The modes' momentum along `direction`.
    deflection=_reals(MOST_SLOTS),
    shift_x=_reals(PLANE_CHUNKS * WIDTH),  # The terms of its motion within its plane.
    shift_y=_reals(PLANE_CHUNKS * WIDTH),
    shortening=_reals(FORMS * MOST_SLOTS),  # A row for each form: its rate of change with each mode.
    nodes=_reals(3, MOST_NODES),  # In the support's frame.
    places=_reals(2, MOST_NODES),  # The x and y of each node on the flat card.
    half_size=_reals(2),
    bulge=REAL,  # The most that the card may stray from a straight line between two nodes.
    flex_travel=REAL,  # How far bending moves any of its points in a step.
    slope=REAL,  # Root mean square.
    chunks=COUNTER,
    degree=COUNTER,
    node_count=COUNTER,
    rim_count=COUNTER,
    stiffness_at=COUNTER,  # Its matrices: K, then A and B for a step in 1, 2, ... parts, and each stride.
    shortening_at=COUNTER,
    node_terms_at=COUNTER,
    node_kinds=("u1", (MOST_NODES,)),
    creased=FLAG,  # It has been stopped at the greatest slope.
)

RECTANGLE = _extended(rigid.RECTANGLE, root=_reals(2))  # The x and y at which a tab stands on its card.

PAIR = _extended(
    rigid.PAIR,
    CACHE_LINE,
    impulse=_reals(2 * MOST_SLOTS),  # On `a`, then on `b`.
    row_reach=REAL,  # Contacts with a wider gap got no rows
    row_step=COUNTER,  # in this step.
)

CONTACT = _extended(
    rigid.CONTACT,
    place=_reals(2),  # On a bent face: the x and y of the closest point.
    velocity=VEC,  # Of `a` against `b`,
    velocity_rate=VEC,  # and its change along the Newton direction.
    first_row=COUNTER,  # Its Jacobian: for each axis, the chunks of `a` and then those of `b`.
)

BLOCK = record_type(body=INDEX)  # Block k's numbers start at chunk k × `scene.block_size` of the factors.

POINT_LOAD = record_type(point=VEC, force=VEC, body=COUNTER)

SCENE = _extended(rigid.SCENE, CACHE_LINE, block_size=COUNTER, rows=COUNTER)

# The terms at one place, and their slopes. The last degree may run past the last slot.
BASIS = record_type(
    CACHE_LINE,
    **dict.fromkeys(("value", "by_x", "by_y"), _reals(MOST_SLOTS + 2 * WIDTH)),
    **dict.fromkeys(("x", "x_slope", "y", "y_slope"), _reals(FINEST_DEGREE + 4)),
)

# `left`, `right` and `inverse` go into the factors, and have their precision.
SINGLE_SCRATCH, DOUBLE_SCRATCH = (
    record_type(
        CACHE_LINE,
        joined=_reals(2 * MOST_SLOTS),  # A vector of `a`, then one of `b`.
        impulse=_reals(2 * MOST_SLOTS),
        left=(real, (3 * BATCH * 2 * MOST_SLOTS,)),
        right=(real, (3 * BATCH * 2 * MOST_SLOTS,)),
        inverse=(real, (WIDTH, WIDTH)),
        load_rows=("f4", (3 * MOST_SLOTS,)),
        moves=_reals(3, MOST_NODES),
        sides_a=("u1", (MOST_NODES,)),
        sides_b=("u1", (MOST_NODES,)),
    )
    for real in ("f4", "f8")
)


class FlexibleState(NamedTuple):
    """The fields of `native.state.State`, then those that bending adds."""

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
    sweep_order: Array
    members: Array
    island_pairs: Array
    degrees: Array
    graph: Array
    bases: Array  # One for `a` and one for `b`.
    point_loads: Array
    matrices: Array  # Pools, of single numbers.
    rows: Array  # In single precision, since reading them is much of the cost. They only linearise.
    factors: Array  # Likewise, unless that has failed. They only choose Newton's direction.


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
        "scratch": SINGLE_SCRATCH,
    }
    base = base._replace(**{name: allocate(kind, len(getattr(base, name))) for name, kind in kinds.items()})
    base.scene["bodies"] = 1
    pools = allocate(REAL, 0), allocate("f4", 2**16), allocate("f4", 0)
    return FlexibleState(*base, allocate(BASIS, 2), allocate(POINT_LOAD, 0), *pools)


def in_double_precision(state: Any) -> Any:
    """The state, with its factors forgotten, and to be kept in double precision from now on."""
    state.bodies["layout"] = state.scene["blocks"] = 0
    return state._replace(factors=allocate(REAL, len(state.factors)), scratch=allocate(DOUBLE_SCRATCH, 1))


def with_room_for_factors(state: Any) -> Any:
    """The state, with room in every block for its two largest bodies."""
    size = WIDTH * int(state.bodies["chunks"].max()) ** 2 + 1  # Odd, to share no cache sets.
    if size != state.scene["block_size"][0]:
        state.bodies["layout"], state.scene["block_size"], state.scene["blocks"] = 0, size, 0
    needed = size * WIDTH * len(state.blocks)
    return rigid.resized(state, factors=needed) if needed > len(state.factors) else state
