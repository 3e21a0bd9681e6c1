uniform sampler2D grain;
uniform vec4 tint;
uniform vec2 amounts;
in vec2 local;
in vec3 normal;
out vec4 colour;

// Each texel says where to read the next, so neighbouring pixels scatter over the whole texture
// and no read can start before the last has arrived.
void main() {
    vec2 at = local * 17.0;
    float speckle = 0.0;
    for (int i = int(amounts.y); i > 0; i--) {
        vec3 texel = textureLod(grain, at, 0.0).rgb;
        at += texel.xy;
        speckle += texel.z - 0.5;
    }
    colour = vec4(tint.rgb * (0.75 + 0.2 * normal.x + 0.3 * speckle * inversesqrt(amounts.y)), 1.0);
}
