# Four Antei and a cap, shaken harder and harder until they fall: the place to start.
#
# Run it:            castle-sim shake tower.yaml
# Try one change:    castle-sim shake tower.yaml --set castle.storeys=6
# Choose the way:    castle-sim shake tower.yaml --direction 0      (by default, its weakest)
#
# Its cards sag, bow and buckle. For rigid ones, add --no-bending.
# Every key has a default, so delete any line that you don't need.
version: 1
seed: 0                   # another seed is another attempt at building the same castle
hand: steady              # how carefully it is built: perfect, steady or shaky

castle:
  storeys: 4              # each is an Antei: a floor card and two tents of two walls
  cap: karigoya           # on top: karigoya (a small floor and one tent), roof or none

# stock:
#   friction: 0.6         # card on card, if you know it; lower is more slippery

shake:
  motion: rising          # a sine that grows until the castle falls; or sine, tilt, quake
  frequency_hz: 2
