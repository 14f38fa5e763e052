"""What a body is made of, as far as its shape does not say."""

from dataclasses import dataclass

from castle_sim.units import MILLINEWTON_METRE

# An assumption, after the creases in Mylar of Lechenault, Thiria and Adda-Bedia (2014).
CREASE_THICKNESSES = 200


@dataclass(frozen=True)
class Material:
    """Between two materials, the coefficient of friction is the geometric mean of their own."""

    friction: float  # Against itself.
    table_friction: float
    # N·m for each unit of width: against bending along the long side, which the grain follows, and across it.
    # The default stock's to the last bit, so that the two share a card's tables.
    stiffness: tuple[float, float] = (13 * MILLINEWTON_METRE, 6 * MILLINEWTON_METRE)
    crease_length: float | None = None  # The length of card that bends as easily as one of its folds.

    def crease_length_for(self, thickness: float) -> float:
        return self.crease_length or CREASE_THICKNESSES * thickness
