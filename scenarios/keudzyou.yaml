# The goal of Keudzyou: one castle of the whole box. A tiered keep, four turrets and a gate.
# Kit: 18 large Yanegae, 18 small Yanegae, 12 Gamen and 102 Heki.
#
# Seen from above, with the front towards -y:
#
#     turret             turret
#        |   +---------+   |
#      gable |  keep   | gable        | and = are flat Gamen
#        |   +---------+   |
#     turret ==  gate  == turret
#
# Each of the keep's floors straddles the Antei below, as bricks do, which ties it together.
# A Karigoya that carries a floor uses the narrow span of its small Yanegae, 14.1 mm off the middle,
# so that it is as high as an Antei. The positions suit the default stock.
version: 1
castle:
  parts:
    # Level 1, floors. The keep: three by two.
    - floor: {card: large_yanegae, at_mm: [0, 46]}
    - floor: {card: large_yanegae, at_mm: [0, -46]}
    - floor: {card: large_yanegae, at_mm: [-132, 46]}
    - floor: {card: large_yanegae, at_mm: [-132, -46]}
    - floor: {card: large_yanegae, at_mm: [132, 46]}
    - floor: {card: large_yanegae, at_mm: [132, -46]}
    # Two under each turret, with their narrow spans side by side.
    - floor: {card: small_yanegae, at_mm: [-231.6, 195]}
    - floor: {card: small_yanegae, at_mm: [-138.4, 195], turn_deg: 180}
    - floor: {card: small_yanegae, at_mm: [138.4, 195]}
    - floor: {card: small_yanegae, at_mm: [231.6, 195], turn_deg: 180}
    - floor: {card: small_yanegae, at_mm: [-231.6, -195]}
    - floor: {card: small_yanegae, at_mm: [-138.4, -195], turn_deg: 180}
    - floor: {card: small_yanegae, at_mm: [138.4, -195]}
    - floor: {card: small_yanegae, at_mm: [231.6, -195], turn_deg: 180}
    # The gateposts.
    - floor: {card: small_yanegae, at_mm: [-58, -209.1], turn_deg: 90}
    - floor: {card: small_yanegae, at_mm: [58, -209.1], turn_deg: 90}

    # Level 1, tents. The keep.
    - tent: {at_mm: [-32.5, 46], turn_deg: 90}
    - tent: {at_mm: [32.5, 46], turn_deg: 90}
    - tent: {at_mm: [-32.5, -46], turn_deg: 90}
    - tent: {at_mm: [32.5, -46], turn_deg: 90}
    - tent: {at_mm: [-99.5, 46]}
    - tent: {at_mm: [-164.5, 46], turn_deg: 90}
    - tent: {at_mm: [-99.5, -46]}
    - tent: {at_mm: [-164.5, -46], turn_deg: 90}
    - tent: {at_mm: [99.5, 46]}
    - tent: {at_mm: [164.5, 46], turn_deg: 90}
    - tent: {at_mm: [99.5, -46]}
    - tent: {at_mm: [164.5, -46], turn_deg: 90}
    # The turrets.
    - tent: {at_mm: [-217.5, 195]}
    - tent: {at_mm: [-152.5, 195]}
    - tent: {at_mm: [152.5, 195]}
    - tent: {at_mm: [217.5, 195]}
    - tent: {at_mm: [-217.5, -195]}
    - tent: {at_mm: [-152.5, -195]}
    - tent: {at_mm: [152.5, -195]}
    - tent: {at_mm: [217.5, -195]}
    # The gateposts.
    - tent: {at_mm: [-58, -195], turn_deg: 90}
    - tent: {at_mm: [58, -195], turn_deg: 90}

    # Level 2, floors. The keep: two by two.
    - floor: {card: large_yanegae, at_mm: [-66, 46]}
    - floor: {card: large_yanegae, at_mm: [-66, -46]}
    - floor: {card: large_yanegae, at_mm: [66, 46]}
    - floor: {card: large_yanegae, at_mm: [66, -46]}
    # The front wall, from each gatepost to its turret, and the gatehouse across the gap.
    - floor: {card: gamen, at_mm: [-96, -195]}
    - floor: {card: gamen, at_mm: [96, -195]}
    - floor: {card: small_yanegae, at_mm: [0, -195]}
    # The turrets.
    - floor: {card: large_yanegae, at_mm: [-185, 195]}
    - floor: {card: large_yanegae, at_mm: [185, 195]}
    - floor: {card: large_yanegae, at_mm: [-185, -195]}
    - floor: {card: large_yanegae, at_mm: [185, -195]}
    # A gallery from the keep to each turret, and a gable's floor across each pair of galleries.
    - floor: {card: gamen, at_mm: [-178, 96], turn_deg: 90}
    - floor: {card: gamen, at_mm: [-178, -96], turn_deg: 90}
    - floor: {card: gamen, at_mm: [178, 96], turn_deg: 90}
    - floor: {card: gamen, at_mm: [178, -96], turn_deg: 90}
    - floor: {card: small_yanegae, at_mm: [-170, 0], turn_deg: 90}
    - floor: {card: small_yanegae, at_mm: [170, 0], turn_deg: 90}

    # Level 2, tents. The keep.
    - tent: {at_mm: [-33.5, 46]}
    - tent: {at_mm: [-98.5, 46], turn_deg: 90}
    - tent: {at_mm: [-33.5, -46]}
    - tent: {at_mm: [-98.5, -46], turn_deg: 90}
    - tent: {at_mm: [33.5, 46]}
    - tent: {at_mm: [98.5, 46], turn_deg: 90}
    - tent: {at_mm: [33.5, -46]}
    - tent: {at_mm: [98.5, -46], turn_deg: 90}
    # The turrets.
    - tent: {at_mm: [-217.5, 195]}
    - tent: {at_mm: [-152.5, 195], turn_deg: 90}
    - tent: {at_mm: [152.5, 195], turn_deg: 90}
    - tent: {at_mm: [217.5, 195]}
    - tent: {at_mm: [-217.5, -195]}
    - tent: {at_mm: [-152.5, -195], turn_deg: 90}
    - tent: {at_mm: [152.5, -195], turn_deg: 90}
    - tent: {at_mm: [217.5, -195]}
    # The gatehouse and the two gables.
    - tent: {at_mm: [0, -195]}
    - tent: {at_mm: [-170, 0], turn_deg: 90}
    - tent: {at_mm: [170, 0], turn_deg: 90}

    # Level 3, floors: two for the keep, and one for each turret's roof.
    - floor: {card: large_yanegae, at_mm: [-46, 0], turn_deg: 90}
    - floor: {card: large_yanegae, at_mm: [46, 0], turn_deg: 90}
    - floor: {card: small_yanegae, at_mm: [-185, 195]}
    - floor: {card: small_yanegae, at_mm: [185, 195]}
    - floor: {card: small_yanegae, at_mm: [-185, -195]}
    - floor: {card: small_yanegae, at_mm: [185, -195]}

    # Level 3, tents. The keep.
    - tent: {at_mm: [-46, 32.5], turn_deg: 90}
    - tent: {at_mm: [-46, -32.5], turn_deg: 90}
    - tent: {at_mm: [46, 32.5], turn_deg: 90}
    - tent: {at_mm: [46, -32.5], turn_deg: 90}
    # The turrets' roofs: Heki at the back, and long ones of Gamen at the front.
    - tent: {at_mm: [-185, 195]}
    - tent: {at_mm: [185, 195]}
    - tent: {card: gamen, at_mm: [-185, -195]}
    - tent: {card: gamen, at_mm: [185, -195]}

    # Level 4
    - floor: {card: large_yanegae}
    - tent: {at_mm: [-32.5, 0]}
    - tent: {at_mm: [32.5, 0]}

    # Level 5
    - floor: {card: large_yanegae, turn_deg: 90}
    - tent: {at_mm: [0, 32.5], turn_deg: 90}
    - tent: {at_mm: [0, -32.5], turn_deg: 90}

    # Level 6: the great roof.
    - floor: {card: small_yanegae, turn_deg: 90}
    - tent: {card: gamen, turn_deg: 90}
