"""The stepping loop, the collapse detector, the events and their results."""
