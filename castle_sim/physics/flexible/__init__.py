"""The card solver for cards that bend. It shares its loop, contact law and Newton's method with `solver`."""
