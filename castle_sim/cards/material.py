"""What a body is made of, as far as its shape does not say."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Material:
    """Between two materials, the coefficient of friction is the geometric mean of their own."""

    friction: float  # Against itself.
    table_friction: float
