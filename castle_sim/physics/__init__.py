"""The engines, behind one `World` protocol, and the statics."""
