// Tatami, fading into the dusk. It keeps still, so the table is seen to move.
#include light.glsl
uniform vec3 eye;
uniform vec4 table;  // Its middle and half size.

in vec3 ray;
out vec4 colour;

const float FLOOR = -0.33;  // m
const vec2 MAT = vec2(1.76, 0.88);
const vec3 RUSH = vec3(0.42, 0.42, 0.31);
const vec3 BINDING = vec3(0.15, 0.18, 0.22);

void main() {
    vec2 place = eye.xy + ray.xy * (FLOOR - eye.z) / min(ray.z, -1e-3);
    float away = length(place - table.xy);
    vec2 in_mats = place / MAT + vec2(0.2, 0.5);
    in_mats.x += 0.5 * floor(in_mats.y);
    vec2 to_seam = (0.5 - abs(fract(in_mats) - 0.5)) * MAT;
    vec2 pixel = fwidth(place) + 0.002;
    vec2 seam = 1.0 - smoothstep(-pixel, pixel, to_seam - vec2(0.001, 0.028));
    float weave = (abs(fract(place.y * 30.0) - 0.5) - 0.25) * max(0.22 - 14.0 * pixel.y, 0.0);
    vec3 mat = mix(RUSH * (1.0 + weave), BINDING, max(0.5 * seam.x, seam.y));
    mat *= 0.45 + 0.55 * smoothstep(-0.15, 0.3, length(max(abs(place - table.xy) - table.zw + 0.15, 0.0)) - 0.15);
    vec3 dusk = DUSK * (0.9 - 0.9 * clamp(ray.z, -0.2, 0.3));
    colour = vec4(mix(mat, dusk, smoothstep(0.0, 1.7 + 1.5 * max(table.z, table.w), away)), 1.0);
}
