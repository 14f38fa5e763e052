"""What an event tries a castle with: an acceleration, a wind or a weight."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    key: str  # In a fall. It is also the name of a curve's axis.
    peak_key: str  # In a result: the most that the run met.
    suffix: str  # Of the summary's keys, after `collapse_` and `damage_`.
    noun: str
    unit: str
    decimals: int
    axis_label: str
    ordeal: str  # What a trial goes through.

    def number(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}z.{self.decimals}f}"

    def amount(self, value: float, sign: str = "") -> str:
        return f"{self.number(value, sign)} {self.unit}"


ACCELERATION = Measure("peak_g", "peak_g", "g", "acceleration", "g", 3, "Peak acceleration (g)", "shake")
WIND = Measure("speed_m_s", "peak_speed_m_s", "speed_m_s", "wind speed", "m/s", 2, "Wind speed (m/s)", "wind")
# Written out, since in this program g is an acceleration.
LOAD = Measure("load_grams", "peak_load_grams", "load_grams", "load", "grams", 1, "Load (grams)", "loading")
MEASURES = {measure.key: measure for measure in (ACCELERATION, WIND, LOAD)}


def measure_of(event: str) -> Measure:
    return {"blow": WIND, "load": LOAD}.get(event, ACCELERATION)
