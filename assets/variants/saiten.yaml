# Heki are drawn from the lowest value up, and the top two levels score.
version: 1
name: Saiten
mechanism: piles
players: {fewest: 2, most: 3}
kit: {large_yanegae: 6, small_yanegae: 6, gamen: 4, heki: 0}
draw: lowest_first
end: fours_gone
scoring: top_levels
collapse: keep_cards
