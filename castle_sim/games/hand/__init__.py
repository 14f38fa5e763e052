"""A person's hand in the running physics: it lowers a part, slides a card out, or carries a castle."""
