"""A result as flat columns, for trials.csv and for data frames."""

from castle_sim.batch.storage.rows import Row

_FALLS = ("first_fall", "collapse")
_FALL_KEYS = ("time_s", "peak_g", "level", "hinge_level", "card", "card_name")
_COLUMNS = (
    *("seed", "event", "engine", "verdict", "cards", "levels", "levels_standing"),
    *(f"{fall}_{key}" for fall in _FALLS for key in _FALL_KEYS),
    *("peak_g", "max_drift_mm", "simulated_s", "wall_s"),
)
_EVENT_COLUMNS = {"carry": ("phase",), "pull": ("card", "direction_deg", "freed", "peak_force_n", "toppled")}
# These come last in trials.csv, so that a spreadsheet finds the released columns in their places.
LATER_COLUMNS = ("collapse_cause", "collapse_tilt_deg", "slid_at_g", "unconverged_steps", "bending")


def result_columns(event: str) -> tuple[str, ...]:
    return (*_COLUMNS, *_EVENT_COLUMNS.get(event, ()))


def flattened(row: Row) -> Row:
    falls = {f"{fall}_{key}": value for fall in _FALLS for key, value in (row[fall] or {}).items()}
    return {**row, **falls, "notes": " ".join(row["notes"])}
