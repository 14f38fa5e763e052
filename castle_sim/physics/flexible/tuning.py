"""What is assumed of paper, and every tuned value that bending adds, each with its unit and reason."""

POISSON = 0.3
# The only damping: stress lags behind strain by this long (Kelvin and Voigt's law). A Heki's slowest
# vibration, at about 60 Hz, then has 2% of critical damping.
RETARDATION = 1e-4  # s
# Past this root-mean-square slope, an arc of 90°, the polynomials would stretch a card and then fold it
# through itself. It bends no farther, and results say so.
MOST_SLOPE = 0.45
# The forces in a card's plane lag by a step. Those that stop a limp card at that slope would make it
# flutter, so from a little below it a step is taken in parts.
STEEP_SLOPE, STEEP_PARTS = 0.4, 4

# A card's polynomials have one degree for each such length of its size. One that is laid flat above the
# table spans between edges, and needs more: with degree 8 in place of 10 for its floors, an unturned tower
# of six storeys bears 50% too much.
DEGREE_LENGTH, SPAN_DEGREE_LENGTH = 15e-3, 11e-3  # m
SPAN_HEIGHT = 0.2  # of its radius: any lower, and it lies on the table or on a pile.
LEAST_DEGREE, MOST_DEGREE = 5, 10
FINEST_DEGREE = 12  # That a study of convergence may ask for.
# Along each side a card has this many more nodes than its degree, so that it bulges little between them.
EXTRA_NODES = 2

# A contact need only be far stiffer than the plate that it presses on, and Newton's method takes half as
# many steps with it as with a rigid card's. It stays within these shares of that, whose edge has fewer.
CONTACT_RATIO = 3000.0  # times the plate's stiffness over its radius squared: 10⁴ N/m for a Heki
LEAST_SHARE, MOST_SHARE = 0.01, 0.25
# A contact that is farther off than twice the step's travel, and this, gets no rows.
ROW_MARGIN = 40e-6  # m
# The closest point of a bent face is found by steps along its tangents, until one is this short.
CLOSE_ENOUGH = 50e-6  # m
MOST_PROJECTIONS = 5
# Edges nearer to parallel than this touch at their nodes. At a wider angle a node would only trip an edge
# that slides past it.
NODE_SINE = 0.1
# Edges nearer to parallel than this touch at their nodes alone, since where they cross jumps about.
CROSSING_SINE = 0.01
# Neighbouring stretches of an edge overlap by this share, so that a crossing at a node keeps its friction.
STRETCH_OVERLAP = 0.05

# The modes' residuals may be this many times the rigid ones, since the plate's stiffness resists them too.
MODE_LEEWAY = 5.0
