"""The hand, which places the parts of a plan one by one on the settled cards."""
