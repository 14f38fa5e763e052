"""The game's variants: their rules as data, a referee, scoring, bots, and the sites that they play on."""
