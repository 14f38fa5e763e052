// A card's shadow on the table is a parallelogram. This draws a patch that covers it and its blurred edge.
#include instance.glsl
layout(location = 0) in vec2 corner;

uniform vec3 source;  // Towards the light.
uniform vec2 blur;    // The width of the edge at the table, and its growth with height.
uniform float reach;  // Cards higher than this cast nothing.
uniform vec4 region;  // The middle and half size of the table that the target covers.

out vec2 offset;
flat out vec4 sides;
flat out vec3 heights;

vec2 cast_down(vec3 point) {
    return point.xy - source.xy * point.z / source.z;
}

void main() {
    vec3 x = axis_x.xyz * axis_x.w, y = axis_y.xyz * axis_y.w;
    sides = vec4(cast_down(x), cast_down(y));
    heights = vec3(x.z, y.z, centre.z);
    float rise = abs(x.z) + abs(y.z);
    float margin = blur.x + blur.y * min(centre.z + rise, reach);
    offset = corner * (abs(sides.xy) + abs(sides.zw) + margin) * step(centre.z - rise, reach) * step(-0.01, centre.z);
    gl_Position = vec4((cast_down(centre.xyz) + offset - region.xy) / region.zw, 0.0, 1.0);
}
