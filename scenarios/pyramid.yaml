# The classic house of cards: five levels of poker cards, 40 in all, on felt.
#
# Only friction keeps its feet from spreading. It needs about 0.3 with the table, so glass will hardly do.
version: 1
stock:
  surface: felt
castle:
  parts:
    - pyramid: {levels: 5, card: poker}
