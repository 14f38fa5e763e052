# The goal of Nanatsu: six Antei and a cap.
# Kit: 6 large Yanegae, 1 small Yanegae and 26 Heki.
version: 1
castle:
  storeys: 6
  cap: karigoya
