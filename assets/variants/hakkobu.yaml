# Each round, build a storey higher and carry the castle to the next seat.
version: 1
name: Hakkobu
mechanism: survival
players: {fewest: 2, most: 4}
kit: {large_yanegae: 4, small_yanegae: 1, gamen: 0, heki: 18}
goal: {antei: 4, cap: true}
end: carry
scoring: endurance
collapse: out
house_rules: {any_fall_is_a_collapse: false}
