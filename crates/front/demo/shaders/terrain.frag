#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

layout(location = 5) in float bare;
layout(binding = 2) uniform sampler2D ground; // Grass in red and green, earth in blue

void main() {
    vec3 detail = texture(ground, uv).rgb;
    colour = shade(mix(detail.rgg, detail.bbb, bare));
}
