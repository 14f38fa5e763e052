# The goal of Siote: four Antei and a cap.
# Kit: 4 large Yanegae, 1 small Yanegae and 18 Heki.
version: 1
castle:
  storeys: 4
  cap: karigoya
