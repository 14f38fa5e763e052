# The goal of Issyo: seven Antei and a cap.
# Kit: 7 large Yanegae, 1 small Yanegae and 30 Heki.
version: 1
castle:
  storeys: 7
  cap: karigoya
