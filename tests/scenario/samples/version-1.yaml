# A version 1 scenario. It must always open, and mean the same: never edit it.
version: 1
seed: 7
engine: bullet
step_ms: 0.5
hand: {shift_mm: 1, turn_deg: 2, lean_deg: 4}
stock:
  friction: 0.55
  table_friction: 0.45
  thickness_mm: 0.32
  grammage_gsm: 310
  lean_deg: 17
  karigoya_lean_deg: 27
  simegu_height_mm: 3.5
  simegu_width_mm: 9
  heki_mm: [87, 61]
  gamen_mm: [122, 87]
  large_yanegae_mm: [132, 92]
  small_yanegae_mm: [91, 65]
castle:
  parts:
    - tower: {storeys: 2, cap: none, quarter_turn: false, layout: parallel, at_mm: [0, 10], turn_deg: 45}
    - floor: {card: small_yanegae, at_mm: [200, 0], turn_deg: 90}
    - tent: {card: heki, at_mm: [200, 0], turn_deg: 90, lean_deg: 20, values: [3, 4]}
    - card: {card: heki, position_mm: [0, 190, 0.16], rotation_deg: [0, 0, 30], value: 2}
    - heap: {count: 5, at_mm: [-400, 0], size_mm: [200, 150]}
shake:
  motion: rising
  frequency_hz: 1.5
  direction_deg: 45
  rate_g_per_s: 0.05
  peak_g: 0.8
  duration_s: 12
carry: {style: hurried, distance_m: 2.5, turn_deg: -45}
pull: {card: 17, direction_deg: 180, speed_mm_s: 50, max_force_n: 0.4}
