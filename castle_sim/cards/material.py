"""What a body is made of, as far as its shape does not say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Material:
    """Between two materials, the coefficient of friction is the geometric mean of their own."""

    friction: float  # Against itself.
    table_friction: float
    # N·m for each unit of width: against bending along the long side, which the grain follows, and across it.
    stiffness: tuple[float, float] = (13e-3, 6e-3)
