"""What the rows mean: estimates, fragility curves and comparisons."""
