"""The largest inputs that are accepted. Anything over them is refused at once, by name."""

MAX_SCENARIO_BYTES = 1_000_000
MAX_NESTING = 20
MAX_VALUES = 100_000
MAX_CARDS = 2_000
MAX_RECORD_BYTES = 50_000_000
MAX_SECONDS = 3_600.0
MAX_TRIALS = 10_000_000
MAX_HEADER_BYTES = 5_000_000  # Of a replay.
