#include light.glsl
layout(location = 0) in vec4 outline;  // The direction from the middle, then the inset and the height.
layout(location = 1) in vec3 normal;

uniform mat4 projection;
uniform float radius;
uniform vec4 region;

out vec2 place;
out vec2 in_shade_map;
out vec3 ambient;
out vec3 direct;

void main() {
    vec3 point = vec3(outline.xy * (radius - outline.z), outline.w);
    gl_Position = projection * vec4(point, 1.0);
    place = point.xy + vec2(0.0, point.z);
    in_shade_map = 0.5 + 0.5 * (point.xy - region.xy) / region.zw;
    ambient = mix(0.3 * BOUNCE, SKY, 0.5 + 0.5 * normal.z);
    direct = LAMP_COLOUR * max(dot(normal, lamp), 0.0);
}
