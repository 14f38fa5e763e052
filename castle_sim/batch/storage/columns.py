"""A result as flat columns, for trials.csv and for data frames."""

from castle_sim.batch.storage.rows import Row

_FALLS = ("first_fall", "collapse")
_FALL_KEYS = ("time_s", "peak_g", "level", "hinge_level", "card", "card_name")
_COLUMNS = (
    *("seed", "event", "engine", "verdict", "cards", "levels", "levels_standing"),
    *(f"{fall}_{key}" for fall in _FALLS for key in _FALL_KEYS),
    *("peak_g", "max_drift_mm", "simulated_s", "wall_s"),
)
_EVENT_COLUMNS = {
    "carry": ("phase",),
    "pull": ("card", "direction_deg", "freed", "peak_force_n", "toppled"),
    "blow": ("first_fall_speed_m_s", "collapse_speed_m_s", "peak_speed_m_s", "wind"),
    "load": (
        *("first_fall_load_grams", "collapse_load_grams", "peak_load_grams"),
        *("buckled_at_grams", "creased_at_grams"),
    ),
}
# These come last in trials.csv, so that a spreadsheet finds the released columns in their places.
LATER_COLUMNS = ("collapse_cause", "collapse_tilt_deg", "slid_at_g", "unconverged_steps", "bending", "air")
# What an event measures. A run with no verdict on it has only zeros, or a part, which would drag a mean down.
_MEASURED = (
    *(
        f"{fall}_{key}"
        for fall in _FALLS
        for key in ("time_s", "peak_g", "tilt_deg", "speed_m_s", "load_grams")
    ),
    *("peak_g", "peak_speed_m_s", "peak_load_grams", "peak_force_n", "max_drift_mm", "freed"),
)


def result_columns(event: str) -> tuple[str, ...]:
    return (*_COLUMNS, *_EVENT_COLUMNS.get(event, ()))


def flattened(row: Row) -> Row:
    falls = {f"{fall}_{key}": value for fall in _FALLS for key, value in (row[fall] or {}).items()}
    drawn = {drawn_column(key): value for key, value in drawn_values(row).items()}
    unmeasured = dict.fromkeys(_MEASURED) if row["verdict"] in ("unbuildable", "diverged") else {}
    return {**row, **falls, **unmeasured, **drawn, "notes": " ".join(row["notes"])}


def drawn_values(row: Row) -> dict[str, float]:
    """The stock that a trial drew, if it did, as single numbers."""
    values = dict(row.get("drawn_stock", {}))
    if "stiffness_mnm" in values:
        values["stiffness_along_mnm"], values["stiffness_across_mnm"] = values.pop("stiffness_mnm")
    return values


def drawn_column(key: str) -> str:
    return f"drawn_{key}"
