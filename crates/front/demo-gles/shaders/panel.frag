uniform vec4 tint;
in vec2 local;
out vec4 colour;

void main() {
    if (dot(local, local) > 1.0) discard;
    colour = tint + 0.5 * step(0.8, dot(local, local));
}
