# The classic house of cards: five levels of poker cards, 40 in all, on felt.
#
# Only friction keeps its feet from spreading. It needs 0.29 with the table, which glass has only just.
version: 1
stock:
  surface: felt
castle:
  parts:
    - pyramid: {levels: 5, card: poker}
