"""The solver's state: arrays of records with named fields, all allocated by Python.

Body 0 is the table. A body's frame is its principal frame, and matrices hold one axis a row.
"""

from typing import NamedTuple

import numpy as np

from castle_sim.physics.solver.air.state import PLATE, ROOM
from castle_sim.physics.solver.lanes import WIDTH
from castle_sim.physics.solver.records import (
    AXES,
    CACHE_LINE,
    COUNTER,
    FLAG,
    INDEX,
    REAL,
    VEC,
    VEC6,
    Array,
    allocate,
    as_bytes,
    record_type,
)

GROUND = 0
TOP, FLOOR, FIRST_OF_BODIES = range(3)  # Among the rectangles.
BLOCKS_PER_BODY = 6  # Room for the factors of every island at once, so that they can be reused.

# What a kernel returns.
DONE, DIVERGED, PAIRS_FULL, CONTACTS_FULL, BLOCKS_FULL, ROWS_FULL, PAUSED = range(7)
# The features that a contact joins. `a` and `b` are the bodies of its pair.
# The last four are within one card that bends.
VERTEX_OF_A, VERTEX_OF_B, EDGES, ON_TABLE, GRIP, CRUSH, STRETCHING, JOINT, MOMENTS = range(9)
# The bits of a contact's regime. A change of regime changes the Hessian.
PRESSED, PRESSED_HARD, STUCK, SLIPPING = 1, 2, 4, 8

BODY = record_type(
    CACHE_LINE,
    velocity=VEC6,  # The current estimate for the end of this step.
    last_velocity=VEC6,
    residual=VEC6,  # Momentum that the forces do not account for.
    direction=VEC6,  # Of the Newton step; zero outside the island being solved.
    trend=VEC6,  # Its acceleration in the last step, if that is likely to go on.
    position=VEC,
    mass=REAL,
    facing=VEC,  # The normal of its plate, along which
    added_mass=REAL,  # it takes this much air with it.
    inertia=AXES,  # In the support's frame.
    axes=AXES,
    quaternion=("f8", (4,)),  # x, y, z, w
    principal=VEC,
    own_origin=VEC,  # The frame that its shape is given in, seen from the principal frame.
    own_axes=AXES,
    stiffness=REAL,  # Of its contacts.
    hard_stiffness=REAL,
    thickness=REAL,
    friction=REAL,
    table_friction=REAL,
    load_force=VEC,  # The sums of its loads.
    load_torque=VEC,
    load_levers=AXES,  # For each of its axes: the forces, each times its point's distance along that axis.
    radius=REAL,
    box_centre=VEC,  # The bounding box, in the body's frame.
    box_half=VEC,
    low=VEC,  # The padded bounds that the pair list was made from.
    high=VEC,
    slack=REAL,  # How much farther it may move inside those bounds.
    travel=REAL,  # How far any of its points moves in a step.
    island=COUNTER,  # The last island that it was solved in.
    layout=COUNTER,  # The ordering that its column belongs to; 0 for none, or an outdated one.
    factor_expiry=COUNTER,  # The step from which the numbers in that column are outdated.
    number=INDEX,  # Its place in the whole state, of which this may be a zone.
    tries=INDEX,  # Newton steps in this solve.
    reach=INDEX,  # How many cards beyond it the patch that is being gathered goes on.
    layout_size=INDEX,
    layout_head=INDEX,  # The first body eliminated.
    later=INDEX,  # The bodies eliminated just after and just before it; GROUND ends the list.
    earlier=INDEX,
    rank=INDEX,
    slot=INDEX,  # Its place in its island.
    first_block=INDEX,  # Its column: the diagonal block, then one for each later neighbour.
    end_block=INDEX,
    first_rectangle=INDEX,
    end_rectangle=INDEX,
    first_link=INDEX,
    end_link=INDEX,
    present=FLAG,
    tethered=FLAG,  # It keeps a pair with the table, however high it is: for a grip.
    pushed=FLAG,
)

RECTANGLE = record_type(
    centre=VEC,
    axes=AXES,
    corners=("f8", (4, 3)),  # Anticlockwise from (-x, -y); edge k runs from corner k to the next.
    half=VEC,  # Of the core that the sphere sweeps; the third is zero.
    rounding=REAL,  # The radius of that sphere.
    radius=REAL,
    local_centre=VEC,
    local_axes=AXES,
    rooted=FLAG,
)

PAIR = record_type(
    wrench=VEC6,  # The impulse on `a`, about its centre.
    offset=VEC,  # From the centre of `b` to that of `a`.
    slack=REAL,  # How much farther they may move, one against the other, on this list of contacts.
    travel=REAL,
    stiffness=REAL,  # Of each of its contacts.
    hard_stiffness=REAL,
    hard_depth=REAL,
    friction=REAL,
    island=COUNTER,
    a=INDEX,
    b=INDEX,  # The lower number, so the table is always `b`.
    first_contact=INDEX,
    end_contact=INDEX,
    end_room=INDEX,
    loaded=FLAG,
    near=FLAG,
)

