// Fills whatever is left of the picture, at the greatest depth.
layout(location = 0) in vec2 corner;
uniform mat4 unprojection;  // From the picture to a direction in the room.
out vec3 ray;

void main() {
    gl_Position = vec4(1.1 * corner, 0.99999, 1.0);
    ray = (unprojection * vec4(1.1 * corner, 0.0, 1.0)).xyz;
}
