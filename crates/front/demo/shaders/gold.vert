#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "world.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 outMirrored;

void main() {
    vec4 placed = object.model * vec4(position, 1.0);
    outMirrored = reflect(normalize(placed.xyz - world.eye.xyz), normalize(mat3(object.model) * normal));
    gl_Position = world.viewProjection * placed;
}
