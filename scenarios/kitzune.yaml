# The start of Kitzune: six Karigoya on a loose heap of 90 Heki. Pull one out.
#
# Run it:    castle-sim pull kitzune.yaml --set pull.card=17
#
# Cards 0 to 89 are the heap, and the seed shuffles it.
version: 1
castle:
  parts:
    - heap: {count: 90, size_mm: [400, 300]}
    - floor: {card: small_yanegae, at_mm: [-125, -65]}
    - floor: {card: small_yanegae, at_mm: [0, -65]}
    - floor: {card: small_yanegae, at_mm: [125, -65]}
    - floor: {card: small_yanegae, at_mm: [-125, 65]}
    - floor: {card: small_yanegae, at_mm: [0, 65]}
    - floor: {card: small_yanegae, at_mm: [125, 65]}
    - tent: {at_mm: [-125, -65], values: [4, 4]}
    - tent: {at_mm: [0, -65], values: [4, 4]}
    - tent: {at_mm: [125, -65], values: [4, 4]}
    - tent: {at_mm: [-125, 65], values: [4, 4]}
    - tent: {at_mm: [0, 65], values: [4, 4]}
    - tent: {at_mm: [125, 65], values: [4, 4]}
