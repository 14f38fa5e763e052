# A bid for Yakata: sixteen Antei and a cap, 1.4 m high.
#
# The taller spire of yakata.yaml stands only if its cards are rigid.
version: 1
castle:
  storeys: 16
  cap: karigoya
