# A race to six Antei and a cap.
version: 1
name: Nanatsu
mechanism: race
players: {fewest: 2, most: 3}
kit: {large_yanegae: 6, small_yanegae: 1, gamen: 0, heki: 26}
goal: {antei: 6, cap: true}
end: first_finished
scoring: cards
collapse: rebuild
