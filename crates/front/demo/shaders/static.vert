#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "world.glsl"
#include "lighting.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour;

void main() {
    vec3 placed = (object.model * vec4(position, 1.0)).xyz;
    light(placed, normalize(mat3(object.model) * normal), uv, colour.rgb, colour.a);
}
