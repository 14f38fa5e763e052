"""The 3D viewer. Only `drawing`, `display` and `window` touch OpenGL; the rest runs without a window."""
