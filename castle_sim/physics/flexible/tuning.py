"""What is assumed of paper, and every tuned value that bending adds, each with its unit and reason."""

POISSON = 0.3
# Its damping: stress lags behind strain by this long (Kelvin and Voigt's law). A Heki's slowest
# vibration, at about 60 Hz, then has 2% of critical damping.
RETARDATION = 1e-4  # s
# Past this root-mean-square slope, an arc of 90°, the polynomials would stretch a card and then fold it
# through itself. It bends no farther, and counts as crushed.
MOST_SLOPE = 0.45
# The forces in a card's plane lag by a step. Those that stop a limp card at that slope would make it
# flutter, so from a little below it a step is taken in parts.
STEEP_SLOPE, STEEP_PARTS = 0.4, 4

# A card's polynomials have one degree for each such length of its size. With degree 8 in place of 10 for its
# floors, an unturned tower of six storeys bears 50% too much.
DEGREE_LENGTH = 11e-3  # m
LEAST_DEGREE, MOST_DEGREE = 5, 10
FINEST_DEGREE = 12  # That a study of convergence may ask for.
PANEL_DEGREE = 7  # The most that a panel's terms have.
# Nodes are at most this far apart, so that a loaded floor bulges by about 0.05 mm between them. Limper paper
# has them closer: so many to the length over which it droops under its own weight.
NODE_SPACING, NODES_IN_DROOP = 18e-3, 8  # m
LEAST_NODES, MOST_NODES_ALONG, FINEST_NODES = 5, 11, 13  # Along a side. The last is for studies.

# A card of two shapes that is this level and this flat meets the table at its corners and middles alone.
LYING_COSINE, LYING_BEND = 0.999, 0.2  # The second is in thicknesses. With more, it could dip between them.

# A contact need only be far stiffer than the plate that it presses on, and Newton's method takes half as
# many steps with it as with a rigid card's. It stays within these shares of that, whose edge has fewer.
CONTACT_RATIO = 3000.0  # times the plate's stiffness over its radius squared: 10⁴ N/m for a Heki
LEAST_SHARE, MOST_SHARE = 0.01, 0.25
# A contact that is farther off than so many times the step's travel, and this, gets no rows.
ROW_FACTOR, ROW_MARGIN = 1.6, 40e-6  # m
# The closest point of a bent face is found by steps along its tangents, until one is this short. What is
# left of the face's curve is under a micrometre.
CLOSE_ENOUGH = 0.3e-3  # m
MOST_PROJECTIONS = 5
# Edges nearer to parallel than this touch at their nodes. At a wider angle a node would only trip an edge
# that slides past it.
NODE_SINE = 0.1
# Edges nearer to parallel than this touch at their nodes alone, since where they cross jumps about.
CROSSING_SINE = 0.01
# A contact that lags behind such a crossing stays where the edges are at most this far to each other's side.
MOST_CROSSING_LAG = 0.3  # of their thickness
# Neighbouring stretches of an edge overlap by this share, so that a crossing at a node keeps its friction.
STRETCH_OVERLAP = 0.05

# What a step leaves out of balance is taken up by the next, so it may be this many times a rigid card's. With
# ten times as much, a slippery tent flutters and falls.
RESIDUAL_LEEWAY = 2.0
# It may also be these shares of the card's change of momentum, and of the friction that it could call on in a
# whole step. If a stride loosened the second, a heap would never stop trembling.
MOMENTUM_SHARE, FRICTION_SHARE = 0.04, 0.01
# The modes' residuals may be so many times that again, since the plate's stiffness resists them too.
MODE_LEEWAY = 3.0
# Paper gives way, so a push dies out within a few cards. A patch reaches one card beyond a body that needs
# work, and so many more for each millisecond of the step and for each Newton step that the body has had.
# In the longest strides it is the whole island, or what is left at its rim keeps a tall tower trembling.
REACH_IN_STEP, REACH_IN_TRY = 0.7, 0.3
FIRST_SHIFT = 5e-7  # Of the Hessian's diagonal: a few roundings in single precision.
MAX_STRIDE_ITERATIONS = 30  # With more, shorter steps are quicker.
# The contacts of more pairs than this do not stay in the nearest caches, so they are fetched so many ahead.
PAIRS_IN_CACHE, FETCH_AHEAD = 1000, 8

