# Two bridges of one index card each, with a coin in the middle. The flat card sags, and the fan does not.
version: 1
cards:
  pier: {size_mm: [127, 38], folds: [{at_mm: 25, angle_deg: 90}, {at_mm: 102, angle_deg: 90}]}
castle:
  parts:
    - column: {card: pier, at_mm: [-57, 60], turn_deg: 0, name: flat}
    - column: {card: pier, at_mm: [57, 60], turn_deg: 180}
    - column: {card: pier, at_mm: [-57, -60], turn_deg: 0, name: fan}
    - column: {card: pier, at_mm: [57, -60], turn_deg: 180}
    - floor: {card: index, at_mm: [0, 60]}
    - floor: {card: fan, at_mm: [0, -60], turn_deg: 90}
    - weight: {at_mm: [0, 60]}
    - weight: {at_mm: [0, -60]}
