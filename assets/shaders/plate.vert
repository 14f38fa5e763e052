// A card's depth without its Simegu, for rough pictures.
#include instance.glsl
layout(location = 0) in vec2 corner;
uniform mat4 projection;

void main() {
    gl_Position = projection * vec4(centre.xyz + turned(vec3(corner * vec2(axis_x.w, axis_y.w), 0.0)), 1.0);
}
