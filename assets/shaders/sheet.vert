layout(location = 0) in vec2 corner;
uniform vec4 box;  // The middle and half size, in clip space.
out vec2 in_sheet;

void main() {
    gl_Position = vec4(box.xy + corner * box.zw, 0.0, 1.0);
    in_sheet = 0.5 + vec2(0.5, -0.5) * corner;
}
