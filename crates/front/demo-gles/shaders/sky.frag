uniform vec4 tint;
in vec2 local;
out vec4 colour;

void main() {
    colour = mix(vec4(1.0, 0.75, 0.6, 1.0), tint, 0.5 + 0.5 * local.y);
}
