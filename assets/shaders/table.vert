#include light.glsl
layout(location = 0) in vec4 outline;  // Which corner it goes with, and how far it is from that.
layout(location = 1) in vec3 normal;
layout(location = 2) in float height;

uniform mat4 projection;
uniform vec4 top;  // Its middle and half size.
uniform vec4 region;

out vec2 place;
out vec2 on_top;
out vec2 in_shade_map;
out vec3 ambient;
out vec3 direct;

void main() {
    vec3 point = vec3(top.xy + outline.xy * top.zw + outline.zw, height);
    gl_Position = projection * vec4(point, 1.0);
    place = point.xy + vec2(0.0, point.z);
    on_top = outline.xy;
    in_shade_map = 0.5 + 0.5 * (point.xy - region.xy) / region.zw;
    ambient = mix(0.3 * BOUNCE, SKY, 0.5 + 0.5 * normal.z);
    direct = LAMP_COLOUR * max(dot(normal, lamp), 0.0) * (height < -0.031 ? 0.2 : 1.0);
}
