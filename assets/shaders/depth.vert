#include instance.glsl
layout(location = 0) in vec3 position;
uniform mat4 projection;

void main() {
    gl_Position = projection * vec4(centre.xyz + turned(position), 1.0);
}
