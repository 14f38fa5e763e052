"""Plans and built castles, as plain immutable data that knows no engine."""
