#version 450
#extension GL_GOOGLE_include_directive : require
#include "lake.glsl"

// Rounded triangle waves, two on each axis.
void main() {
    vec4 phase = position.x * vec4(0.31, -0.47, 0.11, -0.23) + position.z * vec4(0.17, 0.29, 0.43, 0.79);
    vec4 wave = abs(fract(phase + world.eye.w * 0.27) * 2.0 - 1.0);
    wave = wave * wave * (3.0 - 2.0 * wave) - 0.5;
    colour = shadeWater((wave.xz + wave.yw) * 0.045);
}
