#version 450
#extension GL_GOOGLE_include_directive : require
#include "blur.glsl"

// params.z: the brightness below which nothing blooms
void main() {
    vec3 light = blurred();
    float brightness = max(light.r, max(light.g, light.b));
    colour = vec4(light * max(brightness - object.params.z, 0.0) / (brightness + 0.0001), 1.0);
}
