"""Which bodies are linked by bounds that overlap."""

from castle_sim.physics.solver.compiling import entry_point, inline
from castle_sim.physics.solver.records import Array


@inline
def _root(labels: Array, body: int) -> int:
    while labels[body] != body:
        labels[body] = labels[labels[body]]
        body = labels[body]
    return body


@entry_point
def link_overlapping(low: Array, high: Array, order: Array, labels: Array) -> None:
    """Join the groups of any two bodies that overlap. A label is the lowest number in a body's group.

    `order` sorts the bounds (bodies, 3) by their low x.
    """
    for place in range(len(order)):
        one = order[place]
        for later in range(place + 1, len(order)):
            two = order[later]
            if low[two, 0] > high[one, 0]:
                break
            apart = (low[two, 1] > high[one, 1]) | (low[one, 1] > high[two, 1])
            if not (apart | (low[two, 2] > high[one, 2]) | (low[one, 2] > high[two, 2])):
                first, second = _root(labels, one), _root(labels, two)
                labels[max(first, second)] = min(first, second)
    for body in range(len(labels)):
        labels[body] = _root(labels, body)
