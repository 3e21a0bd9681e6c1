uniform vec4 tint;
in vec3 normal;
out vec4 colour;

void main() {
    colour = vec4(tint.rgb * (0.6 + 0.5 * dot(normalize(normal), vec3(0.5, 0.6, 0.6))), 1.0);
}
