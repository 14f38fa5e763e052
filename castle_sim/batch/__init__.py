"""Many trials: running them in parallel, storing their rows, and what the rows mean."""
