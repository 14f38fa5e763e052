# A bid for Yakata, the biggest castle from one box: a spire of 22 levels, 1.9 m high.
# Kit: 4 large Yanegae, 18 small Yanegae, 12 Gamen and 80 Heki.
#
# Paper sways, so a stack of Antei topples by itself at about 20 storeys. Here each storey lies across the
# last, with tents so narrow that their feet cross both ridges below, and the floors hardly have to bend.
# The positions suit the default stock.
version: 1
castle:
  parts:
    # Level 1: the Antei that every castle begins with, and a tent on either side to steady its ceiling.
    - tower: {storeys: 1, cap: none}
    - floor: {card: heki, at_mm: [20, -77]}
    - floor: {card: heki, at_mm: [20, 77]}
    - tent: {at_mm: [20, -64]}
    - tent: {at_mm: [20, 64]}

    # Levels 2 to 4: walls of Gamen, whose long ridges make the stiffest storeys.
    - floor: {card: large_yanegae}
    - tent: {card: gamen, at_mm: [0, -23.5], turn_deg: 90, lean_deg: 11}
    - tent: {card: gamen, at_mm: [0, 23.5], turn_deg: 90, lean_deg: 11}
    - floor: {card: large_yanegae, turn_deg: 90}
    - tent: {card: gamen, at_mm: [-23.5, 0], lean_deg: 11}
    - tent: {card: gamen, at_mm: [23.5, 0], lean_deg: 11}
    - floor: {card: large_yanegae}
    - tent: {card: gamen, at_mm: [0, -23.5], turn_deg: 90, lean_deg: 11}
    - tent: {card: gamen, at_mm: [0, 23.5], turn_deg: 90, lean_deg: 11}

    # Levels 5 to 21: the lightest floors. Each is off centre, so that neither tent meets a Simegu.
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [0, -3], turn_deg: 90}
    - tent: {at_mm: [0, -19], turn_deg: 90, lean_deg: 10}
    - tent: {at_mm: [0, 19], turn_deg: 90, lean_deg: 10}
    - floor: {card: small_yanegae, at_mm: [-3, 0]}
    - tent: {at_mm: [-19, 0], lean_deg: 10}
    - tent: {at_mm: [19, 0], lean_deg: 10}

    # Level 22: the cap.
    - tower: {storeys: 0, cap: karigoya, turn_deg: 90}
