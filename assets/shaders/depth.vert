#include instance.glsl
#include bend.glsl
layout(location = 0) in vec3 position;
uniform mat4 projection;

void main() {
    vec3 point = position, facing = vec3(0.0);
    bend(point, facing);
    gl_Position = projection * vec4(centre.xyz + turned(point), 1.0);
}
