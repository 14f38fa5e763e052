"""Drawing with OpenGL 3.3. Import these modules only after `viewer.display` has chosen a platform."""
