# Each level takes its own value of Heki, and only threes and fours score.
version: 1
name: Idzzi
mechanism: piles
players: {fewest: 2, most: 3}
kit: {large_yanegae: 6, small_yanegae: 6, gamen: 4, heki: 0}
draw: by_level
end: fours_gone
scoring: high_values
collapse: return_heki
