uniform vec4 place;
uniform vec2 amounts;
in vec3 position;
in vec3 extra;
out vec3 normal;

// Ripples run over the surface, as if the gold were molten.
void main() {
    vec3 heading = vec3(3.0, 2.0, 1.0);
    float height = 0.0;
    for (int i = int(amounts.y); i > 0; i--) {
        height += sin(dot(position, heading) + height * 0.1);
        heading = heading.yzx * vec3(1.02, -1.01, 1.03);
    }
    vec3 moved = position + extra * height * 0.1 / amounts.y;
    normal = extra;
    gl_Position = vec4(place.xy + place.zw * moved.xy, amounts.x - 0.04 * moved.z, 1.0);
}
