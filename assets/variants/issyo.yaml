# Two pairs race to seven Antei and a cap.
version: 1
name: Issyo
mechanism: race
players: {fewest: 4, most: 4, teams: 2}
kit: {large_yanegae: 7, small_yanegae: 1, gamen: 0, heki: 30}
goal: {antei: 7, cap: true}
end: first_finished
scoring: cards
collapse: rebuild