# A card may end a step this far from where its last acceleration would have taken it. Both errors are for a
# whole step of 1 ms, and fall as the cube of a shorter one, so that it shortens every stride alike.
# With ten times as much, a rocking tower lands too softly, and topples a fifteenth later.
STEP_ERROR = 30e-6  # m
REJECTED_ERROR = 4.0  # times that: the step is taken again, shorter.
# A card that is already falling may err by more: twice as much at this speed, and up to so many times.
TUMBLING_SPEED, MOST_LEEWAY = 0.25, 10.0  # m/s
# Steps lengthen only over this time. If they followed the phase of a vibration, they would pump it.
GROWTH_TIME = 0.015  # s
# Friction lags by a step, and a sway of 4 Hz is 0.8% too slow in strides of 5 ms. So longer ones are only
# for cards that are all but still, with this error in 10 ms.
LONGEST_LIVELY_STRIDE = 5  # whole steps
CALM_ERROR = 2e-6  # m
# The table's acceleration may change this much in a stride, at its recent greatest rate. A quick shake stirs
# quick sways: in strides of 5 ms, four storeys of parallel tents took a third too much at 4 Hz.
MOST_JOLT, JERK_MEMORY = 0.09, 0.1  # m/s², s
# As for rigid cards, but a card's travel here includes all its bending, and overstates what passes.
MAX_PASSING = 3e-3  # m, in one step
# A stride takes the mean of what acts during it, so that may stray this many times as far as in a calm one.
SMOOTH_LEEWAY = 50.0
# A vibration that turns through less than the first angle in a step is followed. One that turns through
# more than the second only follows its load.
FOLLOWED, OUTRUN = 0.5, 1.2  # radians

# A card's shapes may neglect these shares of its strain energy and of its energy of motion. With ten times
# the first, a tall tower carries a fifth too much.
NEGLECTED_STRAIN, NEGLECTED_MOTION = 2e-4, 5e-4
# Also what would lift it by so much. With four times that, a grid bears a seventh too little.
NEGLECTED_LIFT = 0.7e-6  # m
# And this share of the energy of what has changed since the last review. A buffeted card needs less care.
NEGLECTED_CHANGE = 0.05
# Forces in its plane may buckle a card from the least deflection. So nothing is too small to matter once they
# sum to this share of its mass times its radius times its slowest frequency squared: for a Heki, an eighth of
# Euler's load at each end.
BUCKLING_SHARE = 0.02
REVIEW_EVERY = 0.03  # s
# A card needs none until it has moved so far since the last, or its load has changed by this share.
STIRRED, NEW_LOAD = 1e-6, 0.05  # m
# A card starts with so many of its slowest vibrations, so that it has sagged before friction holds it.
# One that lies on the table needs only two.
FIRST_SHAPES, FEWEST_SHAPES = 10, 2
# It goes back to two once its whole energy is under this share of what may be neglected.
IDLE_SHARE = 0.3
MOST_SHAPES = 26
# A card's shapes suit the loads of so many renewals. If old ones faded, it would keep losing shapes that it
# needs, and a tall tower would carry a fifth too much.
REMEMBERED = 24
# A shape is needed if the loads call on it by this share of what may be neglected. The bend's own inertia
# and the slowest vibration count for a little less, so that they take spare room and ask for none.
NEEDED, OWN_INERTIA, SPARE = 0.7, 0.4, 0.2
# New shapes take up their loads over this time. All at once, they would set a castle swinging.
EASING = 0.04  # s
