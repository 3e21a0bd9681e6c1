uniform sampler2D picture;
in vec2 local;
out vec4 colour;

void main() {
    colour = vec4(texture(picture, 0.5 + 0.5 * local).rgb * (1.05 - 0.15 * dot(local, local)), 1.0);
}
