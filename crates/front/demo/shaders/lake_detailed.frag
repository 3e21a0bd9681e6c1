#version 450
#extension GL_GOOGLE_include_directive : require
#include "lake.glsl"

// params.x: waves
// Sums far more waves than the eye can tell apart, each bent by the ones before.
void main() {
    const mat2 GOLDEN_TURN = mat2(-0.7374, 0.6755, -0.6755, -0.7374);
    vec2 at = position.xz;
    vec2 heading = vec2(0.0, 1.0);
    vec2 slope = vec2(0.0);
    float frequency = 0.9;
    float growth = exp2(3.2 / object.params.x);
    for (int i = int(object.params.x); i > 0; i--) {
        float wave = cos(dot(at, heading) * frequency + world.eye.w * 1.7 + float(i * i));
        slope += heading * wave;
        at += heading * wave * 0.02;
        heading = GOLDEN_TURN * heading;
        frequency *= growth;
    }
    colour = shadeWater(slope * 0.05 * inversesqrt(object.params.x));
}
