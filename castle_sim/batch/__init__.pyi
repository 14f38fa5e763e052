# Each is imported on first use, so that a worker does not load the statistics.
# ruff: noqa: I001

from .evaluation import Evaluation as Evaluation, EvaluationError as EvaluationError, evaluate as evaluate
from .run import (
    Interrupted as Interrupted,
    read_batch as read_batch,
    report_batch as report_batch,
    run_batch as run_batch,
)
from .stats.findings import BatchSummary as BatchSummary
