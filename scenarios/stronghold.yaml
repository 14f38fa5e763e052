# A bid for Namatsu: a castle of three levels that `design` found to be strong, with rigid cards.
# Kit: 1 large Yanegae, 4 small Yanegae, 4 Gamen, 33 Heki.
#
# A pinwheel of wide tents is its base, and its spare cards lie on the upper floors as ballast.
# The positions suit the default stock.
version: 1
castle:
  parts:
    - floor: {card: small_yanegae, at_mm: [-83.82, 2.64], turn_deg: 114}
    - floor: {card: small_yanegae, at_mm: [-2.64, -83.82], turn_deg: 204}
    - floor: {card: small_yanegae, at_mm: [83.82, -2.64], turn_deg: 294}
    - floor: {card: small_yanegae, at_mm: [2.64, 83.82], turn_deg: 24}
    - tent: {at_mm: [-83.82, 2.64], turn_deg: 114, lean_deg: 28}
    - tent: {at_mm: [-2.64, -83.82], turn_deg: 24, lean_deg: 28}
    - tent: {at_mm: [83.82, -2.64], turn_deg: 114, lean_deg: 28}
    - tent: {at_mm: [2.64, 83.82], turn_deg: 24, lean_deg: 28}
    - floor: {card: gamen, at_mm: [-20.34, 45.68], turn_deg: 24}
    - floor: {card: gamen, at_mm: [20.34, -45.68], turn_deg: 204}
    - tent: {card: gamen, at_mm: [-28.52, -12.15], turn_deg: 24, lean_deg: 18}
    - tent: {at_mm: [28.52, 12.15], turn_deg: 114, lean_deg: 18}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {card: heki, turn_deg: 204}
    - floor: {turn_deg: 204}
    - tent: {at_mm: [1.85, 36.4], turn_deg: 24, lean_deg: 27}
    - tent: {at_mm: [-1.85, -36.4], turn_deg: 24, lean_deg: 27}
    - floor: {card: heki, turn_deg: 114}
    - floor: {card: heki, turn_deg: 114}
    - floor: {card: heki, turn_deg: 114}
    - floor: {card: heki, turn_deg: 114}
