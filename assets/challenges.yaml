# Games for one person, by hand, from the easiest up. `changes` are to the keys of the variant that each `extends`.
lesson:
  name: The lesson
  task: Build your first storey.
  extends: siote
  changes:
    goal: {antei: 1, cap: false}
    kit: {large_yanegae: 2, small_yanegae: 0, heki: 4}
    house_rules: {real_clock: false, any_fall_is_a_collapse: false, stand_s: 2}

challenges:
  - name: Gatehouse
    task: One Antei and a cap, against the clock.
    extends: siote
    changes: {goal: {antei: 1}, kit: {large_yanegae: 1, heki: 6}}
  - name: Watchtower
    task: Two Antei and a cap, against the clock.
    extends: siote
    changes: {goal: {antei: 2}, kit: {large_yanegae: 2, heki: 10}}
  - name: Light fingers
    task: Slide what you can from a small heap, under two Karigoya.
    extends: kitzune
    changes:
      deck: {ones: 6, twos: 6, threes: 6}
      karigoya: 2
      house_rules: {heap_mm: [380, 280], players_stand_karigoya: false, most_help: 0.75}
  - name: Keep
    task: Siote's four Antei and a cap, with at most half the help.
    extends: siote
    changes: {house_rules: {most_help: 0.5}}
  - name: Earthquake
    task: Build three levels that outlast the shake.
    extends: namatsu
    changes: {house_rules: {most_help: 0.5, hand_shake_s: 0}}
  - name: Moving house
    task: Carry a growing castle from seat to seat, for as long as you can.
    extends: hakkobu
    changes: {house_rules: {most_help: 0.5}}
  - name: Great keep
    task: Six Antei and a cap, with a quarter of the help.
    extends: nanatsu
    changes: {house_rules: {most_help: 0.25}}
  - name: Bare hands
    task: Four Antei and a cap, with no help at all.
    extends: siote
    changes: {house_rules: {most_help: 0}}
  - name: The fox's heap
    task: The whole of Kitzune, alone and with no help.
    extends: kitzune
    changes: {house_rules: {most_help: 0}}
  - name: Cloud castle
    task: Seven Antei and a cap, with no help.
    extends: issyo
    changes: {house_rules: {most_help: 0}}
