"""PyBullet and MuJoCo as the benchmarks run them. `chosen.py` has their settings, and the reasons."""
