"""A physics-based simulator of the card-building game Japanese Castle."""

__version__ = "0.1.0"
