"""Every tuned value of the card solver, with its unit and the failure that it prevents."""

STEP = 1e-3  # s

# A contact is a spring, along its normal and, until it slips, across it. It is in proportion to its bodies'
# mass, so that mass cancels, and too quick for the step to follow, so that it gives no energy back. At a
# third of this frequency a tower takes 10% too much. A step longer than STEP does not soften it.
CONTACT_FREQUENCY = 17.5  # radians in a step, for a body on one contact: 5·10⁵ N/m for a Heki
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

# While no point moves faster than this, several steps are taken as one, which is solved like any other. If
# a point then turns out to be faster, they are taken singly after all. So what is left of the error in time
# is a few micrometres.
CALM_SPEED = 5e-4  # m/s
LONGEST_STRIDE = 0.01  # s
WAIT_AFTER_STRIDE = 10  # calm steps, before another is tried
MAX_STRIDE_ITERATIONS = 6  # With more, single steps are quicker.
# A stride must not pass over a knock or a gust: what acts during it stays this near to a straight line.
SMOOTH_ACCELERATION = 0.01  # m/s²
TABLE_REACH = 1.0  # m, which turns the support's turning into an acceleration
SMOOTH_WIND = 0.005  # m/s

# Zones go on alone for this many steps. It is also the longest stride.
WINDOW = 10
FIRST_PARTING, PARTING_EVERY = 20, 100  # steps, since anything but a step changed the world
# Zones that meet take a window twice, so they part only if they are this far apart, and will stay so.
ZONE_GAP = 5e-3  # m
ZONE_LOOK_AHEAD = 0.1  # s
# In slower air, cards of different zones do not shelter each other, since every pair would have to be tried.
QUIET_AIR = 0.3  # m/s, as in a room with no draught
SMALLEST_ZONE = 16  # bodies. With fewer, Python's share of a window is the greater.
FEWEST_FOR_THREADS = 100  # bodies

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
# The factor of a larger patch has much fill. Patches that still disagree after so many steps are joined.
LARGEST_PATCH, TRIES_IN_PATCHES = 400, 12  # bodies, Newton steps
# Full steps find the contacts that bear as soon as shortened ones do, and cost less. But they may cycle.
FULL_STEPS = 8  # before the line search begins
# A contact that has just opened is expected to bear this share of its last load again. That changes Newton's
# direction and no force, and saves a fifth of the iterations.
KEPT_FROM_STEP, KEPT_FROM_ITERATION = 0.4, 0.1
# A body's last acceleration improves the first guess, unless it came from an impact.
STEADY_ACCELERATION = 15.0  # m/s², at most
SEARCH_TOLERANCE = 0.1  # of the starting slope
MAX_SEARCH_STEPS = 20
# An old factor describes old geometry, and would stiffen a slow rocking motion.
MAX_FACTOR_AGE = 32  # steps
# A hard contact's stiffness over the least inertia. The game's cards give 6e4. From about 5e5, as for cards
# of very unequal sizes, a single-precision factor loses the inertia in rounding, and Newton stalls.
MAX_SINGLE_CONDITION = 1.5e5

TABLE_THICKNESS = 2e-3  # m, where it has an edge, which is rounded to half of that.

# A tab lower than it is thick still needs edges with a direction.
SMALLEST_CORE = 1e-6  # m
