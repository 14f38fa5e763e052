"""Many trials: running them in parallel, storing their rows, and what the rows mean.

>>> summary = run_batch("siote.yaml", "study", trials=100, vary={"stock.friction": [0.4, 0.6]})
>>> summary.designs[0].collapse_g.median, summary.comparisons[0].statement
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from castle_sim.batch.evaluation import Evaluation, EvaluationError, evaluate
    from castle_sim.batch.run import Interrupted, report_batch, run_batch
    from castle_sim.batch.summary import BatchSummary, read_batch

__all__ = [
    "BatchSummary",
    "Evaluation",
    "EvaluationError",
    "Interrupted",
    "evaluate",
    "read_batch",
    "report_batch",
    "run_batch",
]

# Imported on first use, so that a worker does not load the statistics.
_HOMES = {
    **dict.fromkeys(("Evaluation", "EvaluationError", "evaluate"), "evaluation"),
    **dict.fromkeys(("Interrupted", "report_batch", "run_batch"), "run"),
    **dict.fromkeys(("BatchSummary", "read_batch"), "summary"),
}

if not TYPE_CHECKING:  # So that a type checker refuses a mistyped name.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
