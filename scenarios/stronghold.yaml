# A bid for Namatsu: the strongest castle of three levels that `design` found, with rigid cards.
# Kit: 5 large Yanegae, 4 Gamen, 29 Heki.
#
# A wide pinwheel carries a narrow storey, and the spare cards lie under the top floor as ballast.
# Its top tents are delicate: see docs/design.md. The positions suit the default stock.
version: 1
castle:
  parts:
    - floor: {at_mm: [-47.5, -76.5]}
    - floor: {at_mm: [76.5, -47.5], turn_deg: 90}
    - floor: {at_mm: [47.5, 76.5], turn_deg: 180}
    - floor: {at_mm: [-76.5, 47.5], turn_deg: 270}
    - tent: {at_mm: [-80, -15], turn_deg: 90, lean_deg: 26}
    - tent: {at_mm: [15, -80], lean_deg: 26}
    - tent: {at_mm: [80, 15], turn_deg: 90, lean_deg: 26}
    - tent: {at_mm: [-15, 80], lean_deg: 26}
    - floor: {card: gamen, turn_deg: 335}
    - tent: {at_mm: [32.38, -6.27], turn_deg: 65, lean_deg: 23}
    - tent: {at_mm: [-32.38, 6.27], turn_deg: 65, lean_deg: 23}
    - floor: {card: gamen, turn_deg: 208}
    - floor: {card: gamen, turn_deg: 208}
    - floor: {card: gamen, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {card: heki, turn_deg: 208}
    - floor: {turn_deg: 208}
    - tent: {at_mm: [-15.91, 27.78], turn_deg: 28, lean_deg: 35}
    - tent: {at_mm: [15.91, -27.78], turn_deg: 28, lean_deg: 35}