CONTACT = record_type(
    normal=VEC,  # Towards `a`.
    arm=VEC,  # From the centre of `a`.
    moment=VEC,  # The arm times the normal.
    gap=REAL,
    depth=REAL,  # At the end of the step.
    cap=REAL,  # The most that friction can give.
    shear_stiffness=REAL,
    inverse_trial=REAL,  # While it slips: one over the size of `trial`.
    secant=REAL,  # While it is open: the stiffness that Newton's method assumes for it. It gives no force.
    preload=VEC,  # Last step's friction, in this step's tangent plane.
    trial=VEC,  # What friction would be with no cap.
    estimate=VEC,  # Newton's own estimate of friction, as a fraction of the cap.
    shear=VEC,  # The forces of the last finished step.
    push=REAL,
    rectangle_a=INDEX,  # For a grip, its hand.
    rectangle_b=INDEX,
    feature="u1",
    corner_a="u1",
    corner_b="u1",
    regime="u1",
)

# A diagonal block's `side` is its body's part of the linear system: the right-hand side, then the solution.
SINGLE_BLOCK, DOUBLE_BLOCK = (
    record_type(CACHE_LINE, rows=(real, (6, WIDTH)), side=(real, (WIDTH,)), body=INDEX)
    for real in ("f4", "f8")
)

# One contact along a line search: its depth, and the square of its trial force, as polynomials.
PROBE = record_type(
    depth=REAL,
    depth_rate=REAL,
    stiffness=REAL,
    hard_stiffness=REAL,
    hard_depth=REAL,
    trial_squared=REAL,
    trial_rate=REAL,
    rate_squared=REAL,
    cap=REAL,
    give=REAL,
)

LINK = record_type(pair=INDEX, other=INDEX)

# `body` is a body's number, or GROUND while the hand holds nothing. `force` is its greatest in this frame.
HAND = record_type(point=VEC, target=VEC, velocity=VEC, stiffness=REAL, cap=REAL, force=REAL, body=COUNTER)

BOUNDS = record_type(low=VEC, high=VEC)

SCENE = record_type(
    CACHE_LINE,
    whole_step=REAL,
    step=REAL,  # Of what is being taken: a part of a whole step, or a stride of several.
    parts_left=COUNTER,
    stride=COUNTER,
    longest_stride=COUNTER,
    calm_steps=COUNTER,  # In a row, so far.
    passing_speed=REAL,  # The fastest that any two near bodies move, one against the other.
    least_reach=REAL,  # Widens every list of contacts, for a survey.
    bodies=COUNTER,  # How much of each array is in use.
    pairs=COUNTER,
    contacts=COUNTER,
    blocks=COUNTER,
    steps=COUNTER,  # Running totals. The first three also serve as serial numbers.
    islands=COUNTER,
    layouts=COUNTER,
    factors=COUNTER,
    unconverged=COUNTER,
)
TOTALS = ("steps", "islands", "layouts", "factors", "unconverged")
# The arrays that all the zones of a world have in common. The last two are for cards that bend.
SHARED = frozenset({"rectangles", "hands", "swept", "wakes", "point_loads", "tables"})
# Those that hold nothing from one step to the next.
WORKSPACE = frozenset({"probes", "rows", "factors"})


class State(NamedTuple):
    """Everything that the kernels read and write."""

    scene: Array  # One record.
    bodies: Array
    rectangles: Array
    room: Array  # One record.
    plates: Array  # Each body as the air meets it.
    pairs: Array
    links: Array  # Each body's pairs, body after body.
    contacts: Array
    blocks: Array
    scratch: Array  # One block.
    probes: Array
    hands: Array
    swept: Array  # By number, the bounds that each body has kept within since they were last cleared.
    wakes: Array  # By number, every zone's plates at the start of the window.
    sweep_order: Array  # Bodies by the low x of their bounds.
    members: Array  # The bodies of the island being solved.
    island_pairs: Array  # The pairs that touch it.
    degrees: Array
    graph: Array  # Who is coupled to whom in that island, one row of bits for each member.


