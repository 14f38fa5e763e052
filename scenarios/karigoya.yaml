# The smallest castle: one tent on a small Yanegae.
# Kit: 1 small Yanegae and 2 Heki.
version: 1
castle:
  storeys: 0
  cap: karigoya
