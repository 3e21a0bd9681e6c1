#version 450
#extension GL_GOOGLE_include_directive : require
#include "object.glsl"
#include "world.glsl"
#include "lighting.glsl"
#include "skinning.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;

void main() {
    mat4 model = object.model * skin(joints, weights);
    light((model * vec4(position, 1.0)).xyz, normalize(mat3(model) * normal), uv, colour.rgb, colour.a);
}
