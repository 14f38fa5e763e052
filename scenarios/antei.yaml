# One storey: two tents at right angles, between a floor and a ceiling.
# Kit: 2 large Yanegae and 4 Heki.
version: 1
castle:
  storeys: 1
  cap: roof
