# A bid for Yakata: sixteen Antei and a cap, 1.4 m high.
#
# yakata.yaml goes higher, with narrower tents.
version: 1
castle:
  storeys: 16
  cap: karigoya
