uniform sampler2D wood;
uniform sampler2D shade_map;  // r: the lamp's shadow; g: how much of the room's light is blocked.

in vec2 place;
in vec2 on_top;
in vec2 in_shade_map;
in vec3 ambient;
in vec3 direct;
out vec4 colour;

const vec2 WOOD_SIZE = vec2(1.2, 0.52);  // m

void main() {
    vec2 shade = textureLod(shade_map, in_shade_map, 0.0).rg;
    vec3 light = ambient * (1.0 - 0.62 * shade.g) + direct * (1.0 - 0.88 * shade.r);
    float pool = 1.12 - 0.6 * smoothstep(0.0, 1.7, dot(on_top, on_top));
    colour = vec4(texture(wood, place / WOOD_SIZE, -0.7).rgb * sqrt(light * pool), 1.0);
}
