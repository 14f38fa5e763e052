// One card of an instanced draw. The pose is in the table's frame; the axes are the card's own.
layout(location = 3) in vec4 axis_x;  // w: half the card's size along this axis
layout(location = 4) in vec4 axis_y;
layout(location = 5) in vec4 axis_z;  // w: its number among the bent cards
layout(location = 6) in vec4 centre;  // w: the texture layer of its face; its back is the next
layout(location = 7) in vec4 tint;    // a: how much of the art it hides

vec3 turned(vec3 local) {
    return axis_x.xyz * local.x + axis_y.xyz * local.y + axis_z.xyz * local.z;
}
