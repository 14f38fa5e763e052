"""The game's variants: their rules as data, a referee, scoring, bots, and the tables that they play on."""
