#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "surface.glsl"

layout(binding = 2) uniform sampler2D grain;

// params.x: samples
// Each texel says where to read the next, so neighbouring pixels scatter over the whole texture
// and no read can start before the last has arrived.
void main() {
    vec2 at = uv * 17.0;
    float speckle = 0.0;
    for (int i = int(object.params.x); i > 0; i--) {
        vec3 texel = textureLod(grain, at, 0.0).rgb;
        at += texel.xy;
        speckle += texel.z;
    }
    float deviation = (speckle - 0.5 * object.params.x) * inversesqrt(object.params.x);
    colour = shade(vec3(0.66 + 0.3 * clamp(deviation, -1.0, 1.0)));
}
