# A race to nine Antei and a cap, bridged to two side towers.
version: 1
name: Kentikussi
mechanism: race
players: {fewest: 2, most: 2}
kit: {large_yanegae: 9, small_yanegae: 7, gamen: 6, heki: 50}
goal: {antei: 9, cap: true, flank_karigoya: 3}
end: first_finished
scoring: cards
collapse: rebuild
