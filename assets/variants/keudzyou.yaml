# Two players or teams race to use a whole box each.
version: 2
name: Keudzyou
mechanism: race
players: {fewest: 2, most: 4, teams: 2}
boxes: 2
kit: {large_yanegae: 18, small_yanegae: 18, gamen: 12, heki: 102}
goal: {every_card: true, raised_percent: 50}  # The share is a house rule: a flat pile is no castle.
end: first_finished
scoring: cards
collapse: rebuild
