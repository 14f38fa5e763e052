uniform vec2 blur;
uniform float reach;
uniform vec4 channel;

in vec2 offset;
flat in vec4 sides;
flat in vec3 heights;
out vec4 colour;

float cross2(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

void main() {
    // The parallelogram is where two strips cross. Each is blurred more the higher the card is above this point.
    vec2 lengths = vec2(length(sides.zw), length(sides.xy)) + 1e-6;
    float area = cross2(sides.xy, sides.zw);
    vec2 across = vec2(cross2(offset, sides.zw), cross2(sides.xy, offset));
    vec2 on_card = clamp(across * sign(area) / (abs(area) + 1e-9), -1.0, 1.0);
    float height = max(heights.z + dot(on_card, heights.xy), 0.0);
    float width = blur.x + blur.y * height;
    vec2 half_strip = abs(area) / lengths, away = across / lengths;
    vec2 cover = smoothstep(-width, width, half_strip - away) - smoothstep(-width, width, -half_strip - away);
    float nearness = max(1.0 - height / reach, 0.0);
    colour = channel * cover.x * cover.y * nearness * nearness;
}
