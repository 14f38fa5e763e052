# Build as you like; then one table is shaken under every castle.
version: 1
name: Namatsu
mechanism: survival
players: {fewest: 2, most: 4}
kit: {large_yanegae: 6, small_yanegae: 6, gamen: 4, heki: 34}
crowded_kit: {players: 4, large_yanegae: 4, small_yanegae: 4, gamen: 3, heki: 25}
goal: {levels: 3}
end: shake
scoring: endurance
collapse: rebuild  # While building. A collapse in the shake is final.
house_rules: {any_fall_is_a_collapse: false}
