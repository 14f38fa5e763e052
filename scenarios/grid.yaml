# Two storeys of three by three pinwheel cells, in 90 poker cards on their long edges.
#
# Its walls are all but upright, so it stands on any of the named surfaces.
version: 1
castle:
  parts:
    - grid: {cells: [3, 3], storeys: 2, card: poker}
