#version 450
#extension GL_GOOGLE_include_directive : require
#include "world.glsl"

layout(location = 0) in vec3 mirrored;
layout(location = 0) out vec4 colour;

void main() {
    float shine = dot(mirrored, world.toLight.xyz) * 0.5 + 0.5;
    shine *= shine;
    colour = vec4(vec3(1.0, 0.52, 0.09) * (0.3 + 0.2 * mirrored.y + 4.5 * shine * shine), 1.0);
}
