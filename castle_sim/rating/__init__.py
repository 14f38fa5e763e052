"""What a castle will bear on a real table, over attempts at it and over what is not known of its cards."""
