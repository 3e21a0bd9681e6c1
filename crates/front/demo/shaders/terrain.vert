#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "world.glsl"
#include "lighting.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour; // a: how bare the ground is
layout(location = 5) out float outBare;

void main() {
    outBare = colour.a;
    light(position, normal, uv, colour.rgb, 0.0);
}
