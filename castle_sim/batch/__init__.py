"""Many trials: running them in parallel, storing their rows, and what the rows mean.

>>> summary = run_batch("siote.yaml", "study", trials=100, vary={"stock.friction": [0.4, 0.6]})
>>> summary.designs[0].collapse_g.median, summary.comparisons[0].statement
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
