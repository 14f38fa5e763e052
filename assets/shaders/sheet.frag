uniform sampler2D sheet;
in vec2 in_sheet;
out vec4 colour;

void main() {
    colour = texture(sheet, in_sheet);
}
