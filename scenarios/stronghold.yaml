# A bid for Namatsu: the strongest castle of three levels that `design` found, with rigid cards.
# Kit: 2 large Yanegae, 4 small Yanegae, 4 Gamen, 32 Heki.
#
# Two pinwheels of wide tents carry the spare cards as ballast, under one bare tent.
# That tent is delicate: see docs/design.md. The positions suit the default stock.
version: 1
castle:
  parts:
    - floor: {card: small_yanegae, at_mm: [-38.5, -61], turn_deg: 270}
    - floor: {card: small_yanegae, at_mm: [61, -38.5]}
    - floor: {card: small_yanegae, at_mm: [38.5, 61], turn_deg: 90}
    - floor: {card: small_yanegae, at_mm: [-61, 38.5], turn_deg: 180}
    - tent: {at_mm: [-38.5, -61], turn_deg: 90, lean_deg: 28}
    - tent: {at_mm: [61, -38.5], lean_deg: 28}
    - tent: {at_mm: [38.5, 61], turn_deg: 90, lean_deg: 28}
    - tent: {at_mm: [-61, 38.5], lean_deg: 28}
    - floor: {at_mm: [0, 46]}
    - floor: {at_mm: [0, -46], turn_deg: 180}
    - tent: {at_mm: [-16.5, 57.5], lean_deg: 27}
    - tent: {at_mm: [-57.5, -16.5], turn_deg: 90, lean_deg: 27}
    - tent: {at_mm: [16.5, -57.5], lean_deg: 27}
    - tent: {at_mm: [57.5, 16.5], turn_deg: 90, lean_deg: 27}
    - floor: {card: gamen, turn_deg: 157}
    - floor: {card: gamen, turn_deg: 157}
    - floor: {card: gamen, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: heki, turn_deg: 157}
    - floor: {card: gamen, turn_deg: 157}
    - tent: {turn_deg: 157, lean_deg: 35}
