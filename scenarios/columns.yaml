# The classroom tower: index cards folded into corners, four to a storey, under flat ones.
version: 1
castle:
  parts:
    - colonnade: {storeys: 5, card: corner, floor: index}
