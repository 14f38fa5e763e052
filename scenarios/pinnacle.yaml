# The tallest castle from one box that `design` found to bear a steady 0.05 g: 10 levels, 861 mm high.
# Kit: 3 large Yanegae, 4 small Yanegae, 12 Gamen, 32 Heki.
#
# Each storey is two narrow tents, mostly across those below, and two Heki buttress the lowest.
# The positions suit the default stock.
version: 1
castle:
  parts:
    - tent: {at_mm: [0, 35], turn_deg: 76, lean_deg: 10}
    - tent: {at_mm: [0, -35], turn_deg: 76, lean_deg: 10}
    - floor: {turn_deg: 270}
    - tent: {card: gamen, at_mm: [-21, 1], lean_deg: 10}
    - tent: {card: gamen, at_mm: [21, -1], lean_deg: 10}
    - floor: {card: heki, at_mm: [0, -34], turn_deg: 180}
    - floor: {card: heki, at_mm: [0, 34]}
    - tent: {at_mm: [0, -25], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 25], turn_deg: 90, lean_deg: 10}
    - floor: {turn_deg: 270}
    - tent: {card: gamen, at_mm: [-21, -11], lean_deg: 10}
    - tent: {card: gamen, at_mm: [21, 11], lean_deg: 10}
    - floor: {}
    - tent: {card: gamen, at_mm: [11.5, -22], turn_deg: 90, lean_deg: 10}
    - tent: {card: gamen, at_mm: [-11.5, 22], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-34, -16], turn_deg: 270}
    - floor: {card: small_yanegae, at_mm: [34, 16], turn_deg: 90}
    - tent: {at_mm: [28.5, -0.5], lean_deg: 11}
    - tent: {at_mm: [-28.5, 0.5], lean_deg: 11}
    - floor: {card: small_yanegae, turn_deg: 90}
    - tent: {at_mm: [0, -19.5], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 14.1], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, turn_deg: 180}
    - tent: {at_mm: [19.5, 0], lean_deg: 10}
    - tent: {at_mm: [-14.1, 0], lean_deg: 10}
    - floor: {card: heki, turn_deg: 136}
    - tent: {at_mm: [-16.19, 15.63], turn_deg: 136, lean_deg: 10}
    - tent: {at_mm: [16.19, -15.63], turn_deg: 136, lean_deg: 10}
    - floor: {card: heki, turn_deg: 226}
    - tent: {at_mm: [-2.88, 2.78], turn_deg: 33, lean_deg: 26}
    - card: {position_mm: [-52.08, -33.07, 39.61], rotation_deg: [0, 64, 218], hand_errors: true}
    - card: {position_mm: [52.08, 33.07, 39.61], rotation_deg: [0, 64, 38], hand_errors: true}
