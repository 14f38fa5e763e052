# The goal of Kentikussi: nine Antei and a cap, bridged by Gamen to two towers of three Karigoya.
# Kit: 9 large Yanegae, 7 small Yanegae, 6 Gamen and 50 Heki, of values that one box has.
#
# A side tower's tents use the narrow span of their small Yanegae, which is off its centre, so that
# they are as high as the centre's. The right-hand floors are turned to bring that span inward.
# The positions suit the default stock.
version: 1
castle:
  parts:
    # Storey 1
    - floor: {card: large_yanegae}
    - floor: {card: small_yanegae, at_mm: [-112, 0]}
    - floor: {card: small_yanegae, at_mm: [112, 0], turn_deg: 180}
    - tent: {at_mm: [-32.5, 0], values: [1, 1]}
    - tent: {at_mm: [32.5, 0], turn_deg: 90, values: [1, 1]}
    - tent: {at_mm: [-97.9, 0], values: [1, 1]}
    - tent: {at_mm: [97.9, 0], values: [1, 1]}
    - floor: {card: gamen, at_mm: [-63, 0]}
    - floor: {card: gamen, at_mm: [63, 0]}
    # Storey 2
    - floor: {card: large_yanegae}
    - floor: {card: small_yanegae, at_mm: [-112, 0]}
    - floor: {card: small_yanegae, at_mm: [112, 0], turn_deg: 180}
    - tent: {at_mm: [-32.5, 0], turn_deg: 90, values: [1, 1]}
    - tent: {at_mm: [32.5, 0], values: [1, 1]}
    - tent: {at_mm: [-97.9, 0], values: [1, 1]}
    - tent: {at_mm: [97.9, 0], values: [1, 1]}
    - floor: {card: gamen, at_mm: [-63, 0]}
    - floor: {card: gamen, at_mm: [63, 0]}
    # Storey 3
    - floor: {card: large_yanegae}
    - floor: {card: small_yanegae, at_mm: [-112, 0]}
    - floor: {card: small_yanegae, at_mm: [112, 0], turn_deg: 180}
    - tent: {at_mm: [-32.5, 0], values: [2, 2]}
    - tent: {at_mm: [32.5, 0], turn_deg: 90, values: [2, 2]}
    - tent: {at_mm: [-97.9, 0], values: [2, 2]}
    - tent: {at_mm: [97.9, 0], values: [2, 2]}
    - floor: {card: gamen, at_mm: [-63, 0]}
    - floor: {card: gamen, at_mm: [63, 0]}
    # Storey 4
    - floor: {card: large_yanegae}
    - tent: {at_mm: [-32.5, 0], turn_deg: 90, values: [2, 2]}
    - tent: {at_mm: [32.5, 0], values: [2, 2]}
    # Storey 5
    - floor: {card: large_yanegae}
    - tent: {at_mm: [-32.5, 0], values: [3, 3]}
    - tent: {at_mm: [32.5, 0], turn_deg: 90, values: [3, 3]}
    # Storey 6
    - floor: {card: large_yanegae}
    - tent: {at_mm: [-32.5, 0], turn_deg: 90, values: [3, 3]}
    - tent: {at_mm: [32.5, 0], values: [3, 3]}
    # Storey 7
    - floor: {card: large_yanegae}
    - tent: {at_mm: [-32.5, 0], values: [3, 3]}
    - tent: {at_mm: [32.5, 0], turn_deg: 90, values: [3, 3]}
    # Storey 8
    - floor: {card: large_yanegae}
    - tent: {at_mm: [-32.5, 0], turn_deg: 90}
    - tent: {at_mm: [32.5, 0]}
    # Storey 9
    - floor: {card: large_yanegae}
    - tent: {at_mm: [-32.5, 0]}
    - tent: {at_mm: [32.5, 0], turn_deg: 90}
    # The cap
    - floor: {card: small_yanegae}
    - tent: {at_mm: [0, 0]}
