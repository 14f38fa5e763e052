"""The 3D viewer. Only `drawing`, `display` and `shell.window` touch OpenGL; the rest needs no window."""
