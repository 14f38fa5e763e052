# One player or team builds the biggest castle that a box allows.
version: 1
name: Yakata
mechanism: race
players: {fewest: 1, most: 4, teams: 1}
kit: {large_yanegae: 18, small_yanegae: 18, gamen: 12, heki: 102}
goal: {levels: 1}
end: all_finished
scoring: size
collapse: rebuild
