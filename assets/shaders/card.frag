#include shading.glsl
uniform sampler2DArray faces;
uniform sampler2DShadow shadow_map;
uniform float penumbra;  // In the shadow map's coordinates.
uniform float opacity;

in vec3 art;
in vec3 in_shadow_map;
flat in vec4 paint;
SHADING in vec3 ambient;
SHADING in vec3 direct;
out vec4 colour;

float lit(float x, float y) {
    return texture(shadow_map, in_shadow_map + vec3(x, y, 0.0) * penumbra);
}

void main() {
    vec3 base = mix(texture(faces, art, -0.75).rgb, paint.rgb, paint.a);
    float light = 0.2 * (lit(0.0, 0.0) + lit(0.9, 0.4) + lit(-0.4, 0.9) + lit(-0.9, -0.4) + lit(0.4, -0.9));
    colour = vec4(base * sqrt(ambient + direct * light), opacity);
}
