"""What a weight is made of. It is a square brass plate, in the proportions of a coin."""

from castle_sim.units import GRAM

LIGHTEST, HEAVIEST = 0.1 * GRAM, 2_000 * GRAM
DENSITY = 8_500.0  # kg/m³
MODULUS, POISSON = 100e9, 0.34  # Pa. A coin is then thousands of times as stiff as a card.
SIDE_OVER_THICKNESS = 10.0


def plate(mass: float) -> tuple[float, float, float]:
    """The side, thickness and bending stiffness of a weight: 21 mm by 2.1 mm for a coin of 7.5 g."""
    side = (SIDE_OVER_THICKNESS * mass / DENSITY) ** (1 / 3)
    thickness = side / SIDE_OVER_THICKNESS
    return side, thickness, MODULUS * thickness**3 / (12 * (1 - POISSON**2))
