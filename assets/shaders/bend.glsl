// Carries a point of the flat card, and its normal, with the card's surface: as `cards.bends.bent_points` does.
#ifdef BENT
uniform sampler2D bends;  // For each card, three squares: how its surface moves, and that along x and along y.
uniform vec2 bend_layout;  // The texels along a square's side, and the cards in a row.

vec3 bend_at(vec2 place, float square) {
    float side = bend_layout.x, row = floor((axis_z.w + 0.5) / bend_layout.y);
    vec2 corner = side * vec2(3.0 * (axis_z.w - row * bend_layout.y) + square, row);
    vec2 texel = corner + 0.5 + (side - 1.0) * (0.5 + 0.5 * place);
    return textureLod(bends, texel / vec2(textureSize(bends, 0)), 0.0).xyz;
}

void bend(inout vec3 point, inout vec3 facing) {
    vec2 halves = vec2(axis_x.w, axis_y.w), place = clamp(point.xy / halves, -1.0, 1.0);
    vec3 x = normalize(vec3(1.0, 0.0, 0.0) + bend_at(place, 1.0) / halves.x);
    vec3 z = normalize(cross(x, vec3(0.0, 1.0, 0.0) + bend_at(place, 2.0) / halves.y));
    point = vec3(point.xy, 0.0) + bend_at(place, 0.0) + z * point.z;
    facing = mat3(x, cross(z, x), z) * facing;
}
#else
void bend(inout vec3 point, inout vec3 facing) {}
#endif
