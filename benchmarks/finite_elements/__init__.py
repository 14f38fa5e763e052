"""An independent check of the bending solver by finite elements. It shares only the geometry with it."""
