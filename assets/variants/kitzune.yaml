# Slide Heki out of a heap without toppling the Karigoya that stand on it.
version: 2
name: Kitzune
mechanism: pulling
players: {fewest: 1, most: 4}
karigoya: 6
end: heap_gone
scoring: taken
collapse: penalty
penalty: 4  # For each Heki of a toppled Karigoya.
house_rules: {heap_mm: [600, 450]}  # Room for the Karigoya to stand apart.
