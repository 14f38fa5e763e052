"""Which physics this is, so that results from two of them are never mixed."""

# Raise this with any change that alters the results of a scenario: to a solver, the builder, the rules of
# a verdict, or the default of a key. Revision 1 is that of everything stored with no revision.
PHYSICS_REVISION = 8
