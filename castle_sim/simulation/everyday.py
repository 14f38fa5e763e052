"""Wind speeds and weights, told beside things that everyone knows."""

import math

from castle_sim.errors import counted

# In m/s. The breath and the sneeze are the fastest that Tang and others (2013) saw; the last three are the
# middles of Beaufort forces 4, 6 and 8.
SPEEDS = {
    "the air in a quiet room": 0.3,
    "a breath": 1.4,
    "a small desk fan": 1.5,
    "a sneeze": 4.5,
    "a moderate breeze": 6.7,
    "a strong breeze": 12.3,
    "a gale": 18.9,
}
COINS = {"one-yen coin": 1.0, "US quarter": 5.67, "one-euro coin": 7.5}  # In grams, as their mints give them.
THINGS = {"a deck of cards": 94.0, "a phone": 180.0, "a can of drink": 350.0, "a litre of water": 1000.0}
ALIKE = 1.1  # Within this factor, one is "about" the other.


def beside_speeds(speed: float) -> str:
    """Such as "between a small desk fan (1.5 m/s) and a sneeze (4.5 m/s)"."""
    return _beside(speed, SPEEDS, "m/s")


def beside_weights(grams: float) -> str:
    """Such as "19 one-euro coins; between a deck of cards (94 grams) and a phone (180 grams)"."""
    counts = [counted(int(grams / each), name) for name, each in COINS.items() if grams >= each]
    if not counts:
        return "less than a one-yen coin (1 gram)"
    coins = " or ".join(counts[-2:])
    return coins if grams * ALIKE < min(THINGS.values()) else f"{coins}; {_beside(grams, THINGS, 'grams')}"


def _beside(amount: float, known: dict[str, float], unit: str) -> str:
    named = {value: f"{name} ({value:,g} {unit})" for name, value in known.items()}
    nearest = min(named, key=lambda value: abs(value - amount))
    if math.isclose(amount, nearest, rel_tol=1 - 1 / ALIKE):
        return f"about {named[nearest]}"
    below, above = [value for value in named if value < amount], [value for value in named if value > amount]
    if below and above:
        return f"between {named[max(below)]} and {named[min(above)]}"
    return f"more than {named[nearest]}" if below else f"less than {named[nearest]}"
