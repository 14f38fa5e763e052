# A bid for Namatsu: a castle of three levels that `design` found to be strong.
# Kit: 4 large Yanegae, 2 small Yanegae, 3 Gamen, 23 Heki.
#
# A pinwheel of wide tents is its base, and its upper floors are stacks of cards.
# The positions suit the default stock.
version: 1
castle:
  parts:
    - floor: {at_mm: [78.5, 35]}
    - floor: {at_mm: [-35, 78.5], turn_deg: 90}
    - floor: {at_mm: [-78.5, -35], turn_deg: 180}
    - floor: {at_mm: [35, -78.5], turn_deg: 270}
    - tent: {at_mm: [20.5, -59], turn_deg: 90, lean_deg: 25}
    - tent: {at_mm: [59, 20.5], lean_deg: 25}
    - tent: {at_mm: [-20.5, 59], turn_deg: 90, lean_deg: 25}
    - tent: {at_mm: [-59, -20.5], lean_deg: 25}
    - floor: {card: gamen, at_mm: [-20.5, -41.5]}
    - floor: {card: heki, at_mm: [-20.5, -41.5]}
    - floor: {card: heki, at_mm: [-20.5, -41.5]}
    - floor: {card: heki, at_mm: [-20.5, -41.5]}
    - floor: {card: small_yanegae, at_mm: [-20.5, -41.5]}
    - floor: {card: gamen, at_mm: [20.5, 41.5], turn_deg: 180}
    - floor: {card: heki, at_mm: [20.5, 41.5], turn_deg: 180}
    - floor: {card: heki, at_mm: [20.5, 41.5], turn_deg: 180}
    - floor: {card: heki, at_mm: [20.5, 41.5], turn_deg: 180}
    - floor: {card: small_yanegae, at_mm: [20.5, 41.5], turn_deg: 180}
    - tent: {at_mm: [-20.5, -41.5], lean_deg: 28}
    - tent: {at_mm: [20.5, 41.5], lean_deg: 28}
    - floor: {card: heki, turn_deg: 90}
    - floor: {card: heki, turn_deg: 90}
    - floor: {card: heki, turn_deg: 90}
    - floor: {card: gamen, turn_deg: 90}
    - tent: {turn_deg: 90, lean_deg: 35}
