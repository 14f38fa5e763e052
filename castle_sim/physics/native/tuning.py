"""Every tuned value of the card solver, with its unit and the failure that it prevents."""

STEP = 1e-3  # s

# A contact is a spring, along its normal and, until it slips, across it. Its stiffness follows the weight
# and size of its bodies, so that neither changes the result. Ten times softer, a tower takes 13% too much.
SINK = 6e-7  # of a body's radius, under its whole weight on one contact: 0.03 µm for a Heki
# Without a second, stiffer spring a fast impact sinks through the first.
HARD_DEPTH = 1 / 6  # of the thickness
HARD_STIFFNESS = 4.0  # times the first

# Contacts must be known before they close: this much of the last step's travel, and a floor for gravity.
MARGIN_FACTOR = 1.3
MARGIN_FLOOR = 20e-6  # m
# A struck card may outrun its margin, and would pass through a card that is not in its list.
MARGIN_OVERRUN = 50e-6  # m
MAX_RETRIES = 3

# Contacts are linear in the motion. When spinning cards pass each other at over 4 m/s, what that leaves
# out in a millisecond is as much as their thickness, and they cross. So such steps are taken in parts.
MAX_PASSING = 2e-3  # m, in one part
MAX_PARTS = 8
LOOK_AHEAD = 3.0  # steps: bodies that could meet this soon count as near.

# Lists reach farther than the margin, so that they last for several steps.
PAIR_SKIN = 0.1e-3  # m
PAIR_SKIN_STEPS = 4.0
PAIR_SKIN_MAX = 0.5e-3  # m
BODY_SKIN = 1e-3  # m
BODY_SKIN_STEPS = 6.0

# A vertex this nearly clear of a card's plane may skim over its edge, instead of tripping on it.
SKIM_TOLERANCE = 10e-6  # m
# Edges nearer to parallel have no well-defined closest points; their vertices make the contact.
PARALLEL_SINE_SQUARED = 1e-6

# At 1% a sliding card falls short by 1%. The last digit costs little, since Newton converges fast.
RESIDUAL = 0.001  # of each body's weight
MAX_ITERATIONS = 60  # for any one body
SEARCH_TOLERANCE = 0.1  # of the starting slope
MAX_SEARCH_STEPS = 20
# An old factor describes old geometry, and would stiffen a slow rocking motion.
MAX_FACTOR_AGE = 32  # steps
# A hard contact's stiffness over the least inertia. Playing cards give 2e4. From about 5e5, as for tissue
# paper, a single-precision factor loses the inertia in rounding, and Newton stalls.
MAX_SINGLE_CONDITION = 1.5e5

# A tab lower than it is thick still needs edges with a direction.
SMALLEST_CORE = 1e-6  # m
