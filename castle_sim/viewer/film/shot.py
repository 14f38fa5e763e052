"""How a picture or a film is to be taken."""

from dataclasses import dataclass

from castle_sim.cards.exaggeration import require_exaggeration
from castle_sim.errors import InputError
from castle_sim.units import DEG
from castle_sim.viewer.scene.camera import Camera

SIDES = (64, 4096)  # Pixels.


@dataclass(frozen=True)
class Shot:
    """How to film. Times are those of the run; what is None suits the kind of file."""

    size: tuple[int, int] | None = None
    fps: float | None = None
    speed: float = 1.0
    start: float | None = None  # For a still, its moment.
    end: float | None = None
    yaw_deg: float = Camera.yaw / DEG
    pitch_deg: float | None = None
    zoom: float = 1.0
    orbit_deg: float | None = None  # How far the camera travels round during a film.
    follow: bool = False
    labels: bool = True
    exaggerate: float = 1.0  # Bends are drawn this many times as large; with 0, cards are flat.
    numbers: bool = False  # Whether each card that shows bears its id.

    def __post_init__(self) -> None:
        require_exaggeration(self.exaggerate)
        ranges = {"fps": (1, 120), "speed": (0.01, 100), "pitch_deg": (1, 89), "zoom": (0.1, 20)}
        ranges |= {
            "start": (0, 10_000),
            "end": (0, 10_000),
            "yaw_deg": (-3600, 3600),
            "orbit_deg": (-3600, 3600),
        }
        for name, (low, high) in ranges.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(
                    f"{name.removesuffix('_deg')} is {value:g}; it must be from {low:g} to {high:g}."
                )
        if self.size is not None and not all(SIDES[0] <= side <= SIDES[1] for side in self.size):
            size = "x".join(map(str, self.size))
            raise InputError(f"size is {size}; each side must be from {SIDES[0]} to {SIDES[1]} pixels.")
