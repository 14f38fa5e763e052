# A bid for Yakata, the biggest castle from one box: a spire of 29 levels, 2.4 m high.
# Kit: 18 large Yanegae, 11 small Yanegae, 12 Gamen and 102 Heki.
#
# Height counts first, so every card that can be a wall is one, at four to a storey.
# It stands only with --no-bending, and then the least knock fells it.
# The positions suit the default stock.
version: 1
castle:
  parts:
    # Level 1: the Antei that every castle begins with.
    - tower: {storeys: 1, cap: none}

    # Levels 2 to 4: walls of Gamen, which are the heaviest, so they go low.
    - floor: {card: large_yanegae}
    - tent: {card: gamen, at_mm: [-32.5, 0]}
    - tent: {card: gamen, at_mm: [32.5, 0]}
    - floor: {card: large_yanegae}
    - tent: {card: gamen, at_mm: [-32.5, 0]}
    - tent: {card: gamen, at_mm: [32.5, 0]}
    - floor: {card: large_yanegae}
    - tent: {card: gamen, at_mm: [-32.5, 0]}
    - tent: {card: gamen, at_mm: [32.5, 0]}

    # Levels 5 to 18: Antei, until the large Yanegae run out.
    - tower: {storeys: 14, cap: none}

    # Levels 19 to 28: two narrow tents on each small Yanegae, clear of its Simegu and held by friction.
    # Each storey is a quarter turn from the one below.
    - floor: {card: small_yanegae}
    - tent: {at_mm: [-22, 0], lean_deg: 11}
    - tent: {at_mm: [22, 0], lean_deg: 11}
    - floor: {card: small_yanegae, turn_deg: 90}
    - tent: {at_mm: [0, -22], turn_deg: 90, lean_deg: 11}
    - tent: {at_mm: [0, 22], turn_deg: 90, lean_deg: 11}
    - floor: {card: small_yanegae}
    - tent: {at_mm: [-22, 0], lean_deg: 11}
    - tent: {at_mm: [22, 0], lean_deg: 11}
    - floor: {card: small_yanegae, turn_deg: 90}
    - tent: {at_mm: [0, -22], turn_deg: 90, lean_deg: 11}
    - tent: {at_mm: [0, 22], turn_deg: 90, lean_deg: 11}
    - floor: {card: small_yanegae}
    - tent: {at_mm: [-22, 0], lean_deg: 11}
    - tent: {at_mm: [22, 0], lean_deg: 11}
    - floor: {card: small_yanegae, turn_deg: 90}
    - tent: {at_mm: [0, -22], turn_deg: 90, lean_deg: 11}
    - tent: {at_mm: [0, 22], turn_deg: 90, lean_deg: 11}
    - floor: {card: small_yanegae}
    - tent: {at_mm: [-22, 0], lean_deg: 11}
    - tent: {at_mm: [22, 0], lean_deg: 11}
    - floor: {card: small_yanegae, turn_deg: 90}
    - tent: {at_mm: [0, -22], turn_deg: 90, lean_deg: 11}
    - tent: {at_mm: [0, 22], turn_deg: 90, lean_deg: 11}
    - floor: {card: small_yanegae}
    - tent: {at_mm: [-22, 0], lean_deg: 11}
    - tent: {at_mm: [22, 0], lean_deg: 11}
    - floor: {card: small_yanegae, turn_deg: 90}
    - tent: {at_mm: [0, -22], turn_deg: 90, lean_deg: 11}
    - tent: {at_mm: [0, 22], turn_deg: 90, lean_deg: 11}

    # Level 29: the cap.
    - tower: {storeys: 0, cap: karigoya, turn_deg: 90}
