# A race to four Antei and a cap.
version: 1
name: Siote
mechanism: race
players: {fewest: 2, most: 4}
kit: {large_yanegae: 4, small_yanegae: 1, gamen: 0, heki: 18}
expert: {antei: 1, large_yanegae: 1, heki: 4}
goal: {antei: 4, cap: true}
end: first_finished
scoring: cards
collapse: rebuild
