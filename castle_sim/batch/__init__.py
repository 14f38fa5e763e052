"""Many trials: running them in parallel, storing their rows, and what the rows mean.

>>> summary = run_batch("siote.yaml", "study", trials=100, vary={"stock.friction": [0.4, 0.6]})
>>> summary.designs[0].collapse_g.median, summary.comparisons[0].statement
"""

import importlib
from typing import Any

# Imported on first use, so that a worker does not load the statistics.
_HOMES = {"run_batch": "run", "read_batch": "summary", "Summary": "summary", "Interrupted": "run"}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
