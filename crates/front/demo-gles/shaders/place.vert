uniform vec4 place;
uniform vec2 amounts;
in vec3 position;
in vec3 extra;
out vec2 local;
out vec3 normal;

void main() {
    local = position.xy;
    normal = extra;
    gl_Position = vec4(place.xy + place.zw * position.xy, amounts.x - 0.04 * position.z, 1.0);
}
