#include instance.glsl
#include bend.glsl
#include light.glsl
#include shading.glsl
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 skin;  // Its place in the art, and 1 on a Simegu.

uniform mat4 projection;
uniform mat4 shadow_projection;
uniform float shadow_bias;
uniform vec3 eye;

out vec3 art;
out vec3 in_shadow_map;
flat out vec4 paint;
SHADING out vec3 ambient;
SHADING out vec3 direct;

const vec3 CUT_EDGE = vec3(0.93, 0.90, 0.82);
const vec3 SIMEGU = vec3(0.95, 0.72, 0.28);

void main() {
    vec3 point = position, facing = normal;
    bend(point, facing);
    point = centre.xyz + turned(point);
    facing = turned(facing);
    gl_Position = projection * vec4(point, 1.0);
    art = vec3(skin.xy, centre.w + step(normal.z, -0.5));

    paint = tint;
    if (skin.z > 0.5 || abs(normal.z) < 0.5) {
        paint = vec4(mix(skin.z > 0.5 ? SIMEGU : CUT_EDGE, tint.rgb, tint.a), 1.0);
    }

    // A fill light from the camera keeps the art readable on the shaded side.
    float fill = 0.16 * abs(dot(facing, normalize(eye - centre.xyz)));
    ambient = mix(BOUNCE, SKY, 0.5 + 0.5 * facing.z) * (0.82 + fill * 2.0);

    // Card lets a little of the lamp through, so a side that faces away is lit from behind.
    float slant = dot(facing, lamp);
    direct = LAMP_COLOUR * max(slant, -0.14 * slant);

    // A tint carries a meaning, so it glows a little, and looks alike in light and in shade.
    ambient = mix(ambient, vec3(0.95), 0.55 * tint.a);
    direct *= 1.0 - 0.55 * tint.a;
    vec3 lifted = point + facing * sign(slant) * shadow_bias;
    in_shadow_map = (shadow_projection * vec4(lifted, 1.0)).xyz * 0.5 + 0.5;
}