def empty_state() -> State:
    """A table top with nothing on it."""
    state = State(
        allocate(SCENE, 1),
        allocate(BODY, 1),
        allocate(RECTANGLE, FIRST_OF_BODIES),
        allocate(ROOM, 1),
        allocate(PLATE, 1),
        allocate(PAIR, 128),
        allocate(LINK, 256),
        allocate(CONTACT, 1024),
        allocate(SINGLE_BLOCK, 256),
        allocate(SINGLE_BLOCK, 1),
        allocate(PROBE, 1024),
        hands=allocate(HAND, 0),
        swept=allocate(BOUNDS, 1),
        wakes=allocate(PLATE, 1),
        sweep_order=allocate(INDEX, 1),
        members=allocate(INDEX, 1),
        island_pairs=allocate(INDEX, 128),
        degrees=allocate(INDEX, 1),
        graph=allocate("u8", 1),
    )
    state.scene["bodies"] = 1
    return state


def copied(array: Array) -> Array:
    return allocate(array.dtype, len(array), array)


def sizes_for(bodies: int, pairs: int, contacts: int) -> dict[str, int]:
    """The lengths of arrays with room for so many, and to spare. Bending's pools grow by themselves."""
    pairs, contacts = 2 * pairs + 32, 2 * contacts + 1024
    return {
        **_sizes_for_bodies(bodies),
        **{"pairs": pairs, "island_pairs": pairs, "links": 2 * pairs},
        **{"contacts": contacts, "probes": contacts, "blocks": 2 * BLOCKS_PER_BODY * bodies},
        **{"rows": 2**16, "factors": 0},
    }


def _sizes_for_bodies(size: int) -> dict[str, int]:
    each = dict.fromkeys(("bodies", "plates", "sweep_order", "members", "degrees"), size)
    return each | {"graph": size * (size // 64 + 1)}


def with_room_for_body(state: State, rectangles_in_use: int) -> State:
    """The state, with room for one more body, and for so many rectangles in all."""
    if rectangles_in_use > len(state.rectangles):
        state = resized(state, rectangles=2 * rectangles_in_use)
    if BLOCKS_PER_BODY * state.scene["bodies"][0] > len(state.blocks):
        state = resized(state, blocks=len(state.blocks) * 3 // 2)
    if state.scene["bodies"][0] == len(state.bodies):
        size = max(32, len(state.bodies) * 3 // 2)
        state = resized(state, **_sizes_for_bodies(size))
    if state.scene["bodies"][0] >= len(state.swept):
        state = resized(state, swept=len(state.bodies), wakes=len(state.bodies))
    return state


def with_another_hand(state: State) -> State:
    return resized(state, hands=len(state.hands) + 1)


def in_double_precision(state: State) -> State:
    """The state, with its factors forgotten, and to be kept in double precision from now on."""
    state.bodies["layout"] = state.scene["blocks"] = 0
    return state._replace(blocks=allocate(DOUBLE_BLOCK, len(state.blocks)), scratch=allocate(DOUBLE_BLOCK, 1))


def grow(state: State, status: int) -> State:
    """The state, with more room in the array that a kernel found full."""
    if status == PAIRS_FULL:
        size = 2 * len(state.pairs)
        return resized(state, pairs=size, island_pairs=size, links=2 * size)
    if status == BLOCKS_FULL:
        return resized(state, blocks=2 * len(state.blocks))
    if status == ROWS_FULL:
        return resized(state, rows=2 * len(state._asdict()["rows"]))
    free_before = len(state.contacts) - state.scene["contacts"][0]
    _pack_contacts(state)
    in_use = int(state.scene["contacts"][0])
    if len(state.contacts) - in_use < max(in_use, 2 * free_before):
        return resized(state, contacts=2 * len(state.contacts), probes=2 * len(state.contacts))
    return state


def live_contacts(state: State, chosen: Array | slice = slice(None)) -> tuple[Array, Array]:
    """The index of every contact of the chosen pairs, and its pair's place among those."""
    pairs = state.pairs[: state.scene["pairs"][0]]
    first = pairs["first_contact"][chosen].astype(np.int64)
    counts = pairs["end_contact"][chosen] - first
    owners = np.repeat(np.arange(len(first)), counts)
    return np.arange(len(owners)) + (first - (np.cumsum(counts) - counts))[owners], owners


def _pack_contacts(state: State) -> None:
    """Close the holes left by pairs that outgrew their room or parted."""
    indices, _ = live_contacts(state)
    raw = as_bytes(state.contacts)
    raw[: len(indices)] = raw[indices]
    pairs = state.pairs[: state.scene["pairs"][0]]
    counts = pairs["end_contact"] - pairs["first_contact"]
    pairs["end_room"] = pairs["end_contact"] = np.cumsum(counts)
    pairs["first_contact"] = pairs["end_contact"] - counts
    state.scene["contacts"] = len(indices)


def resized(state: State, **sizes: int) -> State:
    old = {name: getattr(state, name) for name in sizes}
    return state._replace(
        **{name: allocate(old[name].dtype, size, old[name]) for name, size in sizes.items()}
    )
