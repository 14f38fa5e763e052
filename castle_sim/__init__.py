"""A physics-based simulator of the card-building game Japanese Castle.

>>> result = castle_sim.shake(castle_sim.load("tower.yaml"))
>>> result.verdict, result.collapse.peak_g

The public names are listed once, in `__init__.pyi`, which type checkers read too. Each is imported on first
use, so that `castle-sim --help` does not wait for numba.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
