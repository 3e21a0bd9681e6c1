#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

layout(location = 5) in float bare;
layout(binding = 2) uniform sampler2D grass;
layout(binding = 3) uniform sampler2D rock;

void main() {
    colour = shade(mix(texture(grass, uv).rgb, texture(rock, uv * 0.4).rgb, bare));
}
